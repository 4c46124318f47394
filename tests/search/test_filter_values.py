"""Times, names and float32s compare as what they mean, however they were stored."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta, timezone
from random import Random

import pytest

from tests.search import filter_oracle as brute
from tfidf_store import Document, InvalidInputError
from tfidf_store.thresholds import THRESHOLDS


@pytest.fixture(params=[0, 1e9], ids=["kept columns", "nothing kept"])
def holding(request, store_of, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "keeping_share", request.param)
    return lambda *values: store_of(*(Document("word", metadata={"k": value}) for value in values))


def found(store, condition=None, **options):
    where = None if condition is None else {"k": condition}
    return [hit.metadata["k"] for hit in store.search("word", where=where, **{"limit": 999} | options)]


def test_every_spelling_of_a_time_is_one_value(holding):
    spellings = ["2024-01-31 09:05", "2024-01-31 9:05", "2024-01-31 9:05:00 AM", "2024-01-31t09:05:00,000z"]
    spellings += ["2024-01-31 09:05:00 UTC", "2024-01-31 11:05:00 +0200", "2024-01-30 11:05 pm-10"]
    store = holding(*spellings, "2024-01-31T09:05:00.000000001", "2024-01-31 9:05 PM")
    time = datetime(2024, 1, 31, 9, 5)
    for condition in (time, time.replace(tzinfo=UTC), {"$in": ["a", time]}, {"$lte": time}, *spellings):
        assert found(store, condition) == spellings
    assert store.facets("k", limit=1) == {"2024-01-30 11:05 pm-10": 7}


def test_a_date_equals_any_time_on_its_day(holding):
    on_the_day = ["2024-01-31", "2024-01-31 22:00:00", "2024-01-31T23:30-05:00", "2024-01-31T00:30+02:00"]
    store = holding(*on_the_day, "2024-02-01T00:30+02:00", "", "n/a")
    assert found(store, date(2024, 1, 31)) == found(store, {"$lte": "2024-01-31"}) == on_the_day
    assert found(store, datetime(2024, 1, 31, 12)) == ["2024-01-31"]
    assert found(store, {"$lt": datetime(2024, 1, 31, 12)}) == ["2024-01-31T00:30+02:00"]
    assert list(store.facets("k", ranges=["2024-01-31", "2024-02-01"]).values()) == [0, 4, 1]


def test_the_edges_of_ranges_are_times(holding):
    store = holding("2024-01-31 06:00", "2024-01-31T09:15+02:00", "2024-01-31 22:00")
    edges = ["2024-01-31T09:00+02:00", "2024-01-31T07:30Z"]
    assert list(store.facets("k", ranges=edges).values()) == [1, 1, 1]
    for wrong in (edges[::-1], ["2024-01-31 07:00", "2024-01-31T07:00"]):
        with pytest.raises(InvalidInputError, match="ascend"):
            store.facets("k", ranges=wrong)


def test_times_around_the_ends_of_months_compare_as_pythons_do(holding):
    random = Random(1)
    starts = [datetime(*day, 1, tzinfo=UTC) for day in [(2024, 1), (2024, 3), (2100, 3), (1969, 12)]]

    def any_time():
        time = random.choice(starts) + timedelta(hours=random.randint(-30, 30))
        time = time.astimezone(timezone(timedelta(minutes=30 * random.randint(-47, 47))))
        return time.isoformat(random.choice("T "))[: random.choice([10, 19, 25, 25])]

    values = [any_time() for _ in range(150)]
    store = holding(*values)
    for _ in range(150):
        name = random.choice(["$eq", "$in", *brute.COMPARISONS])
        condition = {name: [any_time() for _ in range(3)] if name == "$in" else any_time()}
        assert found(store, condition) == [v for v in values if brute.passes({"k": condition}, {"k": v})]
    assert found(store, order_by="k", limit=60) == sorted(values, key=brute.sort_key)[:60]


def test_the_first_and_the_last_day(holding):
    values = ["0001-01-01T00:00+01:00", "0001-01-01", "9999-12-31", "9999-12-31T23:00-05:00"]
    store = holding(*values[::-1])
    assert found(store, {"$gte": date.min, "$lte": date.max}, order_by="k") == values


def test_names_are_ordered_alphabetically(holding):
    names = ["Ábel", "Æsop", "apple", "Apple", "Łódź", "Lyon", "Øst", "Straße", "Strasst", "Zebra", "Zoltán"]
    store = holding(*Random(1).sample(names, len(names)))
    assert found(store, order_by="k") == list(store.facets("k")) == names
    assert found(store, order_by="-k", limit=3) == names[:-4:-1]


@pytest.mark.parametrize(
    ("composed", "decomposed"),
    [("Málaga", "Ma\u0301laga"), ("й", "и\u0306"), ("한", "\u1112\u1161\u11ab"), ("Å", "\u212b")],
)
def test_composed_and_decomposed_text_are_one_value(holding, composed, decomposed):
    store = holding(composed, decomposed, [decomposed])
    assert found(store, composed) == found(store, decomposed) == [composed, decomposed, [decomposed]]
    assert store.facets("k") == {composed: 3}


def test_ids_are_exact(store_of):
    ids = ["2024-01-31", "2024-01-31 10:00", "2024-01-31T10:00", "a\u0301", "á"]
    store = store_of(*(Document("word", id=id) for id in ids))
    for place, id in enumerate(ids):
        assert store.ids(where={"$id": {"$in": [id, None]}}) == [id]
        assert store.ids(where={"$id": {"$gt": id}}) == ids[place + 1 :]
    assert store.facets("$id") == dict.fromkeys(ids, 1)


def test_a_widened_float32_equals_its_decimal(holding):
    store = holding(0.10000000149011612, 0.1, 0.100000001, -19.989999771118164, 1234567.125)
    assert found(store, 0.1) == found(store, {"$gt": 0, "$lte": 0.1}) == [0.10000000149011612, 0.1]
    assert store.facets("k") == {0.1: 2, -19.99: 1, 0.100000001: 1, 1234567.125: 1}


def test_a_widened_float32_equals_the_decimal_that_numpy_prints(holding):
    np, random = pytest.importorskip("numpy"), Random(1)
    narrow = [np.float32(random.uniform(-1, 1) * 10.0 ** random.randint(-44, 3)) for _ in range(300)]
    assert holding(*map(float, narrow)).facets("k") == Counter(float(str(each)) for each in narrow)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frames_float32_is_stored_as_its_decimal(store_of, library):
    np, store = pytest.importorskip("numpy"), store_of()
    columns = {"id": ["a"], "text": ["word"], "k": np.array([0.1], "f4"), "v": [np.array([19.99], "f4")]}
    store.import_records(pytest.importorskip(library).DataFrame(columns))
    assert store.get("a").metadata == {"k": 0.1, "v": [19.99]}
