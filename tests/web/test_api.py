"""The API's figures are checked against the textbook's formulas, worked out here."""

import json
import math
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from tests.web.conftest import LONG, SMALL
from tfidf_store import Explanation, Stats, Store
from tfidf_store.web.endpoints import documents, overview

MANUAL = (Path(__file__).parents[2] / "docs" / "web.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"(?m)^### `(\w+)(\?.*)?`$", MANUAL))


def vector(text):
    words = text.split()
    dfs = Counter(word for each in SMALL.values() for word in set(each.split()))
    return {word: words.count(word) / len(words) * math.log(len(SMALL) / dfs[word]) for word in words}


def cosine(first, second):
    a, b = vector(first), vector(second)
    return sum(a[word] * b.get(word, 0) for word in a) / math.hypot(*a.values()) / math.hypot(*b.values())


def marked(parts):
    return [text for text, is_match in parts if is_match]


def test_search(ask):
    found = ask("search", q="rocket orbit", ranking="classic")
    expected = {id: cosine("rocket orbit", SMALL[id]) for id in ("launch", "moon", "salad")}
    assert {hit["id"]: hit["score"] for hit in found["hits"]} == approx(expected)
    assert marked(found["hits"][0]["snippet_parts"]) == ["rocket", "rocket", "orbit"]
    assert (found["total"], found["suggestion"]) == (3, None)


def test_search_options(ask):
    assert ask("search", q="rocket orbit", match="all")["total"] == 1
    assert (
        ask("search", q="rock", prefix=True)["total"] == ask("search", q="rockit", typos=True)["total"] == 2
    )
    assert ask("search", q="rockit") == {
        "total": 0,
        "unfiltered_total": 0,
        "hits": [],
        "facets": {},
        "suggestion": "rocket",
    }


def test_a_word_beyond_the_filter_is_respelt_only_by_the_python_api(ask, store):
    found = ask("search", collection="packages", q="player", where='{"section": "s00"}')
    assert (found["total"], found["unfiltered_total"], found["suggestion"]) == (0, 88, None)
    # There a filter may stand for permissions, so the answer is that of a store without the other documents.
    packages, where = store.collection("packages"), {"section": "s00"}
    with Store(":memory:") as permitted:
        permitted.add_many(packages.documents(where))
        for query in ("player", "playr", "tool3", "lasr"):
            assert packages.suggest(query, where=where) == permitted.suggest(query)
            assert packages.search_page(query, where=where).suggestion == permitted.suggest(query)


def test_every_value_of_a_key_can_be_listed(ask):
    assert ask("values", collection="packages", key="section", q="player", offset=9) == {
        "total": 11,
        "values": [{"value": "s10", "count": 4}, {"value": "s11", "count": 3}],
    }
    assert ask("values", collection="packages", key="section", containing="S1")["total"] == 2


def test_browsing_with_a_filter_and_facets(ask):
    found = ask("search", collection="shop", where='{"kind": "pan"}', facet=["kind", "tags"], offset=11)
    assert [(hit["id"], hit["score"]) for hit in found["hits"]] == [("item22", None), ("item24", None)]
    assert found["facets"]["kind"] == [{"value": "pan", "count": 13}]
    assert found["facets"]["tags"][:2] == [{"value": "home", "count": 13}, {"value": "t0", "count": 5}]


def test_a_serial_number_is_no_facet(ask):
    assert ask("keys", collection="shop") == {
        "keys": {"kind": 25, "serial": 25, "tags": 25},
        "facets": ["kind", "tags"],
    }


def test_a_long_document_opens_at_its_best_passage(ask):
    opened = ask("document", collection="odd", id="long", q="thimble")
    assert (opened["part"], opened["parts"], marked(opened["text_parts"])) == (3, 5, ["thimble"])
    cut = ask("document", collection="odd", id="long", q="thimble", start=LONG.index("mble"))
    assert cut["text_parts"][0] == ["mble", True]


@pytest.mark.parametrize("filler", ["straw ", "a line of straw\n", "稻草和干草。"])
def test_the_parts_are_cut_between_words_and_hold_every_match_once(filler):
    text = (filler * 997 + " pin ") * 12
    with Store(":memory:") as store:
        store.add(text, id="long")
        parts = [documents.document(store, id="long", q="pin", start=0)]
        while parts[-1]["end"] < len(text):
            parts.append(documents.document(store, id="long", q="pin", start=parts[-1]["end"]))
    assert "".join(each for part in parts for each, _ in part["text_parts"]) == text
    assert {text[part["start"] - 1] for part in parts[1:]} == {filler[-1]}
    assert [part["previous_start"] for part in parts] == [None, *(part["start"] for part in parts[:-1])]
    starts = [start for part in parts for start in part["matches"]["starts"]]
    assert starts == [found.start() for found in re.finditer("pin", text)]


def test_a_document_that_does_not_match_has_no_score(ask):
    shown = ask("document", id="bread", q="rocket")
    assert (shown["score"], shown["text_parts"]) == (None, [[SMALL["bread"], False]])


def test_keywords_and_nearest_documents(ask):
    keywords = ask("keywords", id="salad", ranking="classic")["keywords"]
    assert {each["word"]: each["weight"] for each in keywords} == approx(vector(SMALL["salad"]))
    assert [each["word"] for each in ask("keywords", id="salad", limit=2)["keywords"]] == ["lemon", "salad"]
    hits = ask("similar", id="bread", ranking="classic", limit=1)["hits"]
    assert hits == [{"id": "salad", "title": None, "score": approx(cosine(SMALL["bread"], SMALL["salad"]))}]


@pytest.mark.parametrize("ranking", ["pivoted", "classic", "bm25"])
@pytest.mark.parametrize(
    "query", [{"q": "orbit rocket"}, {"q": "orbit ro", "prefix": True}, {"q": "rockit", "typos": True}]
)
def test_the_shares_add_up_to_the_score_that_a_search_gave(ask, ranking, query):
    hit = ask("search", ranking=ranking, **query)["hits"][0]
    shares = [
        term["contribution"] for term in ask("explain", id=hit["id"], ranking=ranking, **query)["terms"]
    ]
    assert sum(shares) == approx(hit["score"])
    assert shares == sorted(shares, reverse=True)


def test_similarity(ask):
    compared = ask("similarity", id="launch", other="moon", ranking="classic", limit=1)
    assert compared["cosine"] == approx(cosine(SMALL["launch"], SMALL["moon"]))
    assert (compared["first"]["id"], compared["id"]) == ("launch", "moon")
    assert (len(compared["terms"]), compared["term_count"]) == (1, 3)


def test_term(ask):
    term = ask("term", word="Rocket", ranking="classic")
    assert (term["df"], term["idf"]) == (2, approx(math.log(2)))
    assert {each["id"]: each["weight"] for each in term["weights"]} == approx(
        {id: vector(SMALL[id])["rocket"] for id in ("launch", "salad")}
    )
    assert dict(term["curve"]) == approx({df: math.log(4 / df) for df in (1, 2, 3, 4)})
    assert ask("term", word="rocket", collection="empty")["curve"] == []


def test_the_store(ask):
    assert ask("collections")["collections"][:3] == ["empty", "odd", "packages"]
    assert (ask("stats")["documents"], ask("stats", collection="shop")["language"]) == (4, "english")
    assert ask("duplicates", collection="odd")["pairs"] == [{"id": "twin1", "other": "twin2", "score": 1}]
    assert {point["id"] for point in ask("map")["points"]} == set(SMALL)
    assert ask("map", collection="empty")["points"] == []


def test_duplicates_come_in_groups_from_the_whole_store(ask):
    found = ask("duplicates", collection="packages", threshold=1, limit=2, offset=1)
    assert (found["compared"], found["group_count"]) == (102, 12)
    assert [group["size"] for group in found["groups"]] == [13, 12]
    second = {"id": "p1-1", "title": "Package 1", "opening": "video player tool1", "score": approx(1)}
    assert found["groups"][0]["documents"][1] == second


def test_a_store_past_the_limits_is_compared_and_mapped_in_part(store, monkeypatch):
    packages = store.collection("packages")
    monkeypatch.setattr(overview, "MAX_COMPARED_DOCUMENTS", 12)
    monkeypatch.setattr(overview, "MAX_MAPPED_DOCUMENTS", 20)
    assert overview.duplicates(packages)["compared"] == 102
    monkeypatch.setattr(overview, "MAX_TOKENS_COMPARED_WHOLE", 100)
    found = overview.duplicates(packages, threshold=1)
    assert (found["compared"], [group["size"] for group in found["groups"]]) == (12, [5, 4, 3])
    assert len(overview.map(packages)["points"]) == 20


def test_the_writes_of_another_process_are_seen(ask, client, store):
    fresh = store.collection("yours")
    assert ask("search", collection="yours", q="comet")["total"] == 0
    fresh.add("a comet", id="new")
    assert ask("search", collection="yours", q="comet")["total"] == 1
    fresh.remove("new")
    assert client.get("api/document?collection=yours&id=new").status_code == 404
    store.drop_collection("yours")
    assert client.get("api/stats?collection=yours").status_code == 404
    assert "yours" not in store.collections()


@pytest.mark.parametrize(
    ("request_", "status", "message"),
    [
        ("nothing", 404, "unknown endpoint"),
        ("search?collection=nothing", 404, "no collection is called 'nothing'"),
        ("search?query=a", 400, "unknown parameter 'query'"),
        ("search?q=a&q=b", 400, "q is given 2 times"),
        ("search?limit=ten", 400, "limit must be a whole number"),
        ("search?limit=101", 400, "limit must be from 0 to 100"),
        ("search?offset=-1", 400, "offset must be at least 0"),
        ("search?prefix=yes", 400, "prefix must be true or false"),
        ("search?q=a&ranking=best", 400, "unknown ranking"),
        ("search?where=kind", 400, "where must be a JSON object"),
        ('search?where={"a":{"$near":1}}', 400, "$near"),
        pytest.param("search?where=" + "[" * 5000, 400, "where must be a JSON object", id="deep"),
        pytest.param("search?q=" + "a" * 1001, 400, "over 1,000 characters", id="long"),
        ("document", 400, "id is missing"),
        ("document?id=nothing&q=rocket", 404, "no document has the id"),
        ("document?id=moon&start=999", 400, "past the end"),
        ("similar?id=moon&ranking=bm25", 400, "BM25 has no vectors"),
        ("duplicates?threshold=0.1", 400, "threshold must be from 0.5 to 1"),
    ],
)
def test_a_bad_request_is_told_why(client, request_, status, message):
    response = client.get(f"api/{request_}")
    assert response.status_code == status
    assert message in response.json()["error"]


def choices_offered(client, wrong):
    return client.get(f"api/{wrong}").json()["error"].partition("choose among ")[2].split(", ")


@settings(max_examples=200)
@given(data=st.data())
def test_no_value_makes_the_server_fail(client, data):
    endpoint = data.draw(st.sampled_from(sorted(EXAMPLES)))
    odd = st.sampled_from(
        ["", "\0", "9" * 30, "1e999", "NaN", "null", "$id", '{"\\ud800": NaN}', '{"$id": {}}', "*"]
    )
    name = data.draw(st.sampled_from(choices_offered(client, f"{endpoint}?wrong")))
    url = client.base_url.join(f"api/{endpoint}{EXAMPLES[endpoint]}")
    response = client.get(url.copy_set_param(name, data.draw(odd | st.text(max_size=8))))
    assert response.status_code in (200, 400, 404), response.text
    json.loads(response.text, parse_constant=pytest.fail)


def test_every_endpoint_parameter_and_field_is_documented(client):
    assert sorted(EXAMPLES) == choices_offered(client, "wrong")
    for endpoint, example in EXAMPLES.items():
        section = re.search(rf"(?ms)^### `{endpoint}\b.*?(?=^#)", MANUAL)[0]
        response = client.get(f"api/{endpoint}{example}")
        assert response.status_code == 200
        shared = {"explain": Explanation, "similarity": Explanation, "stats": Stats}.get(endpoint)
        own = response.json().keys() - (shared.__annotations__ if shared else ())
        assert [field for field in own if f"`{field}`" not in section] == [], endpoint
        assert [
            name for name in choices_offered(client, f"{endpoint}?wrong") if f"`{name}`" not in MANUAL
        ] == []
