import json
import pickle
import re
import string
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_store import Analyzer, InvalidInputError, Store


def by_spaces(text):
    return [(match[0], *match.span()) for match in re.finditer(r"\S+", text)]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The Rocket, reached orbit!", "the rocket reached orbit"),
        ("foo_bar foo-bar a.b can’t", "foo bar foo bar a b can t"),
        ("C++ c# F# c++17 abc++ i++ #include c#x", "c++ c# f# c++ 17 abc++ i++ include c x abc"),
        ("g++ a++b 1++2 libstdc++6", "g++ a b 1 2 libstdc++ 6 libstdc"),
        ("loadInvoiceTotals", "loadinvoicetotals load invoice totals"),
        ("HTTPSConnection utf8Decode", "httpsconnection utf8decode https connection utf8 decode"),
        ("URLs IPv6 pH X11R6 ÉtéChaud", "urls ipv6 ph x11r6 etechaud ete chaud"),
        ("go🟢🟣 👍🏽 🇫🇷🇩🇪 © →", "go 🟢 🟣 👍 🇫🇷 🇩🇪"),
        ("کتاب فارسی ۱۴۰۲ ١٤٠٢ مستشفى", "كتاب فارسي 1402 1402 مستشفي"),
        ("Straße ﬁnance ＡＢＣ ｃ＋＋ x²", "strasse finance abc c++ x2"),
        ("café cafe\u0301 İstanbul ısparta Łódź Việt", "cafe cafe istanbul isparta lodz viet"),
        ("Acme™ Acme® 1½", "acme acme 1 1 2"),
        ("soft\xadhyphen zero\u200bwidth \ufeffmark ❤️", "softhyphen zerowidth mark ❤"),
        ("ёлка йод за́мок Україна", "елка йод замок україна"),
        ("ΟΔΌΣ οδός", "οδοσ οδοσ"),
        ("كَتَبَ كتــب שָׁלוֹם", "كتب كتب שלום"),
        ("किताब कुतुब", "किताब कुतुब"),
        ("北京市 猫", "北 北京 京 京市 市 猫"),
        ("ｶﾞｽ カス", "ガス カス"),
        ("ข้าว ขาว", "ข้ ข้า าว ขา าว"),
        ("\u1109\u1165\u110b\u116e\u11af 서울", "서 서울 울 서 서울 울"),
        ("iPhone手机", "iphone 手 手机 机 phone"),
        ("", ""),
    ],
)
def test_default_tokens(text, tokens):
    assert Analyzer().tokens(text) == tokens.split()


@given(st.text(string.printable.replace("+", "").replace("#", "")).map(str.capitalize))
def test_ascii_prose_is_cut_as_the_articles_cut_it(text):
    spaced = text.lower().translate(str.maketrans(string.punctuation, " " * len(string.punctuation)))
    assert Analyzer().tokens(text) == spaced.split()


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
        ({"stop_words": "finnish"}, "english.*finnish"),
        ({"chars": 1}, "chars"),
        ({"chars": 3, "ngrams": 2}, "chars and ngrams"),
        ({"fields": ["brand"]}, "fields must map"),
        ({"fields": {"brand": 0}}, "brand"),
        ({"fields": {"title": 2}}, "title"),
        ({"fields": {"a:b": 2}}, "a:b"),
        ({"tokenizer": "jieba"}, "tokenizer must be a function"),
        ({"tokenizer": lambda text: []}, "needs a name"),
        ({"vocabulary": []}, "no word"),
        ({"vocabulary": ["new york"]}, "ngrams=2"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InvalidInputError, match=message):
        Analyzer(**settings)


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("portuguese", "informações informação informacoes informacao"),
        ("portuguese", "organização organizações organizacoes"),
        ("french", "fermée fermé fermées fermee ferme fermer"),
        ("french", "activité activités activite"),
        ("spanish", "información informaciones informacion"),
        ("italian", "parlerò parlare parlero"),
        ("german", "Häuser Hauser Haus"),
    ],
)
def test_a_word_has_one_stem_with_its_accents_or_without(language, forms):
    assert len(set(Analyzer(language).tokens(forms))) == 1


def test_a_language_names_its_stop_words():
    assert Analyzer(stop_words="English").tokens("the moon of Mars") == ["moon", "mars"]
    assert Analyzer(stop_words="french").tokens("à la gare") == ["gare"]


