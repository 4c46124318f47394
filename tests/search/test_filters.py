import gc
import io
import sqlite3
import tracemalloc
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import StrEnum
from uuid import UUID

import pytest

from tfidf_store import CorruptStoreError, Document, InvalidInputError, Store
from tfidf_store.thresholds import THRESHOLDS


@pytest.fixture
def store(store_of):
    strong = [Document("rocket", id=f"a{n}", metadata={"tenant": "a", "n": n}) for n in range(100)]
    weak = Document("a rocket among many other words", id="b", metadata={"tenant": "b", "tags": ["x", "y"]})
    return store_of(
        *strong, weak, Document("whale", id="c", source="sea", metadata={"tags": ["x"], "a.b": 1})
    )


def ids(found):
    return [each.id for each in found]


def test_a_filter_applies_before_the_top_k_and_leaves_scores_alone(store):
    assert store.search("rocket", where={"tenant": "b"}, limit=5) == store.search("rocket", offset=100)


def test_own_fields(store):
    assert store.search("rocket", where={"$id": {"$in": []}}) == []
    assert ids(store.documents({"$source": "sea"})) == ids(store.documents({"$id": {"$gt": "b"}})) == ["c"]
    assert ids(store.documents({"a.b": 1})) == ["c"]
    assert store.count(where={"$source": {"$exists": False}}) == 101
    allowed = ["b", 7, "\ud800", "a1\0", *(f"x{n}" for n in range(100_000))]
    assert ids(store.search("rocket", where={"$id": {"$in": allowed}})) == ["b"]
    assert ids(store.search("rocket", where={"$id": {"$in": allowed[:4]}})) == ["b"]


def test_set_metadata_is_seen_by_a_filter_in_use(store):
    assert store.count(where={"tenant": "b"}) == 1
    store.set_metadata("a5", {"tenant": "b"})
    store.set_metadata("b", {})
    assert ids(store.search("rocket", where={"tenant": "b"})) == ["a5"]
    assert store.get("a5").metadata == {"tenant": "b"}


def test_facets(store):
    assert list(store.facets("tenant").items()) == [("a", 100), ("b", 1)]
    assert store.facets("tags") == {"x": 2, "y": 1}
    assert store.facets("tags", "rocket") == {"x": 1, "y": 1}
    assert store.facets("tenant", "rocket", where={"n": {"$lt": 3}}) == {"a": 3}
    assert store.facets("tenant", "unicorn") == {}


def test_order_by_puts_documents_without_the_key_last(store):
    assert ids(store.search("rocket", order_by="-n", limit=2)) == ["a99", "a98"]
    assert ids(store.search("rocket", order_by="n", offset=99)) == ["a99", "b"]
    assert ids(store.search("rocket", order_by="-n", offset=99)) == ["a0", "b"]
    assert ids(store.search("rocket", order_by="-tenant", min_score=0.9, limit=1)) == ["a0"]


def test_remove_by_a_filter(store):
    assert store.remove(where={"n": {"$gte": 50}}) == 50
    assert (store.remove(), store.remove(*[]), len(store)) == (0, 0, 52)


def test_a_uuid_also_stands_for_its_hex(store_of):
    uuid = UUID(int=7)
    store = store_of(Document("a", id=uuid.hex), Document("a", id="other"))
    assert store.ids(where={"$id": {"$nin": [uuid]}}) == ["other"]


def test_a_whole_number_or_a_uuid_stands_for_its_string(store_of):
    np, uuid = pytest.importorskip("numpy"), UUID(int=7)
    store = store_of(Document("a", id="1", source=str(uuid)), Document("a", id=str(uuid), source="2"))
    for one in (1, np.int64(1), {"$in": np.array([1, 3])}, {"$ne": uuid}, {"$nin": [uuid]}, {"$gte": 1}):
        assert store.ids(where={"$id": one}) == ["1"], one
    assert store.ids(where={"$id": {"$nin": [1]}}) == store.ids(where={"$source": 2}) == [str(uuid)]
    assert store.ids(where={"$source": uuid}) == ["1"]
    assert store.ids(where={"$id": True}) == []


