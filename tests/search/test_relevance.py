"""The rules of "relevance" by example. tests/index/test_any_history.py checks its scores."""

import itertools
import shutil
from pathlib import Path

import pytest

from tests.oracle import stem
from tfidf_store import Analyzer, Document, Heading, Store


def find(store, query, **options):
    return [hit.id for hit in store.search(query, **options)]


def test_a_word_finds_exactly_the_words_with_its_stem(store_of):
    """The stemmer changes the ends of these, so that a stem is often no prefix of its words."""
    bases = (
        "hop us happ d t l sk stab possib abl nation gener sens rel earl gent id ug sing new analog ag css rx"
    )
    endings = (
        "e es ed ing y ies ied ying ie ily iness le ly ility ilities ational ation ator ization ency ist"
    )
    words = sorted({a + b for a, b in itertools.product(bases.split(), ["", *endings.split()])})
    words = [word for word in words if len(stem(word)) > 1]
    store = store_of(*words)
    for word in words:
        assert store.matches(word) == [other for other in words if stem(other) == stem(word)], word


@pytest.mark.parametrize("language", [None, "english"])
@pytest.mark.parametrize("options", [{}, {"match": "all"}, {"typos": True}, {"prefix": True}], ids=str)
class TestNumbers:
    def test_a_decimal_comma_holds_its_number_together(self, store_of, language, options):
        texts = "45 screws, 7 nails", "total 7,45 EUR for garden tools"
        assert find(store_of(*texts, analyzer=Analyzer(language)), "7,45", **options) == [texts[1], texts[0]]

    @pytest.mark.parametrize(
        "spellings",
        [
            ("12,500", "12500"),
            ("1,234,567", "1234567"),
            ("16GB", "16 gb"),
            ("ps5", "ps 5"),
            ("1.5GB", "1.5 gb"),
            ("phone 15 128GB", "phone 15 128 gb"),
        ],
        ids=str,
    )
    def test_each_spelling_finds_the_other_after_its_own(self, store_of, language, options, spellings):
        store = store_of(*spellings, "dollars", analyzer=Analyzer(language))
        for typed, other in itertools.permutations(spellings):
            hits = store.search(typed, **options)
            assert [hit.id for hit in hits] == [typed, other]
            assert hits[1].highlights[-1][1] == len(other)
            why = store.explain(typed, other, **options)
            assert sum(term.contribution for term in why.terms) == pytest.approx(hits[1].score)


def test_a_quoted_number_matches_as_typed(store_of):
    store = store_of("12,500", "12500", "16GB", "16 GB")
    assert [find(store, f'"{text}"') for text in store.ids()] == [[text] for text in store.ids()]


@pytest.mark.parametrize("texts", [("carpet", "cart", "car"), ("cart", "car", "carpet")])
def test_the_word_as_typed_comes_before_its_completions(store_of, texts):
    assert find(store_of(*texts), "car", prefix=True) == ["car", *(text for text in texts if text != "car")]


def test_forms_satisfy_signs_and_fields_and_are_marked(store_of):
    store = store_of("How to install the app", Document("An app", id="titled", title="Installs"), "app")
    assert store.matches("+installing app") == ["How to install the app", "titled"]
    assert store.matches("app -installing") == ["app"]
    assert store.matches('app -"installing"') == store.ids()
    assert [hit.title_html() for hit in store.search("title:installing")] == ["<mark>Installs</mark>"]
    [hit] = store.search("text:installing")
    assert hit.snippet_html() == "How to <mark>install</mark> the app"


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("it jobs", ["jobs"]),
        ("It jobs", ["jobs"]),
        ("IT jobs", ["it", "jobs"]),
        ("it", ["it"]),
        ("+it jobs", ["it"]),
        ("jobs A", ["a", "jobs"]),
        ("A job", ["jobs"]),
        ("jobs I", ["jobs"]),
        ("Will Jobs", ["will", "jobs"]),
        ("Will jobs", ["jobs"]),
    ],
)
def test_a_function_word_counts_in_capitals_in_a_name_or_alone(store_of, query, found):
    assert store_of("it", "a", "i", "will", "jobs").matches(query) == found


def test_a_compound_in_a_heading_earns_half_of_its_bonus_again(store_of):
    text = "max_wal_size\nwal max size"
    spans = {"intact": (0, 12), "apart": (13, 25)}
    store = store_of(
        Document(text, id="none"),
        *(Document(text, id=id, headings=(Heading(a, b, 1, text[a:b]),)) for id, (a, b) in spans.items()),
    )
    assert find(store, "max_wal_size") == ["intact", "apart", "none"]
    bonuses = [store.explain("max_wal_size", id).bonus for id in ("intact", "apart", "none")]
    assert bonuses == pytest.approx([1.6, 1.1, 1])


@pytest.mark.parametrize(("revision", "ranking"), [("0001", "tfidf"), ("0002", "pivoted")])
def test_an_upgraded_store_keeps_its_ranking(tmp_path, revision, ranking):
    path = shutil.copy(Path(__file__).parents[1] / "fixtures" / f"{revision}.db", tmp_path)
    with Store(path) as store:
        store.add("12,500 dollars", id="price")
        store.reindex()
        assert store.stats().ranking == ranking
        assert (find(store, "12500"), find(store, "12500", ranking="relevance")) == ([], ["price"])


def test_a_negation_inside_a_group_excludes_every_form(store_of):
    store = store_of("moon carts", "moon", "sun")
    assert store.matches("(moon NOT cart) OR sun") == ["moon", "sun"]


@pytest.mark.parametrize("number", ["12,500", "12500"])
def test_a_number_after_a_sign_stands_for_both_spellings(store_of, number):
    store = store_of("12,500 dollars", "12500 dollars", "500 or 12 dollars")
    assert store.matches(f"+{number}") == ["12,500 dollars", "12500 dollars"]
    assert store.matches(f"dollars -{number}") == ["500 or 12 dollars"]


def test_a_file_is_found_by_a_form_that_only_its_name_holds(store_of, tmp_path):
    (path := tmp_path / "install.txt").write_text("Run the wizard.")
    store = store_of("wizard")
    store.add_files(path)
    assert store.matches("installing") == [store.file_id(path)]
