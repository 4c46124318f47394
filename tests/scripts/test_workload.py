from collections import Counter
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from scripts.benchmarks.workload import (
    Record,
    as_kind,
    draw_runs,
    make_query,
    new_records,
    read_queries,
    read_records,
    with_typos,
)


def test_queries_are_distinct_and_respelled_for_their_kind(tmp_path: Path) -> None:
    path = tmp_path / "queries.txt"
    path.write_text('+New +York\n"new york"\n\n???\n')
    [query] = read_queries(path)
    assert query.text == "new york"
    assert [each.text for each in as_kind([query], "all")] == ["+new +york"]
    assert [each.text for each in as_kind([query], "phrase")] == ['"new york"']


def test_a_query_keeps_its_capitals_and_punctuation_but_no_operator() -> None:
    query = make_query('Why NOT "max_wal_size", -1 or well-known title:x*?')
    assert query.typed == "Why not max_wal_size , 1 or well-known title x ?"
    assert query.text == "why not max wal size 1 or well known title x"


def test_runs_are_consecutive_words_and_the_same_every_time(corpus: Path) -> None:
    records = read_records(corpus)
    runs = draw_runs(records, 3, 10)
    assert [len(run.words) for run in runs] == [3] * 10
    assert all(any(run.text in record.text for record in records) for run in runs)
    assert draw_runs(records, 3, 10) == runs
    assert draw_runs(records, 99, 10) == []


def test_a_typo_is_one_edit_in_one_marked_word() -> None:
    [[query]] = with_typos([make_query("a red rocket"), make_query("too few")], 1)
    assert query.words[:2] == ["a", "red"]
    assert query.text.endswith("~")
    assert Levenshtein.distance(query.text[:-1], "a red rocket") == 1


def test_passes_misspell_the_same_words_and_never_in_the_same_way() -> None:
    passes = with_typos([make_query(f"{n} orbit") for n in range(40)], 4)
    # Five letters can be misspelt in 125 ways, which last for 31 queries.
    assert [[query.words[0] for query in each] for each in passes] == [list(map(str, range(31)))] * 4
    assert len({query.words[1] for each in passes for query in each}) == 31 * 4


def test_tenants_hold_their_stated_shares() -> None:
    tenants = Counter(Record(number, "", "").tenant for number in range(10_000))
    assert tenants == {"small": 10, "medium": 1000, "large": 8990}


def test_new_records_replace_nothing(corpus: Path) -> None:
    records = read_records(corpus)
    everything = records + new_records(records, 100)
    assert len({record.id for record in everything}) == len({record.number for record in everything}) == 140
