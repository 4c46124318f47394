"""A search with a model uses both parts, and everything else binds as before."""

import math

import pytest

from tests.integrations.test_mcp import answer
from tests.meaning.stand_in import concepts
from tfidf_store import InvalidInputError, Store
from tfidf_store.integrations.langchain import TfidfStoreRetriever


def ids(hits):
    return [hit.id for hit in hits]


@pytest.mark.parametrize(
    ("query", "options", "found"),
    [
        ("cardiac operation", {}, ["valve", "bread"]),
        ("cardiac operation", {"meaning": 0}, ["bread"]),
        ("cardiac operation", {"meaning": 0.05}, ["bread", "valve"]),
        ("cardiac operation", {"where": {"year": 2022}}, ["bread"]),
        ("cardiac operation", {"order_by": "-year"}, ["bread", "valve"]),
        ("cardiac operation", {"match": "all"}, []),
        ("cardiac operation", {"min_score": 0.39}, ["valve"]),
        ("cardiac +operation", {}, ["bread"]),
        ("cardiac +nowhere", {}, []),
        ("cardiac -robotic", {}, []),
        ("cardiac -spacecraft", {}, ["valve"]),
        ('"cardiac operation"', {}, []),
        ('"cardiac"', {"literal": True}, ["valve"]),
        ("cardiac AND operation", {}, []),
        ("cardiac OR spacecraft", {}, ["rocket", "valve"]),
        ("title:cardiac", {}, []),
        ("cardiac*", {}, []),
        ("cardiac", {"expand": True}, ["valve"]),
        ("orbit cardiac", {"meaning": 1}, ["valve", "rocket"]),
        ("", {}, []),
        ("?! \ud800", {}, []),
    ],
)
def test_what_matches(store, query, options, found):
    assert ids(store.search(query, **options)) == found
    options.pop("order_by", None)
    assert store.count(query, **options) == sum(store.facets("year", query, **options).values()) == len(found)


@pytest.mark.parametrize(
    "options", [{}, {"ranking": "bm25"}, {"boost": "year"}, {"expand": True}, {"meaning": 1}]
)
def test_explain_gives_the_score_in_two_parts(store, options):
    hits = store.search("cardiac operation", **options)
    assert len(hits) == 2
    for hit in hits:
        why = store.explain("cardiac operation", hit.id, **options)
        parts = (1 - why.meaning) * why.words_score + why.meaning * why.passage_cosine
        shares = sum(term.contribution for term in why.terms) + why.meaning * why.passage_cosine * why.boost
        assert [why.score, parts * why.boost, shares] == pytest.approx([hit.score] * 3)
        assert why.is_match and why.passage == (0, len(hit.text))


def test_the_score_is_the_formulas(store):
    by_words = store.search("cardiac operation", meaning=0)[0].score
    cosine = 1 / math.sqrt(2 * 5)  # The query has heart and surgery; the document surgery, and bread twice.
    assert store.search("cardiac operation")[1].score == pytest.approx(
        0.6 * by_words + 0.4 * cosine, abs=2e-3
    )


def test_a_weight_of_0_runs_no_model_and_a_store_without_one_ignores_the_weight(store, model):
    before = store.search("operation", meaning=0)
    assert model.seen == []
    store.drop_model()
    assert store.search("operation", meaning=0.9) == before


@pytest.mark.parametrize("weight", [-0.1, 2, "high", math.nan, None])
def test_a_weight_outside_0_to_1_is_refused(store, weight):
    for each in (store, store.collection("without-a-model")):
        with pytest.raises(InvalidInputError, match="meaning"):
            each.search("cardiac", meaning=weight)


LONG = "\n\n".join(
    [f"Opening lines. {'filler ' * 140}", f"A storm came. {'wind ' * 140}", f"Quartz {'dust ' * 140}"]
)


def test_a_long_document_is_found_and_shown_by_its_nearest_passage(store):
    store.add(LONG, id="long")
    [hit] = store.search("tempest")
    assert (hit.snippet.lstrip("… ").startswith("A storm came."), hit.line, hit.highlights) == (True, 3, [])
    assert LONG[slice(*store.explain("tempest", "long").passage)].startswith("A storm came.")


def test_the_snippet_follows_words_that_point_elsewhere(store):
    store.add(LONG, id="long")
    assert "<mark>Quartz</mark>" in store.search("tempest quartz")[0].snippet_html()


def test_per_source_binds(store):
    store.add("storm one\n\nstorm two\n\nstorm three", id="log", chunk=2)
    assert (store.count("tempest"), ids(store.search("tempest", per_source=1))) == (3, ["log#1"])


def test_similar_is_a_plain_cosine_unless_given_a_weight(store):
    store.add("cardiac", id="short")
    assert store.similar("short") == store.similar(text="spacecraft") == []
    [hit] = store.similar("short", meaning=1)
    assert (hit.id, hit.score) == ("valve", pytest.approx(math.sqrt(0.5), abs=1e-3))
    assert ids(store.similar(text="spacecraft", meaning=0.5)) == ["rocket"]
    assert store.similar(text="spacecraft", meaning=0.5, where={"year": 2020}) == []


def test_a_model_that_finds_all_texts_alike_is_measured_from_that_level():
    def crowded(texts):
        """Unrelated texts have a cosine of about 0.75, as under e5."""
        rows = [
            [*row[:-1], *(float(len(text) % 59 == n) for n in range(59))]
            for text in texts
            for row in concepts([text])
        ]
        return [[*row, math.sqrt(3 * sum(x * x for x in row))] for row in rows]

    with Store(":memory:") as store:
        store.add_many(["heart", "The rocket", "Some bread here"])
        store.embed(crowded)
        assert [hit.text for hit in store.search("cardiac")] == ["heart"]


def test_blank_documents_and_empty_stores_match_nothing(model):
    with Store(":memory:") as store:
        assert (store.embed(model), store.search("cardiac")) == (0, [])
        store.add(" ")
        assert (store.stats().pending_vectors, store.search("anything")) == (0, [])


def test_langchain_and_mcp_use_the_model_and_take_its_weight(store):
    assert ids(TfidfStoreRetriever(store=store).invoke("cardiac")) == ["valve"]
    assert TfidfStoreRetriever(store=store, meaning=0).invoke("cardiac") == []
    assert answer(store, "describe")["model"] == "Recorded()"
    assert [answer(store, "search", query="cardiac", **more)["total"] for more in ({}, {"meaning": 0})] == [
        1,
        0,
    ]
    assert [hit["id"] for hit in answer(store, "similar", text="cardiac", meaning=1)["hits"]] == ["valve"]
