import pytest

from tfidf_store import Store


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
def store(path):
    with Store(path) as store:
        store.add("The rocket reached orbit.", id="launch")
        yield store