@given(st.text("abc ", max_size=20), st.integers(2, 5))
def test_character_ngrams_are_those_of_scikit_learn(text, size):
    from sklearn.feature_extraction.text import CountVectorizer

    cut = CountVectorizer(analyzer="char_wb", ngram_range=(size, size)).build_analyzer()
    expected = [gram.replace(" ", "_") for word in text.split() for gram in dict.fromkeys(cut(word))]
    assert Analyzer(chars=size).tokens(text) == expected


def test_words_know_their_places_compounds_and_parts():
    assert Analyzer("english").words("İt won’t loadTotals") == [
        ("it", ("it",), 0, 2, False, ()),
        ("won", ("won",), 3, 6, False, ()),
        ("t", ("t",), 7, 8, True, ()),
        ("loadtotals", ("loadtot",), 9, 19, False, ("load", "total")),
    ]


@pytest.mark.parametrize(
    ("text", "last"), [("a g++*", "g++"), ("see The", "the"), ("北京", "北京"), ("x loadInv", "loadinv")]
)
def test_the_last_word_may_be_unfinished(text, last):
    assert Analyzer(stop_words=["the"]).last_word(text).spelling == last


def test_a_run_of_marks_is_cut_before_it_is_normalized():
    """Normalizing takes quadratic time in the length of a run."""
    text = "a" + "\u0301\u0316" * 50_000
    assert Analyzer().tokens(text) == ["a"]
    assert max(map(len, Analyzer(fold_accents=False).tokens(text))) < 600


def test_threads_share_an_analyzer():
    analyzer, texts = Analyzer("english"), [f"running{n} orbits " * 50 for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(analyzer.tokens, texts)) == [[f"running{n}", "orbit"] * 50 for n in range(40)]


def test_a_users_tokenizer_gives_the_words_and_the_settings_still_apply():
    analyzer = Analyzer("english", stop_words=["the"], tokenizer=by_spaces)
    assert analyzer.tokens("The Cafés , ~x 3.1") == ["cafe", "x", "3.1"]


@pytest.mark.parametrize("found", [[("a", 0, 9)], [("a", 1, 1)], [("a", -1, 1)], ["abc"], [(1, 0, 1)], None])
def test_a_tokenizer_that_gives_nonsense_is_named(found):
    def odd(text):
        return found

    with pytest.raises(InvalidInputError, match="tokenizer 'odd'"):
        Analyzer(tokenizer=odd).tokens("abc")


@pytest.mark.parametrize("given", [None, str.split])
def test_a_saved_tokenizer_must_be_given_again(given):
    analyzer = Analyzer(tokenizer=by_spaces, vocabulary=["a.b"])
    assert Analyzer.from_json(analyzer.to_json(), by_spaces).tokens("a.b c") == ["a.b"]
    loaded = Analyzer.from_json(analyzer.to_json(), given)
    assert (loaded, loaded.to_json()) == (analyzer, analyzer.to_json())
    assert loaded != Analyzer(vocabulary=["a.b"])
    with pytest.raises(InvalidInputError, match="by_spaces"):
        loaded.tokens("a")


def test_settings_survive_saving_and_pickling():
    analyzer = Analyzer("french", "french", fields={"brand": 2}, chars=3, tokenizer=by_spaces)
    analyzer.tokens("déjà")
    copies = {analyzer, Analyzer.from_json(analyzer.to_json(), by_spaces)}
    assert copies == {analyzer}
    builtin = Analyzer("french", fields={"brand": 2})
    assert pickle.loads(pickle.dumps(builtin)) == builtin != Analyzer("french")
    assert Analyzer(**asdict(builtin)) == builtin


def test_the_first_formats_settings_are_read():
    saved = dict(language="english", stop_words=["a"], ngrams=2, vocabulary=None, fold_accents=False)  # noqa: C408
    assert Analyzer.from_json(json.dumps({**saved, "title_weight": 3})) == Analyzer(**saved, title_weight=3)
    with pytest.raises(InvalidInputError, match="colour"):
        Analyzer.from_json('{"colour": 1}')


def test_only_a_stemming_analyzer_depends_on_the_stemmer():
    assert Analyzer("english").dependencies().keys() - Analyzer().dependencies().keys() == {"pystemmer"}


def test_opening_with_another_tokenizer_names_the_stores_own(tmp_path):
    def first(text):
        return []

    def second(text):
        return []

    Store(tmp_path / "s.db", analyzer=Analyzer(tokenizer=first)).close()
    with pytest.raises(InvalidInputError, match=r"tokenizer=first\)"):
        Store(tmp_path / "s.db", analyzer=Analyzer(tokenizer=second))
