import asyncio
import sys

import pytest
from mcp import Client, StdioServerParameters

from tfidf_store import Analyzer, Document
from tfidf_store.integrations.mcp import create_server
from tfidf_store.integrations.mcp_answers import MAX_ANSWER_CHARACTERS, MAX_TEXT_CHARACTERS


def call(store, tool, served=(), **arguments):
    async def ask():
        async with Client(create_server(store, collections=served)) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(ask())


def answer(store, tool, **arguments):
    result = call(store, tool, **arguments)
    assert not result.is_error, result.content
    assert len(result.content[0].text) <= MAX_ANSWER_CHARACTERS
    return result.structured_content


def ids(result):
    return [hit["id"] for hit in result.structured_content["hits"]]


def test_the_command_serves_four_read_only_tools_on_stdio(store, tmp_path):
    arguments = ["-m", "tfidf_store", "mcp", "--db", str(tmp_path / "notes.db")]

    async def ask():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            store.add("added while serving", id="new")
            return await client.list_tools(), await client.call_tool("search", {"query": "serving"})

    listed, result = asyncio.run(ask())
    assert [tool.name for tool in listed.tools] == ["describe", "search", "get", "similar"]
    assert all(tool.annotations.read_only_hint for tool in listed.tools)
    assert ids(result) == ["new"]


def test_search(store):
    [hit] = answer(store, "search", query="refund -policy", where={"tenant": "a"}, literal=False)["hits"]
    assert (hit["id"], hit["snippet"], hit["first_match"]) == ("a2", "the refund window is short", 4)
    assert hit["metadata"] == {"tenant": "a", "year": 2024}


def test_a_query_is_plain_words_unless_asked(store):
    store.add("run psql -c with a command", id="flag")
    store.add("psql is a client", id="plain")
    assert ids(call(store, "search", query="psql -c")) == ["flag", "plain"]


def test_an_unknown_word_is_respelled_even_beside_hits(store):
    found = answer(store, "search", query="policy windwo")
    assert (found["total"], found["did_you_mean"]) == (1, "policy window")
    assert "did_you_mean" not in answer(store, "search", query="policy window")


def test_the_total_and_facets_cover_all_matches(store):
    found = answer(store, "search", query="refund", limit=1, facets=["year"])
    assert (found["total"], len(found["hits"]), found["next_offset"]) == (3, 1, 1)
    assert found["facets"] == {"year": [{"value": 2024, "count": 2}, {"value": 2020, "count": 1}]}
    assert "next_offset" not in answer(store, "search", query="refund", limit=1, offset=2)


@pytest.mark.parametrize(
    ("query", "option"),
    [
        ("refund short", {"match": "all"}),
        ("windwo", {"typos": True}),
        ("wind", {"prefix": True}),
        ("rules", {"synonyms": {"rules": ["policy"]}}),
        ("policy", {"expand": True}),
        ("refund", {"per_source": 1}),
        ("refund", {"order_by": ["year", "-tenant"]}),
        ("refund", {"order_by": "year"}),
        ("refund", {"boost": "year"}),
        ("refund", {"ranking": "bm25"}),
        ("refund", {"min_score": 0.7}),
    ],
    ids=str,
)
def test_each_option_does_what_it_does_in_the_api(store, query, option):
    store.add("refund refund", id="cut", chunk=1)
    found = [(hit["id"], hit["score"]) for hit in answer(store, "search", query=query, **option)["hits"]]
    assert found == [(hit.id, hit.score) for hit in store.search(query, **option)]
    assert found != [(hit.id, hit.score) for hit in store.search(query)]


def test_similar_takes_the_source_of_chunks(store):
    store.add("zebra stripes and yak wool", id="zoo", chunk=2)
    store.add("zebra yak", id="near", metadata={"kind": "animal"})
    store.add("zebra crossing in town", id="far")
    assert ids(call(store, "similar", id="zoo"))[0] == "near"
    assert ids(call(store, "similar", id="zoo", where={"kind": {"$ne": "animal"}}, limit=1)) == ["far"]


def test_without_a_query_it_lists(store):
    assert ids(call(store, "search", order_by=["-year", "-tenant"])) == ["b1", "a2", "a1"]


def test_a_key_that_no_document_has_is_named(store):
    found = answer(store, "search", query="refund", where={"tenat": "a"}, order_by=["-yaer", "year"])
    assert found == {"total": 0, "hits": [], "keys_that_no_document_has": ["tenat", "yaer"]}
    assert answer(store, "similar", id="b1", where={"tenat": "a"})["keys_that_no_document_has"] == ["tenat"]


def test_describe(store):
    store.reindex(Analyzer(language="english", fields={"tenant": 1}))
    found = answer(store, "describe")
    assert (found["documents"], found["language"]) == (3, "english")
    assert found["searchable_fields"] == ["title", "text", "tenant"]
    values = [{"value": "a", "count": 2}, {"value": "b", "count": 1}]
    assert found["metadata_keys"][0] == {"key": "tenant", "documents": 3, "commonest": values}
    assert found["first_documents"][0] == {"id": "a1", "title": "Refunds"}


