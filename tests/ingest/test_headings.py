"""Headings are kept with their documents, through everything that can happen to one."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_store import (
    Analyzer,
    CorruptStoreError,
    Document,
    Heading,
    InvalidInputError,
    Store,
    UnreadableFileError,
)

GUIDE = "# Bread\n\nFlour and water.\n\n## Crème starter ##\n\nFeed it daily.\n\nOven\n----\n\nBake it hot.\n"
TIDES = Document(
    "Tides\nThey rise.", id="t", headings=(Heading(0, 5, 1, "Tides"), Heading(6, 6, 2, "Früh\n"))
)


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "s.db", analyzer=Analyzer(fields={"tag": 1})) as store:
        yield store


def added(store, path, content, **options):
    path.write_text(content, encoding="utf-8")
    store.add_files(path, **options)
    return list(store.documents())


def outline(document):
    return [(document.text[start:end], level, title) for start, end, level, title in document.headings]


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def test_a_files_headings_point_at_their_words(store, tmp_path):
    [document] = added(store, tmp_path / "a.md", GUIDE)
    assert outline(document) == [("", 1, "Bread"), ("Crème starter", 2, "Crème starter"), ("Oven", 2, "Oven")]


def test_a_section_goes_on_after_a_box_or_a_definition_list(store, tmp_path):
    page = "<dl><dt>fsync<dd>a</dl>b<h2>Log</h2>c<aside><h3>Note</h3>d</aside>e"
    [document] = added(store, tmp_path / "a.html", page)
    assert [(words, title) for words, _, title in outline(document)] == [
        *[("fsync", "fsync"), ("", ""), ("Log", "Log"), ("Note", "Note"), ("", "Log")]
    ]
    assert document.text[document.headings[-1].start :] == "e"


def test_a_very_long_heading_gets_a_short_title(store, tmp_path):
    [document] = added(store, tmp_path / "a.md", "a\n## " + "x" * 900)
    assert outline(document) == [("x" * 900, 2, "x" * 500)]


def test_a_chunk_inside_a_section_opens_with_its_title(store):
    store.add("a b\n\n## Oven\n\nc d e\n\nf g h\n\n## Tin\n\ni", id="d", chunk=5)
    assert list(map(outline, store.chunks("d"))) == [
        *[[], [("Oven", 2, "Oven")], [("", 2, "Oven")], [("Tin", 2, "Tin")]]
    ]


@given(
    st.lists(
        st.sampled_from(["# A", "## Bé", "## Bé", "c d.", "e f g h i j k", ""]), min_size=1, max_size=12
    ),
    st.integers(4, 9),
    st.integers(0, 1),
)
def test_joined_chunks_have_the_headings_of_the_whole(lines, words, overlap):
    text = "\n".join(lines)
    with Store(":memory:") as store:
        store.add(text, id="d", chunk=words, overlap=overlap)
        found = store.joined("d")
    expected = [(line.split()[1], line.count("#"), line.split()[1]) for line in lines if "#" in line]
    assert (found.text, outline(found)) == (text, expected)


def test_headings_outlast_relabelling_reindex_backup_and_export(store, tmp_path):
    store.add_many([TIDES, "plain"])
    store.set_metadata("t", {"tag": "sea"})
    assert not store.check()
    store.reindex()
    store.backup(tmp_path / "copy.db")
    with Store(tmp_path / "copy.db") as copy, Store(":memory:") as other:
        copy.export(tmp_path / "all.jsonl")
        other.import_records(tmp_path / "all.jsonl")
        assert (other.get("t").headings, other.get("t").metadata) == (TIDES.headings, {"tag": "sea"})
        assert not copy.check()


@pytest.mark.parametrize("ranking", ["tfidf", "pivoted", "bm25"])
def test_headings_change_no_score_of_the_plain_rankings(ranking):
    def scores(headings):
        with Store(":memory:") as store:
            store.add_many([Document(TIDES.text, id="t", headings=headings), Document("früh tides", id="u")])
            return [(hit.id, hit.score) for hit in store.search("tides früh", ranking=ranking)]

    assert scores(TIDES.headings) == scores(())


@pytest.mark.parametrize(
    ("headings", "cause"),
    [
        ([(0, 9, 1, "a")], "end must be from 0 to 3, not 9"),
        ([(2, 1, 1, "a")], "end must be from 2"),
        ([(2, 2, 1, "a"), (1, 1, 1, "b")], "start must be from 2"),
        ([(0, 1, 0, "a")], "level must be"),
        ([(0.5, 1, 1, "a")], "start must be a whole number"),
        ([(0, 1, 1, "a" * 501)], "length must be from 0 to 500"),
        ([(0, 1, 1, "\ud800")], "is not a Heading"),
        (["Oven"], "is not a Heading"),
        (None, "must be a list or tuple"),
    ],
)
@pytest.mark.parametrize("chunk", [None, 2])
def test_bad_headings_are_refused(store, tmp_path, headings, cause, chunk):
    with pytest.raises(InvalidInputError, match=f"headings of 'd'.*{cause}"):
        store.add_many([Document("abc", id="d", headings=headings)])
    path = tmp_path / "a.jsonl"
    path.write_text(json.dumps({"id": "d", "text": "abc", "$source": None, "$headings": headings}))
    with pytest.raises(UnreadableFileError, match=r"line 1.*headings of 'd'"):
        store.import_records(path, chunk=chunk)
    assert len(store) == 0


@pytest.mark.parametrize("value", ["NULL", "7", "x'ffffffff'", "substr(headings, 2)", "headings || 'x'"])
def test_damaged_headings_are_found(store, tmp_path, value):
    store.add_many([TIDES])
    run_sql(tmp_path / "s.db", f"UPDATE tfidf_documents SET headings = {value}")
    for read in (lambda: store.get("t"), lambda: store.search("tides")[0].snippet):
        with pytest.raises(CorruptStoreError, match="'t'"):
            read()
    assert "'t' has changed on disk" in store.check()[0]
    store.reindex()
    store.add_many([TIDES])
    assert not store.check()


def test_an_edit_that_only_makes_a_heading_is_synced(store, tmp_path):
    added(store, tmp_path / "a.html", "<p>Log</p><p>a</p>")
    [document] = added(store, tmp_path / "a.html", "<h2>Log</h2><p>a</p>")
    assert outline(document) == [("Log", 2, "Log")]


def test_the_first_sync_after_an_upgrade_supplies_headings_and_keeps_set_keys(store, tmp_path, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("tfidf_store.ingest.sync.contents.headings_in", lambda *_: ())
        [document] = added(store, tmp_path / "a.md", GUIDE)
    store.set_metadata(document.id, {"read": True})
    run_sql(tmp_path / "s.db", "UPDATE tfidf_source_files SET recipe = NULL")
    store.sync()
    assert (len(store.get(document.id).headings), store.get(document.id).metadata) == (3, {"read": True})
