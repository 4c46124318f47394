from scripts.benchmarks.race import Lap, lap_row
from scripts.benchmarks.results import Table, compare
from scripts.benchmarks.sections.wide import FLAT, LINEAR, Timing, growth_row
from scripts.benchmarks.targets import judge


def measured(*tables: Table) -> list[tuple[str, str]]:
    return [(verdict.measured, verdict.outcome) for verdict in judge(tables) if verdict.measured]


def test_a_good_mean_does_not_hide_a_slow_cell() -> None:
    rows = [
        compare("web", "s", {"ours": 2, "tantivy": 1}),
        compare("3-word", "s", {"ours": 1, "tantivy": 32}),
    ]
    assert measured(Table("search", "tiny", rows)) == [("4×", "met"), ("0.5×", "MISSED")]


def test_both_of_our_rankings_are_judged() -> None:
    row = compare("web", "s", {"ours": 1, "ours, BM25": 4, "tantivy": 4})
    assert measured(Table("search", "tiny", [row])) == [("1×", "MISSED"), ("1×", "MISSED")]


def test_one_rankings_good_mean_does_not_hide_the_others() -> None:
    rows = [
        compare("web", "s", {"ours": 1, "ours, BM25": 8, "tantivy": 16}),
        compare("3-word", "s", {"ours": 1, "ours, BM25": 4, "tantivy": 18}),
    ]
    assert measured(Table("search", "tiny", rows)) == [("3×", "MISSED"), ("2×", "met")]


def test_threads_are_judged_on_our_row_alone() -> None:
    rows = [
        compare(name, "s", {"two threads": 10, "one thread": one}, base="two threads")
        for name, one in (("ours", 16), ("tantivy", 11))
    ]
    assert measured(Table("threads", "million", rows)) == [("1.6×", "met")]


def test_a_larger_file_counts_against_us() -> None:
    row = compare("size with text", "MB", {"ours": 15e6, "fts5": 10e6})
    assert measured(Table("load", "tiny", [row])) == [("1.5×", "MISSED")]


def test_the_better_of_two_peers_needs_both() -> None:
    def table(**figures: float) -> Table:
        return Table("writes", "tiny", [compare("add, then search", "ms", figures)])

    assert measured(table(ours=1, fts5=3, tantivy=9)) == [("3×", "MISSED")]
    assert measured(table(ours=1, tantivy=9)) == []


def test_a_target_that_names_a_corpus_is_judged_on_no_other() -> None:
    rows = [compare("peak searching", "MB", {"ours": 100e6})]
    assert measured(Table("memory", "tiny", rows)) == []
    assert measured(Table("memory", "million", rows)) == [("100 MB", "met")]


def test_a_sampled_peer_is_compared_on_its_own_sample() -> None:
    row = lap_row("web", {"ours": Lap([1, 1, 100], [10, 10, 10]), "fts5": Lap([5, 5], [10, 10])})
    assert (row.cells["fts5"].ratio, row.cells["fts5"].sample, row.note) == (5, 2, "")


def test_speed_won_by_finding_less_is_pointed_out() -> None:
    row = lap_row("web", {"ours": Lap([1], [2]), "tantivy": Lap([5], [10])})
    assert row.note == "tantivy returned 10 hits where we returned 2"
    assert measured(Table("search", "tiny", [row]))[0] == ("5×", "met, but the hits differ")


def test_growth_is_judged_by_what_the_call_needs() -> None:
    def note(exponent: float) -> str:
        return growth_row("call", {100: Timing(exponent, 1), 1000: Timing(exponent, 10)}).note

    assert note(LINEAR) == ""
    assert "grew 10.0×" in note(FLAT)
