import asyncio
import sys

from mcp import Client, StdioServerParameters

from tfidf_store.integrations.mcp import MAX_TEXT_CHARACTERS, create_server


def call(store, tool, **arguments):
    async def ask():
        async with Client(create_server(store)) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(ask())


def ids(result):
    return [hit["id"] for hit in result.structured_content["hits"]]


def test_the_command_serves_three_read_only_tools_on_stdio(store, tmp_path):
    arguments = ["-m", "tfidf_store", "mcp", "--db", str(tmp_path / "notes.db")]

    async def ask():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            store.add("added while serving", id="new")
            return await client.list_tools(), await client.call_tool("search", {"query": "serving"})

    listed, result = asyncio.run(ask())
    assert [tool.name for tool in listed.tools] == ["search", "get", "similar"]
    assert all(tool.annotations.read_only_hint for tool in listed.tools)
    assert ids(result) == ["new"]


def test_search(store):
    [hit] = call(store, "search", query="refund -policy", where={"tenant": "a"}).structured_content["hits"]
    assert (hit["id"], hit["snippet"], hit["first_match"]) == ("a2", "the refund window is short", 4)
    assert hit["metadata"] == {"tenant": "a", "year": 2024}
    assert call(store, "search", query="windwo").structured_content == {"hits": [], "did_you_mean": "window"}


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
        ("similar", {}, "either an id or a text"),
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
