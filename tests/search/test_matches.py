from tfidf_store import Document, Store


def test_matches_are_the_ids_that_search_finds_oldest_first():
    with Store(":memory:") as store:
        texts = {"c": "rocket salad", "b": "moon", "a": "rocket", "d": "rocket rocket moon"}
        store.add_many(Document(text, id=id, metadata={"size": len(text)}) for id, text in texts.items())
        assert store.matches("rocket") == ["c", "a", "d"]
        assert store.matches("rocket moon", match="all") == ["d"]
        assert store.matches(None, where={"size": {"$lt": 7}}) == ["b", "a"]
        assert store.matches("zebra") == []
