import pytest

from tfidf_store import Document, Store


@pytest.fixture(params=["logged", "settled"])
def store_of(request):
    """Make a store whose documents are still in the log, or else in a segment. A text is its own id."""
    stores = []

    def make(*documents, **settings):
        stores.append(store := Store(":memory:", **settings))
        store.add_many(Document(each, id=each) if isinstance(each, str) else each for each in documents)
        if request.param == "settled":
            store.optimize()
        return store

    yield make
    for store in stores:
        store.close()
