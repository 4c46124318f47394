import math
import re
import subprocess
import sys

import pytest

import tfidf_store
from tfidf_store import (
    Analyzer,
    Document,
    DocumentNotFoundError,
    InvalidInputError,
    Store,
    StoreError,
    TfIdf,
)


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store.db") as store:
        yield store


def test_one_document_is_found_with_a_positive_score(store):
    id = store.add("The rocket reached orbit.")
    assert [(hit.id, hit.score) for hit in store.search("rocket")] == [(id, pytest.approx(0.5))]


def test_a_document_comes_back_exactly_as_stored(store):
    document = Document(
        "NUL\0 \r\n é 😀", id="é'\"%", title="", metadata={"é\0": [1.5, None, {"b": 2**70}]}, source="s"
    )
    assert store.add_many([document, "plain"]) == len(store) == 2
    assert store.get(document.id) == next(store.documents()) == document
    assert [each in store for each in (document.id, "other", 7, "\ud800")] == [True, False, False, False]


def test_an_existing_id_is_replaced_and_becomes_the_newest(store):
    store.add_many([Document("old", id="a"), Document("x", id="b"), Document("newer", id="a")])
    store.add("new", id="b")
    assert [(document.id, document.text) for document in store.documents()] == [("a", "newer"), ("b", "new")]
    assert store.vocabulary() == {"new": 1, "newer": 1}


def test_adding_a_source_again_leaves_no_chunk_behind(store):
    for chunk, ids in [(None, ["a"]), (2, ["a#1", "a#2", "a#3"]), (4, ["a#1", "a#2"]), (None, ["a"])]:
        assert store.add("One two. Three four. Five six.", id="a", chunk=chunk) == "a"
        assert [document.id for document in store.documents()] == ids


def test_token_statistics(store):
    store.add_many(
        [Document("a rocket, a Rocket", id="1"), Document("rocket", id="2"), Document("whale", id="3")]
    )
    assert (store.df("Rocket"), store.postings("rocket")) == (2, {"1": 2, "2": 1})
    idfs = [store.idf("rocket", ranking=ranking) for ranking in (None, "classic", "bm25")]
    assert idfs == pytest.approx([math.log(4 / 3) + 1, math.log(3 / 2), math.log(1 + 1.5 / 2.5)])
    assert (store.df("unicorn"), store.idf("unicorn"), store.postings("unicorn")) == (0, 0, {})
    stats = store.stats()
    assert (stats.documents, stats.tokens, stats.total_length, stats.ranking) == (3, 3, 6, "relevance")


def looped():
    metadata = {}
    metadata["self"] = metadata
    return metadata


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metadata": {"when": range(3)}}, "range is not JSON"),
        ({"metadata": {"x": math.nan}}, "not JSON"),
        ({"metadata": {1: "one"}}, "key 1"),
        ({"metadata": []}, "object"),
        ({"metadata": looped()}, "nested"),
        ({"metadata": {"x": "y" * 1_000_001}}, "1,000,000"),
        ({"metadata": {"x": "\ud800"}}, "surrogate"),
        ({"text": b"bytes"}, "string, not bytes"),
        ({"text": "\udc80"}, "surrogate"),
        ({"title": 3}, "title"),
        ({"id": 7.5}, "id must be a string"),
        ({"id": ""}, "id"),
        ({"id": "a\0"}, "NUL"),
    ],
)
def test_bad_documents_are_named_and_change_nothing(store, arguments, message):
    store.add("kept", id="a")
    given = {"text": "new", "id": "a"} | arguments
    with pytest.raises(InvalidInputError, match=message):
        store.add(**given)
    with pytest.raises(InvalidInputError, match=message):
        store.add_many([Document("x " * 2_000_000 * ("id" in arguments)), Document(**given)])
    assert list(store.documents()) == [Document("kept", id="a")]


def test_a_failing_iterator_keeps_its_own_error(store):
    def failing():
        yield "word " * 700_000
        raise ValueError("mine")

    with pytest.raises(ValueError, match=r"^mine$"):
        store.add_many(failing())
    assert (len(store), store.check()) == (0, [])


def test_a_generator_may_reuse_its_document(store):
    def reusing(document):
        for n in range(3):
            document.id, document.metadata["n"] = str(n), n
            yield document

    store.add_many(reusing(Document("text")))
    assert [(each.id, each.metadata) for each in store.documents()] == [(str(n), {"n": n}) for n in range(3)]


def test_a_string_is_not_taken_for_many_documents(store):
    with pytest.raises(InvalidInputError, match="use add"):
        store.add_many("text")


def test_errors_say_what_was_probably_meant(store):
    store.add("One two.\n\nThree four.", id="5", chunk=2)
    for call in (store.get, store.similar):
        with pytest.raises(DocumentNotFoundError, match="stored in parts, so name one, such as '5#1'"):
            call("5")
        with pytest.raises(DocumentNotFoundError, match="an id is a string"):
            call(5.0)
    with pytest.raises(InvalidInputError, match=r"choose among.* order_by"):
        store.search_page("one", orderby="year")
    with pytest.raises(InvalidInputError, match="the metadata of 'Second' at 'size'"):
        store.add_many([Document("First"), Document("Second", metadata={"size": float("nan")})])


