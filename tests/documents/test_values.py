"""What metadata may hold, and how it is changed."""

import math
from datetime import UTC, date, datetime
from decimal import Decimal
from types import MappingProxyType
from uuid import UUID

import numpy as np
import pytest

from tfidf_store import Document, DocumentNotFoundError, InvalidInputError
from tfidf_store.values import as_id


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        (date(2024, 2, 29), "2024-02-29"),
        (datetime(2024, 2, 29, 8, 30, tzinfo=UTC), "2024-02-29T08:30:00+00:00"),
        (np.datetime64("2024-02-29"), "2024-02-29"),
        (Decimal("19.90"), 19.9),
        (Decimal(2**70), 2**70),
        (np.int64(7), 7),
        (np.float32(0.1), 0.1),
        (np.bool_(True), True),
        (np.array([[1, 2], [3, 4]]), [[1, 2], [3, 4]]),
        (MappingProxyType({"from": date(2024, 1, 1)}), {"from": "2024-01-01"}),
    ],
)
def test_a_value_is_stored_as_json_and_found_as_it_was_given(store, given, stored):
    store.add("text", id="added", metadata={"value": given})
    store.add_many([Document("text", id=id) for id in ("set", "updated", "other")])
    store.set_metadata("set", {"value": given})
    store.update_metadata("updated", {"value": given})
    for id in ("added", "set", "updated"):
        value = store.get(id).metadata["value"]
        assert (value, type(value)) == (stored, type(stored))
    if not isinstance(stored, list | dict):
        assert store.ids(where={"value": given}) == ["added", "set", "updated"]


def circular():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({1, 2}, "a set is not JSON"),
        ([{"deep": b"bytes"}], "a bytes is not JSON"),
        (math.nan, "NaN"),
        (Decimal("Infinity"), "infinite"),
        (np.float32("nan"), "NaN"),
        (np.timedelta64(1, "D"), "timedelta64"),
        ({1: "one"}, "the key 1 is not a string"),
        (MappingProxyType({1: "one"}), "the key 1 is not a string"),
        (circular(), "nested over 32 deep"),
        pytest.param("x" * 1_000_001, "over 1,000,000 characters", id="long"),
        pytest.param("\ud800", "surrogate", id="surrogate"),
    ],
)
def test_an_error_names_the_document_and_the_key(store, value, cause):
    store.add("text", id="lamp", metadata={"kept": 1})
    metadata = {"fine": 1, "price": value}
    for write in (
        lambda: store.add("new", id="lamp", metadata=metadata),
        lambda: store.add_many(["first", Document("new", id="lamp", metadata=metadata)]),
        lambda: store.set_metadata("lamp", metadata),
        lambda: store.update_metadata("lamp", metadata),
    ):
        with pytest.raises(InvalidInputError, match=f"'lamp' at 'price' .*{cause}"):
            write()
    assert list(store.documents()) == [Document("text", id="lamp", metadata={"kept": 1})]


def test_an_update_keeps_the_keys_that_it_does_not_name(store):
    store.add("text", id="a", metadata={"tenant": "acme", "size": {"w": 1}, "draft": True, "note": "x"})
    store.update_metadata("a", {"size": {"h": 2}, "note": None, "new": 1}, remove=["draft", "absent"])
    assert store.get("a").metadata == {"tenant": "acme", "size": {"h": 2}, "note": None, "new": 1}
    store.update_metadata("a", remove="size")
    assert store.ids(where={"size": {"$exists": False}, "tenant": "acme"}) == ["a"]


def test_an_update_of_a_source_keeps_each_chunks_own_keys(store):
    store.add("one two", id="a", chunk=1)
    store.update_metadata("a#2", {"secret": True})
    store.update_metadata("a", {"year": 2024})
    assert [each.metadata for each in store.documents()] == [{"year": 2024}, {"secret": True, "year": 2024}]


def test_an_update_that_fails_for_one_chunk_changes_none(store):
    store.add("one two", id="a", chunk=1)
    store.update_metadata("a#2", {"large": "x" * 600_000})
    with pytest.raises(InvalidInputError, match="'a' is over 1,000,000"):
        store.update_metadata("a", {"more": "x" * 600_000})
    assert store.get("a#1").metadata == {}


def test_mistaken_updates(store):
    with pytest.raises(DocumentNotFoundError, match="nobody"):
        store.update_metadata("nobody", {"a": 1})
    with pytest.raises(InvalidInputError, match="remove takes metadata keys"):
        store.update_metadata("nobody", remove=[1])


@pytest.mark.parametrize("huge", [10**400, -(10**400), 10**5000], ids=["huge", "negative", "unprintable"])
def test_a_huge_number_is_bad_input(store, huge):
    store.add("text", id="a")
    for call in (
        lambda: store.search("text", min_score=huge),
        lambda: store.count("text", min_score=huge),
        lambda: store.search("text", offset=-abs(huge)),
        lambda: store.similar("a", min_score=huge),
        lambda: store.duplicates(huge),
        lambda: store.add_many([Document("text", line=huge)]),
        lambda: type(store)(":memory:", timeout=huge),
    ):
        with pytest.raises(InvalidInputError, match="one so large"):
            call()


def test_only_whole_numbers_and_uuids_stand_for_ids():
    name = "12345678-1234-5678-1234-567812345678"
    assert list(map(as_id, ["a", -7, np.uint8(7), UUID(name)])) == ["a", "-7", "7", name]
    for other in (True, np.True_, 7.0, None, b"7", np.timedelta64(7, "s"), 10**5000):
        assert as_id(other) is other
