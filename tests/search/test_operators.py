"""Fields, typos, synonyms, proximity and groups, by example. test_any_query.py has their scores."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.search.query_oracle import edits
from tfidf_store import Analyzer, Document, InvalidInputError, Store

TEXTS = ["red fox", "red old sly fox", "blue fox", "blue owl", "owl or not"]
PIECES = [
    *'()""~*+- ',
    " ",
    " ",
    "AND",
    "OR",
    "NOT",
    "title:",
    "text:",
    "~2",
    "red",
    "Fox",
    "owls",
    "the",
    "é",
]


def ids(hits):
    return [hit.id for hit in hits]


def marked(hit):
    return [hit.text[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("red AND fox", [0, 1]),
        ("red OR owl", [0, 1, 3, 4]),
        ("fox NOT red", [2]),
        ("fox AND NOT red", [2]),
        ("fox NOT NOT owl", [0, 1, 2, 3, 4]),
        ("sly OR blue AND owl", [1, 3]),
        ("(sly OR blue) AND fox", [1, 2]),
        ("(sly OR blue)AND(fox)", [1, 2]),
        ("owl blue AND fox", [2]),
        ('"red fox" OR "blue owl"', [0, 3]),
        ("fox -(sly blue)", [0]),
        ("owl +(sly blue)", [1, 2, 3]),
        ("(fox NOT red) old", [1, 2]),
        ("sly (-red)", [0, 1]),
        ("(sly(x) OR blue) AND fox", [2]),
        ("NOT red", []),
        ("sly OR", [1, 4]),
        ("sly NOT", [1, 4]),
        ("sly and owl", [1, 3, 4]),
        ("((blue AND owl", [3]),
        ("blue) AND (owl", [3]),
        ("sly AND ()", [1]),
        ('"fox red"~0', [0]),
        ('"fox red"~1', [0]),
        ('"fox red"~2', [0, 1]),
        ('fox -"fox red"~1', [1, 2]),
        ('"fox fox"~9', []),
        ('"fox red"~' + "9" * 5000, [0, 1]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_operators(store_of, query, found):
    assert sorted(map(TEXTS.index, ids(store_of(*TEXTS).search(query)))) == found


def test_proximity_never_spans_two_fields(store_of):
    assert store_of(Document("fox", title="red")).count('"red fox"~99') == 0


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("(" * 5000 + 'blue "sly fox"' + ")" * 5000, 1),
        ("(" * 5000 + "red AND sly", 1),
        ("(red AND " * 20 + "sly" + ")" * 20, 1),
        ("NOT " * 5000 + "sly", 1),
        (" OR ".join(f"w{n}" for n in range(3000)) + " OR sly", 1),
        (" ".join(f"w{n}-x" for n in range(3000)) + " sly", 1),
    ],
    ids=range(6),
)
def test_long_and_deep_queries_are_answered(store_of, query, count):
    assert store_of(*TEXTS).count(query) == count


@pytest.mark.parametrize(
    "core", ["-(red sly)", "(owl -red)", "NOT (red sly)", "+(owl sly)", "title:(a b)", "(owl OR sly) AND red"]
)
def test_parentheses_keep_their_meaning_or_are_refused(store_of, core):
    store = store_of(*TEXTS)
    assert store.search("fox " + "(" * 19 + core + ")" * 19) == store.search(f"fox ({core})")
    for depth in (20, 5000):
        query = "fox " + "(" * depth + core + ")" * depth
        with pytest.raises(InvalidInputError, match="parentheses over 20 deep"):
            store.search(query)
        assert store.search(query, literal=True) == store.search(f"fox {core}", literal=True)


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (" ".join(f"w{n}*" for n in range(1025)), {}, "over 1,024 prefixes"),
        (" ".join(f"word{n}" for n in range(1025)), {"typos": True}, "over 1,024"),
        ("red", {"synonyms": {"red": [f"w{n}" for n in range(1025)]}}, "over 1,024"),
        ("red", {"synonyms": ["red"]}, "synonyms must map"),
        ("red", {"synonyms": {"red": "blue"}}, "'red' to 'blue'"),
        ("", {"synonyms": {"red": [3]}}, "'red' to .3."),
    ],
    ids=range(6),
)
def test_what_is_refused(store_of, query, options, message):
    with pytest.raises(InvalidInputError, match=message):
        store_of(*TEXTS).search(query, **options)


@pytest.fixture(params=[None, "english"])
def shop(store_of, request):
    return store_of(
        Document("Runs on batteries", id="drill", title="Acme <drill>", metadata={"brand": "Big Tools"}),
        Document(
            "Not by Acme, and no drill", id="saw", title="Running saw", metadata={"brand": ["Acme", "Tools"]}
        ),
        analyzer=Analyzer(request.param, title_weight=2, fields={"brand": 3}),
    )


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("title:acme", ["drill"]),
        ("text:acme", ["saw"]),
        ("brand:acme", ["saw"]),
        ("text:tools", []),
        ('brand:"big tools"', ["drill"]),
        ('brand:"acme tools"', []),
        ('text:"acme drill"', []),
        ('text:"acme drill"~2', ["saw"]),
        ("title:runn*", ["saw"]),
        ("text:runn*", []),
        ("text:batterys~", ["drill"]),
        ("title:dril~", ["drill"]),
        ("title:(saw OR batteries)", ["saw"]),
        ("acme -brand:big", ["saw"]),
        ("maker:big", ["drill"]),
        ("title: batteries", ["drill"]),
    ],
)
def test_fields(shop, query, found):
    assert ids(shop.search(query)) == found


def test_a_field_is_marked_only_where_it_was_sought(shop):
    assert shop.search("title:drill")[0].title_html() == "Acme &lt;<mark>drill</mark>&gt;"
    [hit] = shop.search("title:saw title:acme text:drill -batteries")
    assert (hit.title_html(), marked(hit)) == ("Running <mark>saw</mark>", ["drill"])


def test_a_hit_without_a_title(store_of):
    assert store_of("fox").search("fox")[0].title_html() == ""


def test_the_last_word_may_be_unfinished(store_of):
    store = store_of(*TEXTS)
    assert ids(store.search("blue o", prefix=True, match="all")) == ["blue owl"]
    assert ids(store.search("blue AND o", prefix=True)) == ["blue owl"]
    assert ids(store.search("-sl", prefix=True, literal=True)) == ["red old sly fox"]
    assert store.count("bl ow", prefix=True) == store.count("blue -o", prefix=True) == 2
    assert store.count("bl ", prefix=True) == store.count('"blue o"', prefix=True) == 0


@pytest.mark.parametrize("analyzer", [Analyzer(), Analyzer("english")], ids=["plain", "stems"])
def test_typos(store_of, analyzer):
    store = store_of("pdf viewer", "pdf maker", "farm page", "form page", "1999", analyzer=analyzer)
    [hit] = store.search("pdf veiwer", typos=True, match="all")
    assert marked(hit) == ["pdf", "viewer"]
    assert ids(store.search("form", typos=True)) == ids(store.search("form~")) == ["form page", "farm page"]
    assert ids(store.search("page -form", typos=True)) == ["farm page"]
    assert (store.count("pdx", typos=True), store.count("pdx~"), store.count("1998~")) == (0, 2, 0)
    assert store.count('"pdf veiwer"', typos=True) == 0


@given(
    st.lists(st.text("abя", min_size=1, max_size=10), min_size=1, max_size=30),
    st.text("abя", min_size=3, max_size=10),
)
def test_near_spellings_are_those_within_the_edits(words, typed):
    words = {*words, typed[1:], typed[:1] + typed[2:0:-1] + typed[3:], typed + "ab"}
    with Store(":memory:") as store:
        store.add_many(Document(word, id=word) for word in words)
        expected = {word for word in words if edits(word, typed) <= (1 if len(typed) < 8 else 2)}
        assert set(ids(store.search(typed + "~", limit=99))) == expected


def test_synonyms(store_of):
    store = store_of(
        "postgresql client", "nyc pizza", "new york bagels", "york is new", analyzer=Analyzer("english")
    )
    options = {
        "synonyms": {"Postgres": ["PostgreSQL"], "NYC": ["new york"], "big apples": ["nyc"]},
        "match": "all",
    }
    [hit] = store.search("postgres client", **options)
    assert marked(hit) == ["postgresql", "client"]
    assert set(ids(store.search("nyc", **options))) == {"nyc pizza", "new york bagels"}
    assert ids(store.search("big apple pizza", **options)) == ["nyc pizza"]
    assert store.search("apple pizza", **options) == store.search('"postgres client"', **options) == []


def test_postings_worked_out_in_a_transaction_do_not_outlast_its_rollback(store_of):
    store = store_of(*TEXTS)
    with suppress(KeyError), store.transaction():
        store.remove("red old sly fox")
        assert store.count("+(sl* OR owl)") == 2
        raise KeyError
    assert store.count("+(sl* OR owl)") == 3


ANALYZERS = [
    Analyzer(),
    Analyzer("english", title_weight=2),
    Analyzer(stop_words=["the"], ngrams=2, vocabulary=["red fox", "owls"]),
    Analyzer("english", chars=3),
]


@pytest.fixture(scope="module", params=ANALYZERS, ids=["plain", "stems", "vocabulary", "chars"])
def woods(request):
    with Store(":memory:", analyzer=request.param, ranking="tfidf") as store:
        texts = [*TEXTS, "the redFox", "red-fox owls", "the owls", "é", "red"]
        store.add_many(
            Document(text, id=text, title=title) for text, title in zip(texts, texts[::-1], strict=True)
        )
        yield store


@given(
    st.lists(st.sampled_from(PIECES), max_size=12).map("".join),
    st.sampled_from(["any", "all"]),
    st.booleans(),
)
def test_any_mixture_of_operators_can_be_searched_and_explained(woods, query, match, is_loose):
    options = {"match": match, "typos": is_loose, "prefix": is_loose}
    hits = woods.search(query, **options)
    woods.suggest(query)
    for hit in hits[:2]:
        why = woods.explain(query, hit.id, **options)
        assert sum(term.contribution for term in why.terms) == pytest.approx(hit.score)
        assert "<mark>" in hit.title_html() + hit.snippet_html()


@pytest.mark.parametrize("match", ["any", "all"])
@pytest.mark.parametrize(
    "query",
    [
        "red fox",
        "the",
        "The Owls, é?",
        "the red-fox (redFox)",
        "the.owls red_fox, or not-the",
        '"red fox"',
        '"fox red"~0',
        "+the +owls",
        "title:red",
        'title:"red fox"',
    ],
)
def test_the_commonest_shapes_mean_what_the_full_grammar_makes_of_them(woods, query, match):
    quick, full = (woods.search(query, match=match, synonyms=each) for each in (None, {}))
    assert [hit.score for hit in quick] == pytest.approx([hit.score for hit in full], abs=1e-12)
    marks = [[(hit.id, hit.highlights, hit.title_html()) for hit in hits] for hits in (quick, full)]
    assert marks[0] == marks[1]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("p q r a AND b s t u", ["a b"]),
        ("p q r NOT a b s t u", ["b"]),
        ("p q r\n-a s t b u", ["b"]),
        ("+(p q a r s) t u b", ["a", "a b"]),
        ("p q r a ) AND b s t u", ["a b"]),
    ],
)
def test_an_operator_among_many_words_binds_only_its_neighbours(store_of, query, found):
    assert sorted(hit.id for hit in store_of("a", "b", "a b").search(query, ranking="pivoted")) == found