def test_from_a_hit_to_its_neighbours_and_its_source(store):
    store.add("one two three four five six seven", id="count", chunk=2, overlap=1)
    [hit] = answer(store, "search", query="three four", match="all")["hits"]
    assert answer(store, "get", id=hit["id"])["text"] == "three four "
    assert answer(store, "get", id=hit["id"], around=1)["text"] == "two three four five "
    assert answer(store, "get", id=hit["source"])["text"] == "one two three four five six seven"


def test_the_source_of_records_leads_to_them(store):
    store.add_many(Document("row", id=id, source="rows.csv") for id in "xy")
    assert "$source" in call(store, "get", id="rows.csv").content[0].text
    assert ids(call(store, "search", where={"$source": "rows.csv"})) == ["x", "y"]


def test_only_the_collections_that_are_named_are_served(store):
    for name in ("public", "private"):
        store.collection(name).add(f"{name} refund", id=name)
    served = ["public", "absent"]
    assert answer(store, "describe")["collections"] == []
    assert answer(store, "describe", served=served)["collections"] == ["public"]
    assert ids(call(store, "search", served, query="refund", collection="public")) == ["public"]
    assert ids(call(store.collection("private"), "search", query="refund")) == ["private"]
    for tool, arguments in {"describe": {}, "search": {}, "get": {"id": "private"}, "similar": {}}.items():
        for name in ("private", "absent"):
            assert "is served" in call(store, tool, served, collection=name, **arguments).content[0].text
    assert store.collections() == ["private", "public"]


def test_hits_that_do_not_fit_come_on_the_next_page(store):
    keys = [f"key{n}" for n in range(10)]
    store.add_many(
        Document("bulky " * 99, id=f"{n:0900}", title="t" * 5000, metadata=dict.fromkeys(keys, f"{n:090}"))
        for n in range(30)
    )
    seen, offset = [], 0
    while offset is not None:
        found = answer(store, "search", query="bulky", limit=50, offset=offset, facets=keys)
        seen += [int(hit["id"]) for hit in found["hits"]]
        offset = found.get("next_offset")
    assert seen == list(range(30))
    assert 1 < len(answer(store, "similar", text="bulky", limit=50)["hits"]) < 30


def test_no_content_makes_an_answer_large(store):
    metadata = {f"{n}{'k' * 50}": [["v" * 200]] for n in range(1000)} | {"$own": 1, "": 2}
    store.add("\x01" * 30_000, id="odd", metadata=metadata)
    assert answer(store, "describe")["documents"] == 4
    found = answer(store, "get", id="odd")
    assert found["next_start"] == len(found["text"]) > 0
    assert len(call(store, "get", id="x" * 100_000).content[0].text) < 2000


def test_similar(store):
    assert ids(call(store, "similar", id="b1", limit=1)) == ["a1"]
    assert ids(call(store, "similar", text="a short window")) == ["a2"]


def test_ids_and_queries_that_look_like_json_stay_text(store):
    store.add("null [1]", id="null")
    assert ids(call(store, "search", query="null")) == ["null"]
    assert ids(call(store, "similar", text="[1]")) == ["null"]
    assert call(store, "get", id="null").structured_content["text"] == "null [1]"


def test_a_huge_document_gives_small_answers_and_can_be_read_in_parts(store):
    text = "huge " * 6000 + "end"
    store.add(text, id="big", title="t" * 50_000, metadata={"blob": "m" * 50_000, "year": 1})
    found = call(store, "search", query="huge")
    assert len(found.content[0].text) < 3000
    assert found.structured_content["hits"][0]["metadata"] == {"year": 1, "$omitted": 1}
    first = call(store, "get", id="big").structured_content
    second = call(store, "get", id="big", start=first["next_start"]).structured_content
    assert len(first["text"]) == MAX_TEXT_CHARACTERS
    assert (first["text"] + second["text"], second["next_start"]) == (text, None)


def test_mistakes_reach_the_model(store):
    for tool, arguments, cause in [
        ("get", {"id": "nobody"}, "no document has the id 'nobody'"),
        ("search", {"query": "a", "where": {"year": {"$near": 1}}}, "$near"),
        ("search", {"query": "a", "limit": 1000}, "50"),
        ("similar", {}, "either an id or"),
    ]:
        result = call(store, tool, **arguments)
        assert result.is_error and cause in result.content[0].text


def test_an_unknown_argument_is_an_error(store):
    for tool, arguments in {
        "search": {"query": "refund"},
        "similar": {"id": "b1"},
        "get": {"id": "b1"},
    }.items():
        result = call(store, tool, **arguments, filter={"tenant": "a"})
        assert result.is_error
        assert "no argument 'filter'" in result.content[0].text


def test_a_hit_has_its_heading_and_more_passages_if_asked(store):
    text = "Starter\nFeed the rye.\n" + "Nothing here. " * 60 + "\nOven\nBake the rye."
    oven = text.index("Oven")
    store.add_many([Document(text, id="d", headings=[(0, 7, 1, "Starter"), (oven, oven + 4, 1, "Oven")])])
    [hit] = answer(store, "search", query="bake rye")["hits"]
    assert (hit["heading"], hit["first_match"], "more_passages" in hit) == ("Oven", oven + 5, False)
    [hit] = answer(store, "search", query="bake rye", passages=3)["hits"]
    assert [(each["heading"], each["line"]) for each in hit["more_passages"]] == [("Starter", 2)]