def test_per_source_counts_each_imported_record_apart(store_of):
    store = store_of()
    store.import_records(io.BytesIO(b"id,text\na,ant ant ant ant\nb,ant\nc,ant\n"), chunk=2)
    assert store.count("ant") == 4
    assert sorted(hit.id[0] for hit in store.search("ant", per_source=1)) == ["a", "b", "c"]


@pytest.mark.parametrize("where", [{}, {"$and": []}, {"$or": [{}]}, {"$not": {"$or": []}}, {"n": {}}])
def test_remove_refuses_an_empty_condition(store, where):
    with pytest.raises(InvalidInputError, match="empty"):
        store.remove(where=where)
    assert len(store) == 102


def nested(depth):
    return {"$not": nested(depth - 1)} if depth else {"n": 1}


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"n": {"$like": "a"}}, r"\$like"),
        ({"$xor": []}, r"\$xor"),
        ({"n": {"$gt": 1, "lt": 3}}, "'lt'"),
        ({"n": {"$in": "abc"}}, "list"),
        ({"n": {"$gt": True}}, "number or a string"),
        ({"n": {"$exists": "yes"}}, "true or false"),
        ({"$or": {"n": 1}}, "list of filters"),
        ({"n": object()}, "not JSON"),
        ({"n": float("nan")}, "not JSON"),
        ({"n": Decimal("NaN")}, "not JSON"),
        ({"n": {"$in": 10**5000}}, "one so large"),
        ({"$modified": {"$gte": "last week"}}, "last week"),
        ("n = 1", "mapping"),
        (nested(40), "32 deep"),
    ],
)
def test_a_malformed_filter_is_named(store, where, message):
    with pytest.raises(InvalidInputError, match=message):
        store.search("", where=where)


def test_a_value_is_compared_with_the_items_of_a_list(store_of):
    store = store_of(
        Document(
            "a", id="secret", metadata={"tags": ["x", "secret"], "acl": [{"role": "staff"}], "n": [1, 9]}
        ),
        Document("a", id="open", metadata={"tags": ["x"], "acl": [{"role": "all"}], "n": [4]}),
    )
    for where in (
        {"tags": {"$ne": "secret"}},
        {"tags": {"$nin": ["secret"]}},
        {"acl.role": {"$ne": "staff"}},
    ):
        assert store.ids(where=where) == ["open"]
    assert (
        store.ids(where={"tags": "x"}) == store.ids(where={"n": {"$gt": 3, "$lt": 5}}) == ["secret", "open"]
    )
    assert store.ids(where={"tags": ["x"]}) == ["open"]


@pytest.mark.parametrize("day", ["2031-03-09", date(2031, 3, 9)])
def test_a_bound_that_is_a_date_covers_its_day(store_of, day):
    times = ["2031-03-08T23:59", "2031-03-09", "2031-03-09T14:00", "2031-03-10"]
    store = store_of(*(Document("a", id=time, metadata={"at": time}) for time in times))
    found = [store.ids(where={"at": {name: day}}) for name in ("$lt", "$lte", "$gte", "$gt")]
    assert found == [times[:1], times[:3], times[1:], times[3:]]


def test_dates_decimals_enums_and_numpy_values(store_of):
    np = pytest.importorskip("numpy")
    metadata = {"n": 7, "price": 0.1, "ok": True, "on": "2031-03-09", "at": "2031-03-09T14:00:00+00:00"}
    store = store_of(Document("a", id="a", metadata=metadata | {"local": "2031-03-09T14:00:00"}), "b")
    spellings = {
        "n": [np.int64(7), np.uint8(7), Decimal(7), Decimal("7.00"), {"$in": np.array([6, 7])}],
        "price": [Decimal("0.10"), np.float32(0.1), np.float64(0.1), {"$lt": Decimal("1e999999")}],
        "ok": [np.True_],
        "on": [date(2031, 3, 9), np.datetime64("2031-03-09"), np.str_("2031-03-09")],
        "at": [datetime(2031, 3, 9, 14, tzinfo=UTC)],
        "local": [np.datetime64("2031-03-09T14:00", "ns")],
        "$id": [StrEnum("Name", ["a"]).a],
    }
    for key, values in spellings.items():
        for value in values:
            assert store.ids(where={key: value}) == ["a"], value


