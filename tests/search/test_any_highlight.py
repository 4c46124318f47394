"""Highlights equal those of a simple second implementation, and passages keep their promises."""

import random
import re
import unicodedata
from itertools import combinations
from typing import NamedTuple

import pytest

from tests.oracle import stem
from tests.search.query_oracle import Words, edits
from tfidf_store import Analyzer, Document, Heading, Store

WRITTEN = [
    *("red", "Red", "fox", "FOX", "foxes", "the", "um", "run", "running", "runner"),
    *("redFox", "foxRunningRed", "北京", "北京市场", "市场"),
    *("ﬁnance", "finances", "Straße", "strasse", "café", "cafe\u0301", "cafe", "cafés", "soft\xadhyphen"),
    *("Häuser", "haus", "ёлка", "елка", "ＲＥＤ", "İstanbul", "👍", "👍🏽", "dying", "die"),
]  # fmt: skip
TYPED = [word for word in WRITTEN if word not in ("the", "um", "die", "redFox", "foxRunningRed", "北京市场")]
BETWEEN = [" ", " ", " ", " ", ", ", ". ", "\n", "\r\n", "\n\n", "\f", " — ", " " + "=" * 70 + " "]


def runs_of_letters(text):
    return [(word[0], *word.span()) for word in re.finditer("[\\w\xad\u0301]+", text)]


ANALYZERS = {
    "plain": Analyzer(),
    "english": Analyzer(language="english"),
    "german": Analyzer(language="german"),
    "stop words": Analyzer(stop_words=["the", "um"]),
    "ngrams": Analyzer(ngrams=2),
    "stemmed ngrams": Analyzer(language="english", ngrams=3, stop_words=["um"]),
    "chars": Analyzer(chars=3),
    "vocabulary": Analyzer(vocabulary=["red", "fox", "run", "running", "cafe", "finance", "北京"]),
    "accents": Analyzer(fold_accents=False),
    "own tokenizer": Analyzer(tokenizer=runs_of_letters),
}


class Word(NamedTuple):
    spelling: str
    start: int
    end: int


class Marker:
    """Compares each word of a text with each of the query's. Only stems come from the package."""

    def __init__(self, analyzer, ranking):
        self.analyzer = analyzer
        self.has_forms = ranking == "relevance" and not (analyzer.language or analyzer.chars)
        self.stemmer = Analyzer(language=analyzer.language)

    def folded(self, word):
        word = unicodedata.normalize("NFKD", re.sub("[\xad🏽]", "", word).replace("İ", "i").casefold())
        return re.sub("[\u0300-\u036f]", "", word) if self.analyzer.fold_accents else word

    def rows(self, text):
        """Return the text's words, and then the parts of each word in camel case, as rows of neighbours."""
        spans, parts = runs_of_letters(text), []
        if not self.analyzer.tokenizer:
            found = re.finditer("(?=([一-龥]{2}))|((?:(?![一-龥])[\\w\xad\u0301])+|👍🏽?)", text)
            spans = [(each[each.lastindex], *each.span(each.lastindex)) for each in found]
            parts = [
                [(part[0], start + part.start(), start + part.end()) for part in re.finditer(".[a-z]+", word)]
                for word, start, _ in spans
                if re.search("[a-z][A-Z]", word)
            ]
        dropped = self.analyzer.stop_words or ()
        return [
            [Word(self.folded(w), *span) for w, *span in row if w not in dropped] for row in (spans, *parts)
        ]

    def token(self, spelling):
        return self.stemmer.tokens(spelling)[0] if self.analyzer.language and spelling.isalpha() else spelling

    def is_indexed(self, spelling):
        """Forms come from the index. Any other match is marked even if the vocabulary lacks it."""
        return self.analyzer.vocabulary is None or spelling in self.analyzer.vocabulary

    def is_same(self, typed, held):
        return self.token(typed) == self.token(held)

    def is_match(self, typed, held):
        bare = self.folded(typed.rstrip("*~"))
        return (
            self.is_same(bare, held)
            or (
                self.analyzer.chars
                and any(f"_{bare}_"[at : at + 3] in f"_{held}_" for at in range(len(bare)))
            )
            or (self.has_forms and self.is_indexed(held) and stem(composed(bare)) == stem(composed(held)))
            or (typed[-1] == "*" and composed(held).startswith(composed(bare)))
            or (typed[-1] == "~" and edits(composed(bare), composed(held)) <= 1 + (len(bare) >= 8))
        )

    def highlights(self, text, field, items):
        spans = set()
        for row in self.rows(text):
            for item in (item for item in items if item.field in (None, field)):
                phrase = [word.spelling for word in self.rows(item.text)[0]]
                if not item.is_quoted or (self.analyzer.chars and len(phrase) == 1):  # Its n-grams score.
                    spans |= {word[1:] for word in row if self.is_match(item.text, word.spelling)}
                    continue
                for at in range(len(row) - len(phrase) + 1):
                    words = row[at : at + len(phrase)]
                    if all(map(self.is_same, phrase, (word.spelling for word in words))):
                        spans |= {word[1:] for word in words}
        merged = []
        for start, end in sorted(spans):
            if merged and start < merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged


