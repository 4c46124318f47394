"""Every table and figure of the two articles that define the method, from commands alone."""

import math
import re

import pytest

from tests.search.test_worked_examples import examples  # noqa: F401


@pytest.fixture
def load(cli, write, examples):  # noqa: F811
    def load(name):
        example = examples[name]
        words = example.get("vocabulary")
        fixed = ["--vocabulary", write("words.txt", "\n".join(words))] if words else []
        cli("init", "--ranking", "classic", *fixed)
        for id, text in example["documents"].items():
            cli("add", "-", "--id", id, stdin=text.encode())
        return example

    return load


def columns(lines):
    return {name: list(map(float, cells)) for name, *cells in (line.split("\t") for line in lines)}


def rows(block):
    return [re.split(r"  +", line.rstrip(" █")) for line in block.splitlines()]


def test_news(cli, load):
    news = load("news")
    vocabulary = columns(cli("vocabulary").lines)
    assert len(vocabulary) == news["vocabulary_size"]
    assert all(idf == pytest.approx(math.log(10 / df), abs=1e-4) for df, idf in vocabulary.values())
    text = next(iter(news["documents"].values()))
    assert cli("analyze", text).lines == text.lower().rstrip(".").split()
    for query, scores in news["search"].items():
        found = {hit["id"]: round(hit["score"], 6) for hit in cli("search", query, "--json").json}
        assert {id: found[id] for id in scores} == scores


def test_one_word_in_each_document_and_the_idf_curve(cli, load):
    word = load("four")["vocabulary"][0]
    _, table, _, curve = cli("term", word, "--curve").out.split("\n\n")
    assert rows(table)[1:] == [
        ["D1", "2", "9", "0.2222", "0.6931", "0.1540"],
        ["D3", "1", "8", "0.1250", "0.6931", "0.08664"],
    ]
    assert rows(curve)[1:] == [["1", "1.3863"], [f"2 ({word})", "0.6931"], ["3", "0.2877"], ["4", "0.0000"]]


def test_idfs_and_vectors(cli, load):
    four = load("four")
    vocabulary = columns(cli("vocabulary").lines)
    assert {word: round(vocabulary[word][1], 3) for word in four["idf"]} == four["idf"]
    heading, *lines = cli("table").lines
    table = {id: dict(zip(heading.split("\t")[1:], row, strict=True)) for id, row in columns(lines).items()}
    assert all(row.keys() == set(four["vocabulary"]) for row in table.values())
    for id, weights in four["tfidf"].items():
        assert {word: round(table[id][word], 3) for word in weights} == weights
    tfs = cli("table", "--cells", "tf", "--json").json
    assert [round(row[tfs["tokens"].index(four["vocabulary"][0])], 3) for row in tfs["rows"]] == [
        0.222,
        0,
        0.125,
        0,
    ]
    assert cli("vector", "D1").err == "2 of 9 dimensions are not 0 (77.8% sparse); norm 0.1722\n"


def test_cosines(cli, load):
    four = load("four")
    for a, b, cosine in four["similarity"]:
        assert round(float(cli("similarity", a, b).out), 3) == cosine
    _, table, steps = cli("similarity", "D1", "D3", "--explain").out.split("\n\n")
    assert [row[0] for row in rows(table)[1:]] == [*four["vocabulary"][:2], four["vocabulary"][-1]]
    assert dict(rows(steps))["angle"] == "56.8°"
    for query, scores in four["search"].items():
        hits = cli("search", query, "-n", len(scores), "--json").json
        assert {hit["id"]: round(hit["score"], 3) for hit in hits} == scores
    assert (
        cli("explain", four["vocabulary"][0], "D1").lines[-1].endswith("0.1068 / (0.6931 × 0.1722) = 0.8944")
    )
