import pytest

from tfidf_store import Analyzer, Document, Store


@pytest.mark.parametrize("analyzer", [Analyzer(), Analyzer("greek")], ids=["default", "stemming"])
def test_keywords_are_given_as_they_are_written(analyzer):
    with Store(":memory:", analyzer=analyzer) as store:
        store.add_many(
            [Document("ΚΟΣΜΟΣ other words", id="a"), Document("Κόσμος", id="b", metadata={"n": 1})]
        )
        for found in (store.keywords("b"), store.keywords(text="κόσμος"), store.keywords(where={"n": 1})):
            assert [word for word, _ in found] == ["κόσμος"]
