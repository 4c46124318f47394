import string

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tfidf_store.analysis.pieces import PieceTable
from tfidf_store.index.lexicon import Lexicon

from tfidf_store import Analyzer, Document, InvalidInputError, Store

AWKWARD = "acfZ19 +#-_.'\n\0éßİıﬁ™½Ａ＋\xad\u200d\u0301ёйЖكَשָׁ北京タｶﾞ서\u1112\u1161ข้าำकि😀\ufe0f"
texts = st.text(AWKWARD, max_size=40) | st.text(max_size=40)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The Rocket, reached orbit!", "the rocket reached orbit"),
        ("foo_bar foo-bar a.b can’t", "foo bar foo bar a b can t"),
        ("C++ c# F# c++17 abc++ i++ #include c#x", "c++ c# f# c++ 17 abc i include c x"),
        ("Straße ﬁnance ＡＢＣ ｃ＋＋ x²", "strasse finance abc c++ x2"),
        ("café cafe\u0301 İstanbul ısparta Łódź Việt", "cafe cafe istanbul isparta lodz viet"),
        ("Acme™ Acme® 1½", "acme acme 1 1 2"),
        ("soft\xadhyphen zero\u200bwidth \ufeffmark ❤️", "softhyphen zerowidth mark"),
        ("ёлка йод за́мок Україна", "елка йод замок україна"),
        ("ΟΔΌΣ οδός", "οδοσ οδοσ"),
        ("كَتَبَ كتــب שָׁלוֹם", "كتب كتب שלום"),
        ("किताब कुतुब", "किताब कुतुब"),
        ("北京市 猫", "北 北京 京 京市 市 猫"),
        ("ｶﾞｽ カス", "ガス カス"),
        ("ข้าว ขาว", "ข้ ข้า าว ขา าว"),
        ("\u1109\u1165\u110b\u116e\u11af 서울", "서 서울 울 서 서울 울"),
        ("iPhone手机", "iphone 手 手机 机"),
        ("", ""),
    ],
)
def test_default_tokens(text, tokens):
    assert Analyzer().tokens(text) == tokens.split()


@given(st.text(string.printable.replace("+", "").replace("#", "")))
def test_ascii_prose_is_cut_as_the_articles_cut_it(text):
    spaced = text.lower().translate(str.maketrans(string.punctuation, " " * len(string.punctuation)))
    assert Analyzer().tokens(text) == spaced.split()


@given(texts, st.booleans())
def test_spans_spell_their_words(text, fold_accents):
    analyzer = Analyzer(fold_accents=fold_accents)
    spans = analyzer.spans(text)
    assert [span.word for span in spans] == analyzer.words(text)
    assert all(
        word in analyzer.words(text[start:end]) or len(text[start:end]) == 1 for word, start, end in spans
    )


@given(
    st.lists(st.sampled_from(["plain", "Two words", " ", "café", "c++", "#", "東京", "x" * 120]), max_size=40)
)
def test_plain_stretches_of_a_mixed_text_are_cut_like_the_rest(parts):
    analyzer, text = Analyzer(), "".join(parts)
    assert analyzer.words(text) == [span.word for span in analyzer.spans(text)]


def test_accents_can_be_kept():
    assert Analyzer(fold_accents=False).tokens("Café cafe\u0301 cafe İs ёж") == [
        "café",
        "café",
        "cafe",
        "is",
        "ёж",
    ]


def test_stop_words_and_ngrams():
    analyzer = Analyzer(stop_words=["The", "of"], ngrams=2)
    assert analyzer.tokens("The bank of New York") == ["bank", "new", "york", "bank new", "new york"]


def test_vocabulary_entries_are_analyzed_like_text():
    analyzer = Analyzer(language="English", vocabulary={"Rockets", "New York"}, ngrams=2)
    assert analyzer.tokens("a rocket over new york") == ["rocket", "new york"]


def test_equal_settings_are_equal_however_given():
    assert Analyzer(stop_words={"a", "b"}) == Analyzer(stop_words=["b", "a", "a"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"language": "klingon"}, "klingon.*english.*german"),
        ({"ngrams": 0}, "ngrams"),
        ({"ngrams": (1, 2)}, "ngrams"),
        ({"title_weight": 1.5}, "title_weight"),
        ({"stop_words": "the"}, "list of strings"),
        ({"vocabulary": []}, "no word"),
        ({"vocabulary": ["new york"]}, "ngrams=2"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InvalidInputError, match=message):
        Analyzer(**settings)


@given(st.lists(st.text("ab é-", max_size=60) | st.text("ab", min_size=14, max_size=18), max_size=6))
def test_pieces_keep_their_numbers_as_the_table_grows(parts):
    table, known = PieceTable(), [None]
    for part in parts:
        numbers, offsets = table.scan(part.encode())
        known += table.pieces(len(known))
        pieces = [known[number] for number in numbers]
        assert pieces == part.replace("-", " ").split()
        assert len(set(known)) == len(known)
        assert all(
            part.encode().startswith(piece.encode(), at) for piece, at in zip(pieces, offsets, strict=True)
        )


@pytest.mark.parametrize(
    "analyzer",
    [
        Analyzer(),
        Analyzer(language="english", stop_words=["a"], title_weight=2),
        Analyzer(vocabulary=["a", "c++", "北京"], fold_accents=False),
        Analyzer(language="russian", ngrams=2),
    ],
    ids=repr,
)
def test_bulk_and_single_analysis_agree(analyzer):
    """`check` analyzes in bulk what `add` analyzed one by one."""
    with Store(":memory:", analyzer=analyzer) as store:

        @given(texts, texts)
        def add(title, text):
            store.add(text, title=title)

        add()
        assert store.check() == []
        before = store.vocabulary()
        store.reindex()
        assert store.vocabulary() == before != {}


@given(
    st.lists(st.text("東京鿿䷀あカー゙ั，。 a\ufe0f", max_size=12), max_size=4),
    st.sampled_from([None, ["京", "あカ"]]),
)
def test_overlapping_pieces_give_the_words_of_the_whole(texts, stop_words):
    analyzer, numbers = Analyzer(stop_words=stop_words), {}
    lexicon = Lexicon(analyzer, lambda names: [numbers.setdefault(name, len(numbers)) for name in names])
    occurrences, lengths = lexicon.learn(lexicon.scan([None] * (len(texts) + 1), [*texts, ""]))(0)
    expected = [analyzer.words(text) for text in [*texts, ""]]
    assert [list(numbers)[token] for token in occurrences.tokens] == [
        word for each in expected for word in each
    ]
    assert lengths.tolist() == list(map(len, expected))


def test_a_long_text_is_not_cut_inside_a_word(monkeypatch):
    monkeypatch.setattr("tfidf_store.analysis.pieces._SLICE_BYTES", 10)
    with Store(":memory:") as store:
        store.add_many([Document("naïveté c++ extraordinarily " * 50, id="a")])
        store.reindex()
        assert [store.postings(word) for word in store.vocabulary()] == [{"a": 50}] * 3
