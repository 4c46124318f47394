"""The kernel's tokenizer against one that is written for clarity, with regular expressions."""

import json
import re
import unicodedata
from itertools import pairwise

import pytest
import Stemmer
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tfidf_store import Analyzer, CorruptStoreError
from tfidf_store.analysis.tokenizer import Tokenizer
from tfidf_store.analysis.unscored_tokens import HEADING_FIELD, NAME_FIELD, field_token, is_unscored

SAME, NEXT, JOINED, APART, UNSCORED = range(5)  # The flags of the stream's items, which the log stores.
BITS = [*"acfZé19 +#-_.',\n\0ßЖжＡ＋\xad北京タカ😀", "the", "The", "ing", "++", "loadThe", "longerthaneight"]
texts = st.lists(st.sampled_from(BITS), max_size=25).map("".join)
values = st.none() | texts | st.integers(0, 99) | st.lists(texts | st.booleans(), max_size=3)
documents = st.lists(
    st.tuples(texts, st.none() | texts, values, st.none() | texts, st.lists(texts, max_size=2)), max_size=4
)

LETTER = "[a-zA-Z0-9éßЖж]"
WORD = re.compile(
    rf"(?P<signed>(?:{LETTER}*[a-zA-Zß]\+\+|[cfCF]#)(?![a-zA-Zß]))|{LETTER}+|(?P<run>[北京タカ]+)|😀"
)
HUMP = re.compile("(?<=[a-zéßж])(?=[A-ZЖ])|(?<=.)(?=[A-ZЖ][a-zéßж]{2})")


def folded(word):
    return word.casefold().replace("é", "e")


def slow_words(text):
    """Yield each word's spelling, the punctuation before it, and its parts."""
    text, done = unicodedata.normalize("NFKC", text).replace("\xad", "").replace("ß", "ss"), 0
    was_signed = False
    for match in WORD.finditer(text):
        gap, done = text[done : match.start()], match.end()
        is_joined = bool(gap or was_signed) and not gap.strip("+-_.'")
        was_signed = bool(match["signed"])
        if run := match["run"]:
            for at, unit in enumerate(run):
                for word in [unit] * (unit in "北京" or len(run) == 1) + [run[at : at + 2]] * (
                    at + 1 < len(run)
                ):
                    yield word, is_joined, []
                    is_joined = False
        else:
            parts = HUMP.split(match[0].rstrip("+#"))
            is_split = (len(parts) > 1 or was_signed) and len(match[0].rstrip("+#").encode()) <= 80
            yield folded(match[0]), is_joined, [folded(part) for part in parts if is_split and len(part) > 1]


def slow_positions(analyzer, text, field=None, is_scored=True):
    """Return the text's positions and then its parts', each as (step, tokens), and its length."""
    stem = Stemmer.Stemmer(analyzer.language).stemWord if analyzer.language else str
    stopped, length = analyzer.stop_words or (), 0

    def position(step, word, ngrams=()):
        nonlocal length
        own = [stem(word)]
        if size := analyzer.chars:
            own = {f"_{own[0]}_"[at : at + size] for at in range(max(1, len(own[0]) + 3 - size))}
        length += is_scored * (len(own) + len(ngrams))
        tokens = [each for each in (*own, *ngrams) if each in (analyzer.vocabulary or [each])]
        names = [field_token(field, each) for each in tokens if field]
        is_spelt = (analyzer.language or size) and set(own) & set(tokens)
        return step, sorted(names + (tokens + ["~" + word] * bool(is_spelt)) * is_scored)

    positions, of_parts, stems, joins = [], [], [], []
    for word, is_joined, parts in slow_words(text):
        joins.append(is_joined)
        if word not in stopped:
            stems.append(stem(word))
            sizes = range(2, min(analyzer.ngrams, len(stems)) + 1) if is_scored else ()
            step = APART if not positions else JOINED if all(joins) else NEXT
            positions.append(position(step, word, [" ".join(stems[-size:]) for size in sizes]))
            parts = [part for part in parts if part not in stopped]
            of_parts += [position(JOINED if at else APART, part) for at, part in enumerate(parts)]
            joins = []
    return positions, of_parts, length


def slow_document(analyzer, text, title, value, name, headings=()):
    items = [
        str(each) for each in (value if isinstance(value, list) else [value]) if type(each) in (str, int)
    ]
    found = []
    for field, weight in {"title": analyzer.title_weight, **(analyzer.fields or {})}.items():
        for repeat in range(weight):
            for item in [title or ""] if field == "title" else items:
                found.append(slow_positions(analyzer, item, None if repeat else field))
    found += [slow_positions(analyzer, text), slow_positions(analyzer, name or "", NAME_FIELD, False)]
    found += [slow_positions(analyzer, heading, HEADING_FIELD, False) for heading in headings]
    positions, of_parts, lengths = zip(*found, strict=True)
    return [each for group in positions + of_parts for each in group], sum(lengths)


