import pytest

from tfidf_store import Document


def test_hits_show_place_score_title_and_snippet(cli, pets):
    b, a = pets.search("cats")
    assert cli("search", "cats").lines == [
        f"b:2  {b.score:.3f}",
        "  first line cats and cats like dogs",
        f"a:1  {a.score:.3f}  Hunters",
        "  cats chase mice",
    ]


def test_a_chunk_shows_its_source_line_and_page(cli, store):
    store.add_many([Document("one\ftwo\nzebra", id="r.pdf#4", source="r.pdf", line=30, page=2)])
    assert cli("search", "zebra").lines[0] == "r.pdf:31 page 3  0.577  id r.pdf#4"


def test_json_has_every_field_but_the_text(cli, pets):
    hit = cli("search", "mice", "--json").json[0]
    assert hit == pets.search("mice")[0].to_dict() | {"highlights": [[11, 15]]}
    assert cli("search", "unheard", "--json").json == []


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        (["cats -dogs"], "a"),
        (["cats", "-dogs"], "a"),
        (["-dogs cats"], "a"),
        (["cats", "-like"], "a"),
        (["dogs", "-night"], "b"),
        (["--", "-x"], ""),
        (["--", "cats", "-l"], "ba"),
        (["cats", "-n", "1"], "b"),
        (["cats", "-n1"], "b"),
        (["-ln", "1", "cats"], "b"),
        (["cats", "--limit=1", "--offset", "1"], "a"),
        (["cats", "--order-by", "year"], "ab"),
        (["--order-by", "-year", "cats", "mice"], "ba"),
        (["cats", "dogs", "--all-words"], "b"),
        (["+mice", "+bark", "--literal"], "a7"),
        (["cats", "--min-score", "0.45"], "b"),
        (["mice", "--expand"], "ab"),
        ([""], ""),
    ],
)
def test_queries_and_options(cli, pets, arguments, ids):
    assert cli("search", "-l", *arguments).lines == list(ids)


def test_ranking_and_per_source(cli, pets):
    [hit] = cli("search", "mice", "--ranking", "bm25", "--json").json
    assert hit["score"] == pets.search("mice", ranking="bm25")[0].score
    pets.add("owl one. owl two.", id="owls", chunk=2)
    assert cli("search", "owl", "--per-source", 1, "-l").lines == ["owls#1"]


@pytest.mark.parametrize(
    ("conditions", "ids"),
    [
        (["year=2024"], "b7"),
        (["year == 2024"], "b7"),
        (["year!=2024"], "a"),
        (["year>2019"], "b7"),
        (["year>=2019", "year<2024"], "a"),
        (["year<=2019"], "a"),
        (["zip=007"], "b"),
        (["zip=10"], ""),
        (['zip="10"'], "7"),
        (["tags~y"], "a"),
        (["by.n=Al"], "7"),
        (["$id=7"], "7"),
        (['{"zip": {"$exists": true}}', "$id!=7"], "b"),
    ],
)
def test_filters(cli, pets, conditions, ids):
    assert cli("list", *(f"--where={each}" for each in conditions)).lines == list(ids)


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["--limt", "3"], 2, "--limit"),
        (["--limit"], 2, "requires an argument"),
        (["-n", "-1"], 2, "--limit"),
        (["--where", "year"], 2, "'year' is not a condition"),
        (["--where", "year=>2020"], 2, "'year=>2020' is not a condition"),
        (["--where", "{year"], 2, "not valid JSON"),
        (["--where", '{"a":' * 50_000], 2, "not valid JSON"),
        (["--where", '{"year": {"$near": 1}}'], 1, "$near"),
        (["--ranking", "best"], 1, "unknown ranking 'best'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_mistakes_are_named(cli, pets, arguments, code, cause):
    assert cli("search", "cats", *arguments).fails(code, cause)


def test_no_hits_offers_a_spelling_from_what_passes_the_filter(cli, pets):
    assert cli("search", "nigth") == (0, "", "no hits; did you mean: night\n")
    assert cli("search", "nigth", "--where", "year=2019") == (0, "", "no hits\n")


def test_count(cli, pets):
    assert cli("count").lines == ["3"]
    assert cli("count", "cats", "-dogs").lines == ["1"]
    assert cli("count", "cats", "dogs", "--where", "year=2024", "--json").json == 2


def test_facets(cli, pets):
    assert cli("facets", "year").lines == ["2024\t2", "2019\t1"]
    assert cli("facets", "year", "cats", "-mice", "--json").json == [{"value": 2024, "count": 1}]


def test_complete_and_suggest(cli, pets):
    assert cli("complete", "c").lines == ["cats", "chase"]
    assert cli("complete", "c", "-n", 1, "--json").json == ["cats"]
    assert cli("suggest", "dgos", "bark").lines == ["dogs bark"]
    assert cli("suggest", "dogs").lines == []
    assert cli("suggest", "dogs", "--json").json is None
