"""Text without operators takes a shortcut. Given synonyms, even none, it is read word by word."""

from random import Random

import pytest

from tfidf_store import Analyzer
from tfidf_store.options import DEFAULTS
from tfidf_store.query.parser import parse

ENGLISH = Analyzer("english")
WORDS = ["a", "The", "in", "fox", "Owls", "c++", "c#", "redFox", "whereAs", "won't", "3", "é", "中文", "😀"]
SIGNS = [*"._-/:@\\+'’．#,(\n\u00ad", "://", *[" "] * 12]
OPERATORS = [*'"""“”„«»*~)', "~2", " AND ", " OR ", "NOT ", " -", " +", "title:", "text:"]


def meaning(query):
    shown = query.scored if query.shown is None else query.shown
    return list(query.scored), set(query.required), set(query.excluded), set(shown), set(query.compounds)


@pytest.mark.parametrize(
    "analyzer", [Analyzer(), ENGLISH, Analyzer(stop_words="english")], ids=["plain", "stems", "stop words"]
)
def test_the_shortcut_agrees_with_reading_word_by_word(analyzer):
    random = Random(0)
    for _ in range(3000):
        text = "".join(random.choices(2 * WORDS + SIGNS + OPERATORS, k=random.randint(1, 7)))
        text = random.choice(["{}", "{}", "{}", '"{}"', "title:{}"]).format(text)
        match = random.choice(["any", "any", "all"])
        quick, full = (
            meaning(parse(text, analyzer, DEFAULTS | {"match": match, "synonyms": each}))
            for each in (None, {})
        )
        assert quick == full, (text, match)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("run the a.out file", ["run", "a", "out", "file"]),
        ("c++.a", ["c++", "a"]),
        ("open http://a", ["open", "http", "a"]),
        ("call inTo now.then", ["call", "into", "now", "then", "in", "to"]),
        ("state-of-the-art", ["state", "art"]),
    ],
)
def test_a_function_word_keeps_its_place_in_a_name(text, tokens):
    assert list(parse(text, ENGLISH, DEFAULTS).scored) == tokens


def test_no_character_joins_words_in_a_text_that_is_called_plain():
    analyzer = Analyzer()
    texts = [f"ab{chr(code)}cd" for code in [*range(0x3000), *range(0xFE00, 0x10000)]]
    words = analyzer.words(" ".join(filter(analyzer.is_plain, texts)))
    assert [word for word in words if word.is_joined or word.extras] == []
