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


def test_a_chunk_shows_its_source_and_page(cli, store):
    store.add_many([Document("one\ftwo\nzebra", id="r.pdf#4", source="r.pdf", line=30, page=2)])
    assert cli("search", "zebra").lines[0] == "r.pdf page 3  0.577  id r.pdf#4"


def test_json_has_every_field_but_the_text(cli, pets):
    hit = cli("search", "mice", "--json").json[0]
    assert hit == pets.search("mice")[0].to_dict() | {
        "highlights": [[11, 15]],
        "snippet_highlights": [[11, 15]],
        "path": None,
        "file_change": None,
    }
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
        ([], "ab7"),
        (["--order-by", "-year", "--order-by", "-zip"], "7ba"),
        (["mi", "--prefix"], "a"),
        (["nigth", "--typos"], "7"),
        (["rats", "--synonym", "rats=voles,mice"], "a"),
        (["cats", "-007", "-nl"], "ba"),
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
        (["-i"], 2, "No such option: -i; case is always ignored"),
        (["-w"], 2, "No such option: -w"),
        (["--since", "lately"], 2, "'lately' is neither an age"),
        (["--synonym", "cats"], 2, "--synonym"),
        (["--facet", "year", "-l"], 2, "--facet"),
        (["--limit"], 2, "requires an argument"),
        (["-n", "-1"], 2, "--limit"),
        (["--where", "year"], 2, "'year' is not a condition"),
        (["--where", "year=>2020"], 2, "'year=>2020' is not a condition"),
        (["--where", "day>=13/02/2024"], 2, "13/02/2024 would compare as text"),
        (["--where", "day<2024-2-5 10:00"], 2, "write a date like 2024-01-31"),
        (["--where", "amount>1,000"], 2, "a number like 1000.5"),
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


@pytest.mark.parametrize("option", ["--where=yaer=1", "--order-by=-yaer", "--boost=yaer", "--facet=yaer"])
def test_a_key_that_no_document_has_is_named(cli, pets, option):
    assert "no document has the key 'yaer'" in cli("search", "cats", option).err
    assert "no document has" not in cli("search", "cats", option.replace("yaer", "year")).err


def test_boost(cli, store):
    store.add_many([Document("owl", id="a"), Document("owl hoot hoot", id="b", metadata={"stars": 5})])
    assert cli("search", "owl", "-l").lines == ["a", "b"]
    assert cli("search", "owl", "-l", "--boost", "stars").lines == ["b", "a"]


def test_a_page_has_its_total_and_facets(cli, pets):
    assert cli("search", "cats", "-n", 1, "--total", "-l") == (0, "b\n", "2 hits in all\n")
    page = cli("search", "cats", "-n", 1, "--facet", "tags", "--facet", "year=2020", "--json").json
    assert ([hit["id"] for hit in page["hits"]], page["total"]) == (["b"], 2)
    assert page["facets"] == {
        "tags": [{"value": "x", "count": 1}, {"value": "y", "count": 1}],
        "year": [{"value": "..2020", "count": 1}, {"value": "2020..", "count": 1}],
    }


def test_count(cli, pets):
    assert cli("count").lines == ["3"]
    assert cli("count", "cats", "-dogs").lines == ["1"]
    assert cli("count", "cats", "dogs", "--where", "year=2024", "--json").json == 2


def test_facets(cli, pets):
    assert cli("facets", "year").lines == ["2024\t2", "2019\t1"]
    assert cli("facets", "year", "-n", 1).lines == ["2024\t2"]
    assert cli("facets", "year", "--ranges", "2019,2020").lines == ["..2019\t0", "2019..2020\t1", "2020..\t2"]
    assert cli("facets", "-n", 2).lines == ["year\t3", "zip\t2"]
    assert cli("facets", "year", "cats", "-mice", "--json").json == [{"value": 2024, "count": 1}]


def test_complete_and_suggest(cli, pets):
    assert cli("complete", "c").lines == ["cats", "chase"]
    assert cli("complete", "c", "-n", 1, "--json").json == ["cats"]
    assert cli("suggest", "dgos", "bark").lines == ["dogs bark"]
    assert cli("suggest", "dogs").lines == []
    assert cli("suggest", "dogs", "--json").json is None


def test_an_imports_records_do_not_crowd_out_other_files(cli, write):
    cli("import", write("parts.csv", "id,text\n" + "".join(f"p{n},valve\n" for n in range(9))))
    cli("add", write("a.txt", "a valve and more"), write("b.txt", "one valve among many more words"))
    assert cli("search", "valve", "--files", "-n", "3").lines == ["parts.csv", "a.txt", "b.txt"]
    assert cli("search", "valve", "--files", "-n", "1", "--offset", "1").lines == ["a.txt"]