def composed(word):
    return unicodedata.normalize("NFC", word)


def random_document(rng, most):
    def text(count):
        words = rng.choices([*WRITTEN, "filler"], [1] * len(WRITTEN) + [rng.choice([1, 100])], k=count)
        return "".join(word + rng.choice(BETWEEN) for word in words)

    body, headings = text(rng.randint(1, most)), []
    for level in range(1, rng.randint(1, 4)):
        title = " ".join(rng.choices(WRITTEN, k=2))
        headings.append(Heading(len(body), len(body) + len(title), level, title))
        body += f"{title}\n{text(rng.randint(1, most))}"
    title = " ".join(rng.choices(WRITTEN, k=3))
    return Document(body, title=title, line=7, page=rng.choice([None, 3]), headings=tuple(headings))


def random_items(rng, analyzer):
    """Words that are typed twice, or quoted and loose, are left to the tests of ranking."""
    items, letters = [], [word for word in TYPED if word.isalpha() and len(word) > 3 and word.isascii()]
    for _ in range(rng.randint(1, 3)):
        word, field = rng.choice(letters), rng.choice([None, None, None, "title", "text"])
        phrase = " ".join(rng.choices(["red", "fox", "running", "the", "café", "北京"], k=rng.randint(1, 2)))
        choices = [rng.choice(TYPED), rng.choice(TYPED), word[: rng.randint(3, 6)] + "*", word[:-1] + "z~"]
        is_quoted = rng.random() < 0.25 and phrase.replace("the", "").strip()
        items.append(Words(phrase, field, True) if is_quoted else Words(rng.choice(choices), field))
    quoted = {stem(word) for item in items if item.is_quoted for word in Analyzer().tokens(item.text)}
    return [
        item for item in items if item.is_quoted or quoted.isdisjoint(map(stem, Analyzer().tokens(item.text)))
    ]


def check_passages(hit, document, note):
    text, passages = document.text, hit.passages(1000)
    assert (passages[0].snippet_html(), passages[0].line, passages[0].page, passages[0].heading) == (
        hit.snippet_html(), hit.line, hit.page, hit.heading,
    ), note  # fmt: skip
    assert [each.to_dict() for each in hit.passages(1)] == [passages[0].to_dict()], note
    assert all(a.end <= b.start or b.end <= a.start for a, b in combinations(passages, 2)), note
    shown, edges = {span for each in passages for span in each.highlights}, [each.end for each in passages]
    # A passage that has no space after its last match may end inside the next one.
    for start, end in shown.symmetric_difference(hit.highlights):
        assert any(start <= edge <= end for edge in edges), note
    for each in passages:
        assert each.text == text[each.start : each.end] == "".join(part for part, _ in each.parts()), note
        assert each.snippet.strip("…") == " ".join(each.text.split()), note
        assert len(each.text) <= 200, note
        marked = [text[start:end] for start, end in each.highlights]
        assert [part for part, is_match in each.parts() if is_match] == marked, note
        assert [part for part, is_match in each.snippet_parts() if is_match] == marked, note
        if marked:
            before = text[: each.highlights[0][0]]
            above = [heading.title for heading in document.headings if heading.start <= len(before)]
            assert each.line == document.line + before.count("\n"), note
            assert each.page == (document.page and document.page + before.count("\f")), note
            assert each.heading == (above[-1] if above else None), note


def compare(analyzer, seed, queries, most=40):
    rng, marks = random.Random(seed), 0
    with Store(":memory:", analyzer=analyzer) as store:
        documents = [random_document(rng, most) for _ in range(6)]
        for number, document in enumerate(documents):
            document.id = str(number)
        store.add_many(documents)
        for _ in range(queries):
            items, ranking = random_items(rng, analyzer), rng.choice(["relevance", "relevance", "bm25"])
            query, marker = " ".join(map(str, items)), Marker(analyzer, ranking)
            for hit in store.search(query, ranking=ranking, limit=2):
                note = query, ranking
                expected = marker.highlights(hit.text, "text", items)
                wrong = [(hit.text[a:b], (a, b) in expected) for a, b in {*expected} ^ {*hit.highlights}]
                assert hit.highlights == expected, (note, wrong)
                in_title = [hit.title[a:b] for a, b in marker.highlights(hit.title, "title", items)]
                assert [part for part, is_match in hit.title_parts() if is_match] == in_title, note
                check_passages(hit, documents[int(hit.id)], note)
                marks += len(expected)
    assert marks > queries


@pytest.mark.parametrize("name", ANALYZERS)
@pytest.mark.parametrize("slice_bytes", [7, 1 << 16])
def test_highlights_and_passages_are_right_under_any_analyzer(monkeypatch, name, slice_bytes):
    monkeypatch.setattr("tfidf_store.analysis.word_boundaries._CACHED_BYTES", slice_bytes)
    compare(ANALYZERS[name], f"{name} {slice_bytes}", 40)


def test_a_few_highlights_in_the_kernel_that_was_asked_for():
    for name in ("plain", "stemmed ngrams", "own tokenizer"):
        compare(ANALYZERS[name], name, 8)
