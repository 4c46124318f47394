import pytest

from tests.meaning.stand_in import Recorded
from tfidf_store import Store


@pytest.fixture
def model():
    return Recorded()


@pytest.fixture
def store(tmp_path, model):
    with Store(tmp_path / "store.db") as store:
        store.add("A new heart valve, by robotic surgery.", id="valve", metadata={"year": 2020})
        store.add("The rocket reached orbit.", id="rocket", metadata={"year": 2021})
        store.add("An operation to bake bread. Bread for all.", id="bread", metadata={"year": 2022})
        store.embed(model)
        model.seen.clear()
        yield store
