import math
import re

import pytest

from tfidf_store import BM25


def read_explanation(lines):
    """Return the table's rows and the steps below it, as a reader sees them."""
    _, table, steps = "\n".join(lines).split("\n\n")
    headings, *rows = map(str.split, table.splitlines())
    terms = [dict(zip(headings[1:], map(float, row[1:9]), strict=True)) for row in rows]
    return terms, dict(re.split(r"  +", step, maxsplit=1) for step in steps.splitlines())


def by_hand(formula, **values):
    return eval(formula.split(",")[0].replace("×", "*"), {"ln": math.log}, values)


@pytest.mark.parametrize(
    "ranking", ["pivoted", "tfidf", "classic", "sklearn", "binary-plain", "count-none", "bm25", BM25(2, 0.3)]
)
def test_the_sum_can_be_redone_from_what_explain_prints(cli, pets, ranking):
    pets.reindex(ranking=ranking)
    terms, steps = read_explanation(cli("explain", "cats", "like", "b").lines)
    assert (steps["N"], steps["length"][:8]) == ("3 documents", "7 tokens")
    close = lambda value: pytest.approx(value, rel=2e-3)  # noqa: E731
    for term in terms:
        assert by_hand(steps["tf"], length=7, mean=5, **term) == close(term["tf"])
        assert by_hand(steps["idf"], N=3, **term) == close(term["idf"])
        assert by_hand(steps["document"], **term) == close(term["document"])
        assert term["document"] * term["query"] == close(term["product"])
    score = pets.search("cats like")[0].score
    assert by_hand(steps["score"].split("=")[0]) == close(score)
    assert sum(term["share"] for term in terms) == close(score)


@pytest.mark.parametrize("ranking", ["pivoted", "tfidf", "bm25"])
def test_explain_adds_up_with_names_compounds_and_boosts(cli, write, ranking):
    write("n/sourdough.md", "---\nstars: 3\n---\nBake with make_archive and sourdough.")
    write("n/other.md", "Sourdough, make and archive. And more words than that.")
    cli("add", "n")
    query = "sourdough", "make_archive", "--boost", "stars", "--ranking", ranking
    lines = cli("explain", *query, "n/sourdough.md").lines
    best = cli("search", *query, "--json").json[0]
    assert best["id"] == "n/sourdough.md"
    assert by_hand(lines[-1].removeprefix("score").split("=")[0].strip()) == pytest.approx(
        best["score"], rel=2e-3
    )
    assert "make_archive intact" in "".join(lines) and "boost" in lines[-2]
    assert ("sourdough in the file's name" in "".join(lines)) == (ranking != "tfidf")


def test_explain_says_when_there_is_no_match(cli, pets):
    assert "does not match" in cli("explain", "cats", "-dogs", "b").out
    assert "No document has" in cli("explain", "unheard", "b").out
    assert "1.2 ×" in cli("explain", "cats", "b", "--ranking", "bm25").out
    assert cli("explain", "cats", "b", "--json").json["terms"][0]["count"] == 2
    assert cli("explain", "cats", "nobody").fails(1, "'nobody'")


def test_term_shows_the_parts_of_a_compound(cli, pets):
    lines = cli("term", "like_cats").lines
    assert lines[0] == "like_cats is indexed as its parts: like, cats"
    assert lines[2:] == [*cli("term", "like").lines, "", *cli("term", "cats").lines]
    assert [part.df for part in pets.term("cats-unicorns").parts] == [2, 0]
    assert pets.term("cats").parts == pets.term("no_unicorns").parts == []


def test_weights(cli, pets):
    weight = (1 + math.log(2)) * (math.log(4 / 3) + 1)
    assert cli("keywords", "b", "-n", 1).lines == [f"cats\t{weight:.4f}"]
    assert cli("keywords", "b", "-n", 1, "--json").json == {"cats": pytest.approx(weight)}
    assert cli("vector", "b", "--ranking", "classic", "--json").json == pets.vector("b", ranking="classic")


def test_keywords_of_a_text_and_of_a_group(cli, pets):
    assert list(cli("keywords", "--text", "mice mice cats", "--json").json) == ["mice", "cats"]
    assert "mice" in cli("keywords", "--where", "year=2019", "--against", "$id=b", "--json").json
    assert cli("keywords").fails(2, "give an ID")


def test_similar_and_similarity(cli, pets):
    assert cli("similar", "a", "-l").lines == ["b"]
    assert cli("similar", "--text", "bark", "-l").lines == ["7"]
    assert cli("similar", "--text", "-", "-l", stdin=b"mice").lines == ["a"]
    assert cli("similar").fails(2, "either an ID or --text")
    assert cli("similarity", "a", "7").lines == ["0.0000"]
    assert cli("similarity", "a", "b", "--json").json == pets.similarity("a", "b")


def test_duplicates(cli, pets):
    assert cli("duplicates") == (0, "", "no two documents have a cosine of 0.9 or more\n")
    pets.add("Dogs bark at night!", id="copy")
    members = ["  7     dogs bark at night", "  copy  Dogs bark at night!"]
    assert cli("duplicates").lines == ["2 documents", *members]
    assert cli("duplicates", "--pairs", columns=80).lines == ["1.0000", *members]
    assert "  a     Hunters" in cli("duplicates", "--threshold", 0.1).lines
    assert cli("duplicates", "--json").json == [["7", "copy"]]
    assert cli("duplicates", "--pairs").lines == ["7\tcopy\t1.0000"]
    assert cli("duplicates", "--pairs", "--json").json == [["7", "copy", pytest.approx(1)]]
    assert cli("duplicates", "--threshold", 2).fails(1, "threshold")


def test_thousands_of_copies_are_one_group(cli, store):
    store.add_many(["the very same words"] * 5000)
    assert len(cli("duplicates").lines) == 5001
    lines = cli("duplicates", columns=80).lines
    assert (lines[0], lines[-1]) == ("5,000 documents", "  and 4,980 more; --json lists all")


def test_vocabulary_tells_counts_from_shares(cli, pets):
    assert cli("vocabulary", "--min-df", 2).lines == ["cats\t2\t1.2877", "dogs\t2\t1.2877"]
    cats = cli("vocabulary", "--json", "--idf", "--ranking", "classic").json["cats"]
    assert cats == {"df": 2, "idf": pytest.approx(math.log(3 / 2))}
    assert "cats" not in cli("vocabulary", "--max-df", "1", "--json").json
    assert "cats" in cli("vocabulary", "--max-df", "1.0", "--json").json
    assert cli("vocabulary", "--max-features", 1, "--json").json == {"cats": 2}
    assert cli("vocabulary", "--min-df", "few").fails(2, "'few'")


def test_postings(cli, pets):
    assert cli("postings", "Cats").lines == ["a\t1", "b\t2"]
    assert cli("postings", "unheard", "--json").json == {}


def test_analyze_works_with_or_without_a_store(cli, tmp_path):
    assert cli("analyze", "Running Cafés").lines == ["running", "cafes"]
    assert cli("analyze", "-", "--no-fold-accents", stdin="Café".encode("utf-16")).lines == ["café"]
    assert not list(tmp_path.iterdir())
    assert cli("analyze", "a", "--db", "missing.db").fails(1, "no store")
    cli("init", "--language", "english")
    assert cli("analyze", "Running dogs", "--ngrams", 2, "--json").json == ["run", "dog", "run dog"]
