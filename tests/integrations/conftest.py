import pytest

from tfidf_store import Document, Store


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "notes.db") as store:
        store.add_many(
            [
                Document("refund policy", id="a1", title="Refunds", metadata={"tenant": "a", "year": 2020}),
                Document("the refund window is short", id="a2", metadata={"tenant": "a", "year": 2024}),
                Document("refund", id="b1", metadata={"tenant": "b", "year": 2024, "source": "wiki"}),
            ]
        )
        yield store
