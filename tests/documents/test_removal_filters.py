"""Removing by a filter that passes documents only because no document has its key."""

import pytest

from tfidf_store import Document, InvalidInputError, Store

TYPO = {"tenatn": "a"}


@pytest.fixture
def store():
    with Store(":memory:") as store:
        store.add_many([*(Document("word", id=id, metadata={"tenant": id}) for id in "ab"), "no metadata"])
        yield store


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(
    "where",
    [
        {"tenatn": {"$ne": "a"}},
        {"tenatn": {"$nin": ["a"]}},
        {"tenatn": {"$exists": False}},
        {"tenatn": {"$not": {"$gt": 1}}},
        {"$not": TYPO},
        {"$not": {"$not": {"$not": TYPO}}},
        {"$not": {"tenant": "a", **TYPO}},
        {"$or": [{"tenant": "a"}, {"$not": TYPO}]},
        {"$or": [TYPO, {"$not": TYPO}]},
        {"tenant": "a", "$not": TYPO},
    ],
)
def test_a_misspelt_key_removes_nothing(store, where, dry_run):
    with pytest.raises(InvalidInputError, match="no document has the key 'tenatn'"):
        store.remove(where=where, dry_run=dry_run)
    assert len(store) == 3


@pytest.mark.parametrize(
    ("where", "count"),
    [
        (TYPO, 0),
        ({"$not": {"$not": TYPO}}, 0),
        ({"tenant": "c", "$not": TYPO}, 0),
        ({"$or": [{"tenant": "a"}, TYPO]}, 1),
        ({"$or": [{"tenant": "a"}, {"tenant": "a", "$not": TYPO}]}, 1),
        ({"tenant": {"$ne": "a"}}, 2),
    ],
)
def test_an_unknown_key_that_passes_nothing_is_allowed(store, where, count):
    assert store.remove(where=where) == count


@pytest.mark.parametrize("condition", [{"$exists": True}, {"$exists": True, "$ne": "c"}, {"$gte": "a"}])
def test_a_removal_can_be_retried_once_its_key_is_gone(store, condition):
    assert [store.remove(where={"tenant": condition}) for _ in range(2)] == [2, 0]