def test_an_unknown_id_is_named(store):
    for call in (store.get, store.vector, store.keywords, lambda id: store.set_metadata(id, {})):
        with pytest.raises(DocumentNotFoundError, match=r"^no document has the id 'nobody'"):
            call("nobody")


def test_documents_can_be_rewritten_while_they_are_listed(store):
    store.add_many(Document("old " * 3000, id=str(n)) for n in range(200))
    assert len([store.add("new", id=document.id) for document in store.documents()]) == 200
    assert store.vocabulary() == {"new": 200}


def test_settings_are_saved_and_changed_by_reindex(tmp_path):
    path, stemming = tmp_path / "store.db", Analyzer("english")
    with Store(path, analyzer=stemming, ranking="bm25") as store:
        store.add("running", id="a")
    for settings in ({"analyzer": Analyzer()}, {"ranking": "classic"}):
        with pytest.raises(InvalidInputError, match="reindex"):
            Store(path, **settings)
    with Store(path) as store, Store(path, analyzer=stemming) as other:
        assert (store.analyzer, store.stats().ranking, other.count("runs")) == (stemming, "bm25", 1)
        other.add("walking", id="b")
        store.reindex(Analyzer(), TfIdf("binary"))
        other.add("jumping", id="c")
        assert (other.count("runs"), other.ranking) == (0, TfIdf("binary"))
        assert list(store.vocabulary()) == ["jumping", "running", "walking"]


def test_an_interrupted_reindex_leaves_the_store_as_it_was(store):
    def interrupt(done, total):
        raise KeyboardInterrupt

    store.add("running")
    with pytest.raises(KeyboardInterrupt):
        store.reindex(Analyzer("english"), progress=interrupt)
    assert (store.analyzer, store.vocabulary(), store.check()) == (Analyzer(), {"running": 1}, [])


def test_a_closed_store_says_so(store):
    store.close()
    for call in (lambda: store.search("x"), lambda: store.add("x"), lambda: len(store)):
        with pytest.raises(StoreError, match="closed"):
            call()


def test_every_export_exists_and_every_error_is_ours():
    exports = [getattr(tfidf_store, name) for name in tfidf_store.__all__]
    errors = [each for each in exports if isinstance(each, type) and issubclass(each, Exception)]
    assert set(errors) == {StoreError, *StoreError.__subclasses__()}


def test_a_chunk_does_not_replace_a_document_from_elsewhere(store):
    store.add_many([Document("mine", id="b#1"), Document("old", id="b")])
    with pytest.raises(InvalidInputError, match="'b#1'"):
        store.add("p q. r s.", id="b", chunk=2)
    assert [document.text for document in store.documents()] == ["mine", "old"]


def test_importing_a_file_that_has_lost_its_records_keeps_the_earlier_ones(store, tmp_path):
    path = tmp_path / "records.csv"
    path.write_text("id,text\n1,one\n")
    store.import_records(path)
    path.write_text("")
    with pytest.raises(StoreError, match="no records now"):
        store.import_records(path)
    assert store.ids() == ["1"]


@pytest.mark.parametrize("digits", [400, 5000])
@pytest.mark.parametrize(
    "call",
    [
        lambda store, huge: store.search("x", min_score=huge),
        lambda store, huge: store.search("x", limit=-huge),
        lambda store, huge: store.count("x", min_score=-huge),
        lambda store, huge: store.similar("a", min_score=huge),
        lambda store, huge: store.duplicates(huge),
        lambda store, huge: store.add_many([Document("x", line=huge)]),
        lambda store, huge: Store(":memory:", timeout=huge),
        lambda store, huge: Analyzer(ngrams=huge),
        lambda store, huge: tfidf_store.BM25(k1=huge),
    ],
)
def test_a_huge_number_is_bad_input_and_not_damage(store, call, digits):
    store.add("x", id="a")
    with pytest.raises(InvalidInputError, match=r"^.{,100}$"):
        call(store, 10**digits)


def test_a_huge_limit_or_offset_is_taken_as_it_is(store):
    store.add("x")
    assert [len(store.search("x", limit=10**400, offset=offset)) for offset in (0, 10**400)] == [1, 0]


def split_at_commas(text):
    return [(word[0], *word.span()) for word in re.finditer("[^,]+", text)]


def broken_tokenizer(text):
    raise KeyboardInterrupt


def test_a_failed_reindex_leaves_the_store_its_own_tokenizer(tmp_path):
    with Store(tmp_path / "store.db", analyzer=Analyzer(tokenizer=split_at_commas)) as store:
        store.add("new york,rome")
        with pytest.raises(KeyboardInterrupt):
            store.reindex(Analyzer(tokenizer=broken_tokenizer))
        store.optimize()
        assert (store.count("rome"), store.check()) == (1, [])


def test_a_plain_search_imports_neither_numpy_nor_sqlalchemy(store, tmp_path):
    store.add("An old rocket.", metadata={"year": 1969})
    store.optimize()
    store.add("A new rocket.")
    script = """if True:
        import sys
        from tfidf_store import Store

        with Store(sys.argv[1]) as store:
            hits = store.search('rocket "old rocket" rock*') + store.search("rocket", where={"year": 1969})
        print([hit.snippet for hit in hits], {"numpy", "sqlalchemy", "alembic"} & set(sys.modules))
    """
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "store.db"], text=True)
    assert printed == "['An old rocket.', 'An old rocket.'] set()\n"