@pytest.mark.parametrize(
    "damaged",
    [b'{"k":"a"', b'{"k":"a}', b"[1]", b"", b'{"k":tru}', b'{"k":1}\n{"k":2}', b'{"k":NaN}', b"[" * 9999],
    ids=range(8),
)
def test_damaged_metadata_is_reported(damaged, tmp_path):
    path = tmp_path / "s.db"
    with Store(path) as store:
        store.add_many(Document("word", metadata={"k": n}) for n in range(3))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(
            "UPDATE tfidf_metadata SET json = CAST(? AS TEXT) WHERE json LIKE '%1%'", [damaged]
        )
    with Store(path) as store:
        for options in ({"where": {"k": {"$ne": 1}}}, {"order_by": "k"}, {"boost": "k"}, {"facets": ["k"]}):
            with pytest.raises(CorruptStoreError):
                store.search_page("word", **options)


def test_filters_keep_no_more_than_the_cache_allows(monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "cache_bytes", 20_000)
    with Store(":memory:") as store:
        store.add_many(Document("word", id=str(n)) for n in range(50))

        def churn(rounds):
            for n in rounds:
                store.set_metadata("7", {"k": f"{n:3000}"})
                assert store.facets("k") == {f"{n:3000}": 1}
                assert store.count(where={"$id": {"$in": ["7", *(f"{n}.{i:400}" for i in range(7))]}}) == 1

        churn(range(3))
        tracemalloc.start()
        try:
            churn(range(60))
            gc.collect()  # Empties Python's free lists, which tracemalloc counts.
            assert tracemalloc.get_traced_memory()[0] < 120_000
        finally:
            tracemalloc.stop()


def test_a_new_filter_gives_the_same_hits_as_one_in_use():
    with Store(":memory:") as store:
        store.add_many(
            Document("word " + "pad " * (n % 13), id=str(n), metadata={"n": n % 50}) for n in range(5000)
        )
        everything = store.search("word", limit=5000)
        for n, options in enumerate([{"limit": 1}, {"limit": 2, "offset": 1}, {"limit": 9}] * 3):
            wanted = range(n, n + (1, 30)[n % 2])
            expected = [hit for hit in everything if int(hit.id) % 50 in wanted][options.get("offset", 0) :]
            for _ in range(3):
                hits = store.search("word", where={"n": {"$in": list(wanted)}}, **options)
                assert hits == expected[: options["limit"]]


def test_values_that_hardly_repeat():
    values = [*range(17_000), 5, [5, "a\n"], {"x": 1}, None, 5.0]
    with Store(":memory:") as store:
        store.add_many(Document("", metadata={"n": value}) for value in values)
        assert store.count(where={"n": 5}) == 4
        assert store.facets("n", limit=2) == {5: 4, 0: 1}
        assert [hit.metadata["n"] for hit in store.search(None, order_by="n", offset=4, limit=5)] == [
            4,
            5,
            5,
            5,
            6,
        ]


@pytest.mark.parametrize(
    "values", [[1 + n * 2**-52 for n in range(9)], [f"the same start {n}" for n in range(9)]]
)
def test_values_that_differ_only_in_their_last_byte_are_told_apart(store_of, values):
    store = store_of(*(Document("x", id=str(n), metadata={"k": value}) for n, value in enumerate(values)))
    assert store.ids(where={"k": {"$gt": values[2], "$lte": values[5]}}) == ["3", "4", "5"]
    assert store.ids(where={"k": {"$in": [values[1], values[7]]}}) == ["1", "7"]
