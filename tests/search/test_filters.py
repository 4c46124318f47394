import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_store import Document, InvalidInputError, Store

VALUES = [
    0,
    1,
    1.0,
    2.5,
    2**70,
    True,
    False,
    None,
    "1",
    "a",
    "é\0",
    [],
    [1],
    [True, "a"],
    {"x": 1},
    {"x": True},
]
COMPARISONS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
ABSENT = object()


def kind(value):
    return "number" if type(value) in (int, float) else type(value)


def same(a, b):
    if kind(a) != kind(b):
        return False
    if isinstance(a, list):
        return len(a) == len(b) and all(map(same, a, b))
    return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a) if isinstance(a, dict) else a == b


def passes(where, metadata):
    [(key, condition)] = where.items()
    if key in ("$and", "$or"):
        return (all if key == "$and" else any)(passes(part, metadata) for part in condition)
    if key == "$not":
        return not passes(condition, metadata)
    value = metadata
    for step in key.split("."):
        value = value.get(step, ABSENT) if isinstance(value, dict) else ABSENT
    [(name, operand)] = condition.items()
    if name in COMPARISONS:
        return kind(value) == kind(operand) and COMPARISONS[name](value, operand)
    if name == "$exists":
        return (value is not ABSENT) == operand
    if name == "$contains":
        return isinstance(value, list) and any(same(item, operand) for item in value)
    listed = operand if name in ("$in", "$nin") else [operand]
    return any(same(value, item) for item in listed) == (name in ("$eq", "$in"))


values = st.sampled_from(VALUES)
conditions = st.one_of(
    st.dictionaries(st.sampled_from(["$eq", "$ne", "$contains"]), values, min_size=1, max_size=1),
    st.dictionaries(st.sampled_from(["$in", "$nin"]), st.lists(values, max_size=3), min_size=1, max_size=1),
    st.dictionaries(
        st.sampled_from(list(COMPARISONS)), st.sampled_from([1, 2.5, "a"]), min_size=1, max_size=1
    ),
    st.fixed_dictionaries({"$exists": st.booleans()}),
)
filters = st.recursive(
    st.dictionaries(st.sampled_from(["k", "k.x", 'é"']), conditions, min_size=1, max_size=1),
    lambda inner: st.one_of(
        st.fixed_dictionaries({"$not": inner}),
        st.dictionaries(
            st.sampled_from(["$and", "$or"]), st.lists(inner, max_size=3), min_size=1, max_size=1
        ),
    ),
    max_leaves=5,
)


def test_filters_equal_a_plain_evaluation():
    described = [{}] + [{"k": value, 'é"': other} for value, other in zip(VALUES, VALUES[::-1], strict=True)]
    with Store(":memory:") as store:
        store.add_many(Document("word", id=str(n), metadata=each) for n, each in enumerate(described))

        @given(filters)
        def compare(where):
            expected = [str(n) for n, metadata in enumerate(described) if passes(where, metadata)]
            assert [hit.id for hit in store.search("word", where=where, limit=99)] == expected
            assert [document.id for document in store.documents(where)] == expected
            assert store.count(where=where) == len(expected)

        compare()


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


def test_remove_intersects_ids_and_filter(store):
    assert store.remove("a1", "b", "unknown", where={"tenant": "a"}) == 1
    assert store.remove(where={"n": {"$gte": 50}}) == 50
    assert (store.remove(), store.remove(*[]), store.remove("sea"), len(store)) == (0, 0, 1, 50)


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
        ("n = 1", "mapping"),
        (nested(40), "32 deep"),
    ],
)
def test_a_malformed_filter_is_named(store, where, message):
    with pytest.raises(InvalidInputError, match=message):
        store.search("", where=where)