def tokenized(tokenizer, batch):
    """Return each document's positions and length."""
    texts, titles, values, paths, *headings = zip(*batch, strict=True) if batch else [()] * 4
    metadata = [json.dumps({"a": {"b": value}}) if value is not None else "" for value in values]
    stream, ends, lengths = tokenizer.tokenize(
        [text.encode() for text in texts], titles, metadata, paths, *headings
    )
    names, found = tokenizer.names(0, tokenizer.token_count), []
    assert len(set(names)) == len(names)
    for start, end in pairwise([0, *ends]):
        positions = []
        for item in stream[start:end]:
            if item & 3 != SAME:
                positions.append((item & 3, []))
            assert is_unscored(names[item >> 3]) == bool(item & UNSCORED)
            positions[-1][1].extend([names[item >> 3]] if item >> 3 else [])
        found.append([(step, sorted(tokens)) for step, tokens in positions])
    return list(zip(found, lengths, strict=True))


ANALYZERS = [
    Analyzer(),
    Analyzer("english", stop_words=["the", "a"], title_weight=2, fields={"a.b": 2}),
    Analyzer(ngrams=3, stop_words=["the"], fields={"a.b": 1}),
    Analyzer("english", ngrams=2, vocabulary=["a", "c++", "load", "a c", "1 9"]),
    Analyzer(chars=3),
]


@pytest.mark.parametrize("analyzer", ANALYZERS, ids=range(len(ANALYZERS)))
@settings(max_examples=60)
@given(documents, documents)
def test_the_stream_is_the_oracles(analyzer, first, second):
    tokenizer, met = Tokenizer(analyzer), {""}
    for batch in first, second:
        expected = [slow_document(analyzer, *document) for document in batch]
        assert tokenized(tokenizer, batch) == expected
        met.update(token for positions, _ in expected for _, tokens in positions for token in tokens)
    assert tokenizer.token_count == len(met)


@pytest.mark.parametrize("analyzer", ANALYZERS, ids=range(len(ANALYZERS)))
@settings(max_examples=60)
@given(
    texts | st.text(max_size=30) | st.text("aB İıﬁ™½ﷺ\u200d\u0301ёكَｶﾞ서\u1112\u1161ข้าำकि🇫\ufe0f-", max_size=30)
)
@example("a" * 3000 + "\u3099" * 1000 + "ﷺ" * 99)
def test_a_query_is_cut_as_a_document_is(analyzer, text):
    [(positions, _)] = tokenized(Tokenizer(analyzer), [(text, None, None, None)])
    scored = [token for _, tokens in positions for token in tokens if not is_unscored(token)]
    assert sorted(analyzer.tokens(text)) == sorted(scored)

    words = analyzer.words(text)
    assert [word.spelling for word in words] == analyzer.spellings(text)
    assert [word.is_joined for word in words] == [step == JOINED for step, _ in positions[: len(words)]]
    assert all(0 <= word.start < word.end <= len(text) for word in words)
    assert not (analyzer.is_plain(text) and any(word.is_joined or word.extras for word in words))
    if analyzer.ngrams == 1:
        assert sorted(token for word in words for token in word.tokens + word.extras) == sorted(scored)


@given(texts)
def test_a_words_place_spells_it(text):
    for word in Analyzer().words(text):
        assert word.spelling in Analyzer().spellings(text[word.start : word.end])


@pytest.mark.parametrize("size", [7, 1000, 5000])
def test_a_long_text_is_the_same_in_slices(monkeypatch, size):
    text = "naiveté c++ loadInvoice 3.1 " * 90 + "北京タカ" * 350 + "".join(f" w{n}" for n in range(300))
    batch = [("a b", "T", None, None), (text, None, None, "x"), ("c", None, None, None)]
    for module in "word_boundaries", "tokenizer":
        monkeypatch.setattr(f"tfidf_store.analysis.{module}.SLICE_BYTES", size)
    analyzer = Analyzer(ngrams=2)
    assert tokenized(Tokenizer(analyzer), batch) == [slow_document(analyzer, *each) for each in batch]


def test_a_users_tokenizer_fills_the_same_stream():
    def by_commas(text):
        return [(match[0], *match.span()) for match in re.finditer("[^,]+", text)]

    tokenizer = Tokenizer(Analyzer(fields={"a.b": 1}, tokenizer=by_commas))
    [(positions, length)] = tokenized(tokenizer, [("New York,~~Été", None, ["x", "y"], None)])
    field = [(APART, [word, field_token("a.b", word)]) for word in "xy"]
    assert (positions, length) == ([*field, (APART, ["new_york"]), (NEXT, ["ete"])], 4)


@given(st.binary(max_size=40))
def test_damaged_text_gives_words_or_an_error(data):
    tokenizer = Tokenizer(Analyzer())
    if b"\xff" in data:
        with pytest.raises(CorruptStoreError):
            tokenizer.tokenize([data], [None], [""], [None])
    else:
        stream, ends, _ = tokenizer.tokenize([data], [None], [""], [None])
        assert list(ends) == [len(stream)]
        assert all(tokenizer.names(1, tokenizer.token_count))
