import csv
import re

import pytest
from rich.cells import cell_len

from tfidf_store import Document
from tfidf_store.cli import progress

NASTY = "x[/b] [i] <script> \x1b]0;owned\x07 \x9b2J \u202eevil\u2066 \x7f"
OBEYED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@pytest.fixture
def nasty(store):
    fields = {"title": NASTY, "metadata": {"key": NASTY}}
    store.add_many(Document(f"zebra {NASTY}\r\n", id=id, **fields) for id in (NASTY, "copy"))


@pytest.mark.parametrize("columns", [None, 200])
@pytest.mark.parametrize(
    "arguments",
    [
        ["search", "zebra"],
        ["search", "zebra", "-l"],
        ["similar", "copy"],
        ["list"],
        ["facets", "key"],
        ["postings", "zebra"],
        ["explain", "zebra", NASTY],
        ["duplicates"],
        ["duplicates", "--pairs"],
        ["remove", NASTY, "--dry-run"],
        ["suggest", f"zebar {NASTY}"],
        ["add", NASTY],
        ["count", "--db", NASTY],
    ],
    ids=lambda arguments: arguments[0],
)
def test_users_text_is_shown_and_never_obeyed(cli, nasty, arguments, columns):
    _, out, err = cli(*arguments, columns=columns)
    assert r"x[/b] [i] <script> \x1b]0;owned\x07" in out + err
    assert not OBEYED.search(out + err)


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_get_and_json_are_exact(cli, nasty, encoding):
    text = f"zebra {NASTY}\r\n"
    assert cli("get", "copy", encoding=encoding).out == text
    for arguments in (["get", "copy", "--json"], ["export", "--where", "$id=copy"]):
        result = cli(*arguments, encoding=encoding, columns=80)
        assert result.json["text"] == text
        assert not OBEYED.search(result.out)


def test_get_on_a_terminal_keeps_lines_but_no_escapes(cli, store):
    store.add("one\r\n\ttwo\x1b[2J\n", id="a")
    assert cli("get", "a", columns=80).out == "one\n        two\\x1b[2J\n"


def test_an_encoding_that_lacks_a_character(cli, store):
    store.add("北京 🚀 orbit", id="é")
    assert cli("search", "orbit", encoding="ascii").lines[1] == r"  \u5317\u4eac \U0001f680 orbit"
    assert cli("search", "orbit", "--json", encoding="ascii").json[0]["snippet"] == "北京 🚀 orbit"
    assert "tf * idf" in cli("explain", "orbit", "é", encoding="ascii").out


def test_matches_are_highlighted_only_on_a_terminal(cli, pets):
    assert "  cats chase \x1b[1;33mmice\x1b[0m\n" in cli("search", "mice", columns=80, colour=True).out
    assert "\x1b" not in cli("search", "mice", colour=True).out


@pytest.mark.parametrize("columns", [40, 160])
def test_output_fits_the_terminal(cli, store, columns):
    text = "我喜欢北京的天气，也喜欢上海。" * 5 + " the weather in Beijing " * 3 + "x" * 50
    store.add(text, id="北京/天气.txt", title="A rather long title about the weather 天气预报")
    for arguments in (
        ["search", "北京"],
        ["explain", "北京 weather", "北京/天气.txt"],
        ["postings", "北京"],
        ["stats"],
    ):
        assert max(map(cell_len, cli(*arguments, columns=columns).lines)) <= columns
    shown = "".join(cli("search", "北京", columns=columns).out.split())
    assert shown == "".join(cli("search", "北京").out.split())


def test_a_chunks_title_keeps_its_last_headings(cli, store):
    store.add("# Guide to all\n\nOne.\n\n## Setting up\n\nTwo.\n\n### On a server\n\nzebra", id="g", chunk=6)
    assert re.fullmatch(r"g:\d+  \S+  … › On a server  #\d", cli("search", "zebra", columns=40).lines[0])


def test_a_table_on_a_terminal_has_headings_and_bars(cli, store):
    store.add_many([Document("owl owl", id="北京"), Document("owl", id="b")])
    assert cli("postings", "owl", columns=21).lines == [
        "id    count",
        "北京      2  ████████",
        "b         1  ████",
    ]


def test_progress_shows_only_on_a_terminal_and_for_long_work(cli, pets, monkeypatch):
    def two_steps(store, analyzer, ranking, progress):
        for done in (1, 2) if progress else ():
            progress(done, 3)

    monkeypatch.setattr(type(pets), "reindex", two_steps)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 3600)
    assert cli("reindex", columns=80).err == "reindexed 3 documents\n"
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    assert cli("reindex").err == "reindexed 3 documents\n"
    assert re.search(r"Reindexing.*67%.*documents/s", cli("reindex", columns=80).err)


def test_the_progress_of_an_import_counts_its_vectors_in_documents(cli, pets, monkeypatch):
    def read_and_embed(store, source, progress, **options):
        for step in (900, 900), (0, 4), (1, 4):
            progress(*step)
        return 4

    monkeypatch.setattr(type(pets), "import_records", read_and_embed)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    assert re.search(r"Embedding.*25%.*documents/s", cli("import", "pets.jsonl", columns=80).err)


def test_work_of_unknown_length_shows_at_once(cli, pets, monkeypatch):
    monkeypatch.setattr(type(pets), "reindex", lambda *_, progress: progress(0, None))
    monkeypatch.setattr(progress, "QUIET_SECONDS", 3600)
    assert "Reindexing" in cli("reindex", columns=80).err


def test_a_piped_table_is_read_back_row_for_row_and_holds_no_formula(cli, store):
    store.add_many(Document("rocket", id=id) for id in ['"quoted', "=1+1", "-5", "plain"])
    rows = list(csv.reader(cli("table", "--cells", "count").lines, delimiter="\t"))
    assert rows == [["id", "rocket"], ['"quoted', "1"], ["'=1+1", "1"], ["-5", "1"], ["plain", "1"]]
