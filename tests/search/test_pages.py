import json
import pickle
from datetime import date

import pytest

from tfidf_store import Document, Hits, InvalidInputError


@pytest.fixture
def store(store_of):
    rows = [
        ("lamp", "desk lamp", {"price": 10, "tags": ["light", "desk"], "on": "2030-12-31T23:00", "stars": 2}),
        ("bulb", "lamp bulb", {"price": 2.5, "tags": ["light"], "on": "2031-01-01", "by": {"name": "Ada"}}),
        ("desk", "oak desk", {"price": 100, "tags": ["desk"], "stars": "many"}),
        ("shade", "lamp shade", {"price": "ask", "stars": 0}),
    ]
    return store_of(*(Document(text, id=id, metadata=metadata) for id, text, metadata in rows))


def ids(hits):
    return [hit.id for hit in hits]


def test_browsing(store):
    assert ids(store.search(None, offset=1, limit=2)) == ["bulb", "desk"]
    hits = store.search(None, where={"tags": "desk"}, order_by=["missing", "-price"])
    assert [(hit.id, hit.score, hit.snippet, hit.highlights) for hit in hits] == [
        ("desk", 0, "oak desk", []),
        ("lamp", 0, "desk lamp", []),
    ]
    assert store.search(None, order_by="price", offset=10**30, limit=10**30) == store.search("") == []


def test_a_page(store):
    facets = ["tags", {"price": {"ranges": [10, 100]}}]
    page = store.search_page("lamp bulbb", facets=facets, order_by="price", limit=1)
    assert (ids(page.hits), page.total, page.suggestion) == (["bulb"], 3, "lamp bulb")
    assert isinstance(page.hits, Hits)
    assert page.facets == {"tags": {"light": 2, "desk": 1}, "price": {"..10": 1, "10..100": 1, "100..": 0}}
    assert json.loads(json.dumps(page.to_dict()))["facets"] == page.facets


def test_a_page_without_matches_or_without_a_query(store):
    page = store.search_page("unicorn", facets="tags")
    assert (page.hits, page.total, page.facets, page.suggestion) == ([], 0, {"tags": {}}, None)
    page = store.search_page(None, facets={"tags": {"limit": 1}}, limit=0)
    assert (page.hits, page.total, page.facets) == ([], 4, {"tags": {"desk": 2}})


def test_a_suggestion_comes_from_documents_that_pass(store):
    assert store.search_page("bulbb", where={"tags": "desk"}).suggestion is None
    assert store.search_page("bulbb", where={"tags": "light"}).suggestion == "bulb"


def test_ranges_of_dates(store):
    assert store.facets("on", ranges=[date(2031, 1, 1)]) == {"..2031-01-01": 1, "2031-01-01..": 1}


def test_facets_keep_true_apart_from_one(store_of):
    store = store_of(*(Document("a", metadata={"k": value}) for value in (True, True, True, 1, 1.0, False)))
    counts = store.facets("k")
    assert repr(counts) == repr(pickle.loads(pickle.dumps(counts))) == "{True: 3, 1: 2, False: 1}"
    assert (counts[True], counts[1], counts.get(False), counts.get(0), 0 in counts) == (3, 2, 1, None, False)
    assert json.dumps(counts) == '{"true": 3, "1": 2, "false": 1}'
    assert store.facets("k", where={"k": {"$ne": 1}}) == {True: 3, False: 1}


def test_equally_common_values_ascend(store_of):
    store = store_of(*(Document("a", metadata={"k": value}) for value in ("b", 10, "a", 9, "z", "z")))
    assert list(store.facets("k")) == ["z", 9, 10, "a", "b"]
    assert store.facets("k", limit=2) == {"z": 2, 9: 1}
    assert store.facets("k", limit=0) == {}


def test_a_boost_multiplies_the_score(store):
    plain = {hit.id: hit.score for hit in store.search("lamp")}
    assert [(hit.id, hit.score) for hit in store.search("lamp", boost="stars")] == [
        ("lamp", pytest.approx(2 * plain["lamp"])),
        ("bulb", pytest.approx(plain["bulb"])),
        ("shade", 0),
    ]


@pytest.mark.parametrize("value", ["many", -1, True, [1], 10**400], ids=range(5))
def test_an_unfit_boost_is_named_only_where_its_document_matches(store, value):
    store.set_metadata("desk", {"stars": value})
    with pytest.raises(InvalidInputError, match=r"'desk'.*'stars'"):
        store.search("desk", boost="stars")
    assert ids(store.search("desk", boost="stars", where={"tags": "light"})) == ["lamp"]
    store.set_metadata("desk", {"stars": 9})
    assert ids(store.search("desk", boost="stars")) == ["desk", "lamp"]


def test_metadata_keys(store):
    expected = {"price": 4, "stars": 3, "tags": 3, "on": 2, "by": 1, "by.name": 1}
    assert list(store.metadata_keys().items()) == list(expected.items())
    store.metadata_keys().clear()
    assert store.metadata_keys() == expected
    store.remove("bulb", "lamp")
    assert store.metadata_keys() == {"price": 2, "stars": 2, "tags": 1}


def test_unknown_keys(store):
    where = {"$or": [{"prize": 1}, {"by.name": "Bo"}], "$id": "x"}
    assert store.unknown_keys(where=where, order_by=["-stars", "-year"]) == ["prize", "year"]
    store.remove("bulb")
    assert store.unknown_keys(where=where) == ["prize", "by.name"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order_by": 3}, "order_by takes"),
        ({"order_by": ["a", None]}, "order_by takes"),
        ({"order_by": "$size"}, r"\$size"),
        ({"order_by": ["a"] * 33}, "at most 32"),
        ({"per_source": 0}, "per_source"),
        ({"boost": 2}, "boost takes a metadata key"),
        ({"facets": 3}, "facets takes"),
        ({"facets": [3]}, "must be a string"),
        ({"facets": {"tags": 5}}, "limit or ranges"),
        ({"facets": {"tags": {"limit": -1}}}, "limit"),
        ({"facets": {"price": {"ranges": []}}}, "edges"),
        ({"facets": {"price": {"ranges": [2, 1]}}}, "ascend"),
        ({"facets": {"price": {"ranges": [1, "a"]}}}, "all numbers or all dates"),
    ],
)
def test_a_bad_option_is_named_even_if_nothing_matches(store, options, message):
    with pytest.raises(InvalidInputError, match=message):
        store.search_page("unicorn", **options)
