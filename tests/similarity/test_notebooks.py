"""Hits as frames, and results as HTML."""

import lxml.html
import pytest

from tfidf_store import Document, InvalidInputError

HOSTILE = "<script>alert(1)</script>"


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_hits_become_a_frame(store_of, library):
    store = store_of(
        Document("rocket", id="a", metadata={"year": 2020, "score": 5, "mixed": 1}),
        Document("rocket launch", id="b", metadata={"year": 2021, "score": 7, "mixed": "x"}),
    )
    frame = (hits := store.search("rocket")).to_frame(library)
    assert type(frame).__module__.startswith(library)
    assert [list(frame[name]) for name in ("id", "score", "year", "metadata.score")] == [
        ["a", "b"],
        [hit.score for hit in hits],
        [2020, 2021],
        [5, 7],
    ]
    assert list(store.similar("a").to_frame(library)["text"]) == ["rocket launch"]
    assert list(store.search("nothing").to_frame(library)["id"]) == []
    with pytest.raises(InvalidInputError, match="pandas or polars"):
        hits.to_frame("os")


def test_text_stays_text_in_a_notebook(store_of):
    store = store_of(Document(f"rocket {HOSTILE}", id=HOSTILE, title=HOSTILE))
    hits = store.search("rocket")
    for result in (hits, hits[0], store.explain("rocket", HOSTILE), store.matrix(), store.table()):
        table = lxml.html.fromstring(result._repr_html_())
        assert (table.tag, table.xpath("//script")) == ("table", [])
        assert HOSTILE in table.text_content()
        assert "rocket" in table.text_content()
    assert lxml.html.fromstring(hits._repr_html_()).xpath("//mark/text()") == ["rocket"]


def test_empty_results_show_too(store_of):
    assert "0 hits" in store_of().search("rocket")._repr_html_()
    assert "0 documents × 0 tokens" in store_of().matrix()._repr_html_()
