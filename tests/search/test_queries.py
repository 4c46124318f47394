import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_store import Analyzer, Document, InvalidInputError, Store

CODE = ["modern c++ templates", "plain c pointers", "c# generics"]
FOLDED = ["Die Straße", "a café", "ﬁnance", "ＡＢＣ", "İstanbul"]
UNSPACED = ["我喜欢北京的天气", "東京タワーに行きました", "서울에서 살아요", "ฉันชอบกินข้าวผัด"]
PETS = ["cats and dogs", "dogs and cats", "cats alone", "a catalog"]


def ids(hits):
    return [hit.id for hit in hits]


@pytest.mark.parametrize(
    ("documents", "query", "found"),
    [
        (CODE, "c++", [0]),
        (CODE, "c#", [2]),
        (CODE, "+c++ -c#", [0]),
        (["ops meeting", "ticket OPS-42 is open"], "OPS-42", [1, 0]),
        (["we can’t log in"], "can't", [0]),
        (["refund window"], "how long is the refund window?", [0]),
        *[(FOLDED, query, [n]) for n, query in enumerate(["strasse", "cafe", "finance", "abc", "istanbul"])],
        (["किताब", "कुतुब"], "किताब", [0]),
        (UNSPACED, "天", [0]),
        (UNSPACED, '"北京的"', [0]),
        (UNSPACED, '"京北"', []),
        (UNSPACED, "+タワー", [1]),
        (PETS, '"cats and dogs"', [0]),
        (PETS, "“dogs and cats”", [1]),
        (PETS, '("cats and")', [0]),
        (PETS, "cats -dogs", [2]),
        (PETS, 'dogs -"cats and"', [1]),
        (PETS, "dogs -cats-and", [1]),
        (PETS, "+alone dogs", [2]),
        (PETS, "+unicorn dogs", []),
        (PETS, "catal*", [3]),
        (PETS, "cat* -dog* -alone", [3]),
        (PETS, "-dogs", []),
        (PETS, "--alone", [2]),
        (PETS, "catalog - alone", [2, 3]),
        (PETS, '"alone', [2]),
        (PETS, "title:alone", []),
        (PETS, "text:alone", [2]),
        (PETS, "note:alone", [2]),
    ],
)
def test_what_people_type(store_of, documents, query, found):
    assert ids(store_of(*documents).search(query)) == [documents[n] for n in found]


@pytest.mark.parametrize(("n", "query"), list(enumerate(["北京", "東京", "서울", "ข้าว"])))
def test_a_word_inside_a_sentence_ranks_its_own_document_first(store_of, n, query):
    assert store_of(*UNSPACED).search(query)[0].id == UNSPACED[n]


@pytest.mark.parametrize(
    "query", ['"open quote', "(x", "OR", "title:x", "http://b.c/d", "*", "-", "", '""', "+"]
)
def test_no_string_is_an_error(store_of, query):
    assert store_of(*PETS).search(query) == []


@pytest.mark.parametrize(
    "analyzer", [Analyzer(), Analyzer("english", ["a"], ngrams=2)], ids=["default", "rich"]
)
@given(st.text('+-*"“” ()aAb北京\0\ud800é~', max_size=12) | st.text(max_size=20), st.text(max_size=30))
def test_any_unicode_can_be_searched_and_highlighted(analyzer, query, other):
    with Store(":memory:", analyzer=analyzer, ranking="tfidf") as store:
        store.add(f"{other} {query}".encode(errors="replace").decode(), id="own")
        assert bool(store.search(query, literal=True)) == bool(analyzer.tokens(query))
        hits = store.search(query)
        assert store.count(query) == len(hits)
        store.suggest(query), store.complete(query), store.df(query), store.explain(query, "own")
        for hit in hits:
            assert 0 < hit.score <= 1
            edges = [edge for pair in hit.highlights for edge in pair]
            assert edges == sorted(edges) != []
            assert edges[-1] <= len(hit.text)
            assert "<" not in hit.snippet_html().replace("<mark>", "").replace("</mark>", "")


def test_literal_turns_operators_off(store_of):
    assert set(ids(store_of(*PETS).search('-alone "catalog*"', literal=True))) == {"cats alone", "a catalog"}


def test_match_all(store_of):
    store = store_of(*PETS)
    assert ids(store.search("dogs cat*", match="all")) == PETS[:2]
    assert store.search("dogs unicorn", match="all") == []


def test_a_phrase_stays_within_title_or_text(store_of):
    store = store_of(
        Document("york city", id="a", title="in new"), analyzer=Analyzer(title_weight=2, ngrams=2)
    )
    assert [store.count(f'"{phrase}"') for phrase in ["new york", "new in", "in new", "york city"]] == [
        0,
        0,
        1,
        1,
    ]
    assert (store.postings("new"), store.df("new york")) == ({"a": 2}, 0)


def test_a_prefix_finds_every_completion(store_of):
    assert store_of(*(f"item{n}" for n in range(1500))).count("item*") == 1500


def test_a_prefix_scores_as_one_word(store_of):
    store = store_of("zoo", "zoo gate", "zoo map", "zoology gate", "other", ranking="tfidf")
    scores = {hit.id: hit.score for hit in store.search("zoo*", ranking="bm25")}
    assert scores["zoology gate"] == scores["zoo gate"]
    assert store.search("zoo zoo* z*")[0].score <= 1
    assert (
        store.explain("zoo zoo* z*", "zoo").dot_product <= store.explain("zoo zoo* z*", "zoo").query_norm * 2
    )


def test_a_prefix_goes_by_real_words_when_stemming(store_of):
    store = store_of("running late", "happy days", analyzer=Analyzer("english"))
    assert (ids(store.search("runni*")), ids(store.search("happy*")), store.search("happin*")) == (
        ["running late"],
        ["happy days"],
        [],
    )


def test_a_stop_word_can_be_a_prefix(store_of):
    assert ids(store_of("the end", "theory", analyzer=Analyzer(stop_words=["the"])).search("the*")) == [
        "theory"
    ]


def test_function_words_are_dropped_only_from_loose_words(store_of):
    store = store_of("to be or not to be", "the rockets", "the end", analyzer=Analyzer("english"))
    assert ids(store.search("the rocket")) == ids(store.search("the rocket", match="all")) == ["the rockets"]
    assert ids(store.search('"not to be"')) == ids(store.search("to be")) == ["to be or not to be"]
    assert len(store.search("+the rocket")) == 2


def test_a_long_query_is_within_the_limit_and_a_huge_one_is_not(store_of):
    store = store_of("w9999 w1", "other")
    assert ids(store.search(" ".join(f"w{n}" for n in range(10_000)))) == ["w9999 w1"]
    with pytest.raises(InvalidInputError, match="1,000,000 characters"):
        store.search("w " * 500_001)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": -1}, "limit"),
        ({"limit": "3"}, "limit"),
        ({"offset": -1}, "offset"),
        ({"ranking": "pagerank"}, "pagerank.*bm25"),
        ({"match": "most"}, "most"),
        ({"min_score": float("nan")}, "min_score"),
        ({"per_source": 0}, "per_source"),
        ({"order_by": 3}, "key"),
    ],
)
@pytest.mark.parametrize("query", ["cats", ""])
def test_bad_options_are_named(store_of, query, options, message):
    with pytest.raises(InvalidInputError, match=message):
        store_of(*PETS).search(query, **options)


def test_empty_results(store_of):
    store = store_of(*PETS)
    assert (
        store_of().search("cats")
        == store.search("cats", limit=0)
        == store.search("cats", offset=10**30)
        == []
    )
    assert len(store.search("cats", limit=10**30)) == 3


def test_pages_neither_repeat_nor_skip_among_ties(store_of):
    store = store_of(*(Document(f"same text {'more' * (n % 2)}", id=str(n)) for n in range(50)))
    paged = [hit.id for offset in range(0, 50, 7) for hit in store.search("same", limit=7, offset=offset)]
    assert paged == [str(n) for n in [*range(0, 50, 2), *range(1, 50, 2)]]


def test_a_word_in_every_document_scores_0_under_classic(store_of):
    hits = store_of("the end", "the start", "the").search("the start", ranking="classic")
    assert [(hit.id, hit.score) for hit in hits] == [
        ("the start", pytest.approx(1)),
        ("the end", 0),
        ("the", 0),
    ]


def test_search_many(store_of):
    store = store_of(*PETS)
    options = {"limit": 1, "ranking": "bm25"}
    assert store.search_many(["dogs", "", "alone"], **options) == [
        store.search("dogs", **options),
        [],
        store.search("alone", **options),
    ]


def test_per_source_keeps_the_best_chunks_of_each(store_of):
    store = store_of("owl pellet in the long grass")
    store.add("owl owl. " * 60, id="many", chunk=2)
    store.add("An owl sat. The owl.", id="few", chunk=3)
    assert ids(store.search("owl", per_source=1)) == ["many#1", "few#2", "owl pellet in the long grass"]
    assert ids(store.search("owl", per_source=2, offset=1, limit=2)) == ["many#2", "few#2"]


def test_expand_finds_a_document_that_shares_no_word_with_the_query(store_of):
    documents = ["heart surgery cardiac valve", "cardiac valve repair", "cardiac secret", "garden tools"]
    store = store_of(
        *(Document(text, id=text, metadata={"open": "secret" not in text}) for text in documents)
    )
    assert ids(store.search("heart", expand=True)) == documents[:3]
    assert ids(store.search("heart", expand=True, where={"open": True})) == documents[:2]
    assert ids(store.search("heart -repair -secret", expand=True)) == documents[:1]
    assert ids(store.search("+heart", expand=True)) == documents[:1]
    assert all(0 < hit.score <= 1 for hit in store.search("hear*", expand=True))


@pytest.mark.parametrize("ranking", ["tfidf", "classic", "sklearn"])
def test_a_prefix_does_not_match_other_words_with_the_same_stem(store_of, ranking):
    store = store_of(
        "running late", "a good run", "run running", analyzer=Analyzer("english"), ranking=ranking
    )
    assert set(ids(store.search("runn*"))) == {"running late", "run running"}
    assert ids(store.search("good -runn*")) == ["a good run"]
    assert store.count("runn*") == 2
    assert store.search("runn*", where={"$id": "a good run"}) == []
    assert sum(term.contribution for term in store.explain("runn* run", "run running").terms) <= 1 + 1e-12


def test_a_prefix_in_a_script_without_spaces_is_more_than_its_last_character(store_of):
    store = store_of("我喜欢北京的天气", "京都の寺")
    assert ids(store.search("北京*")) == ids(store.search("+欢北京*")) == ["我喜欢北京的天气"]
    assert (store.complete("北京"), store.complete("北")) == (["北京"], ["北", "北京"])


def test_operators_see_an_ngram_whose_words_the_vocabulary_lacks(store_of):
    store = store_of(
        "pizza in new york", "pizza", analyzer=Analyzer(ngrams=2, vocabulary=["new york", "pizza"])
    )
    assert ids(store.search('pizza -"new york"')) == ["pizza"]
    assert (
        ids(store.search('"new york"'))
        == ids(store.search("new york pizza", match="all"))
        == ["pizza in new york"]
    )
    assert store.search('"new york"')[0].highlights == [(9, 12), (13, 17)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda store: store.count("cats", limit=3), "'limit'"),
        (lambda store: store.count(ranking="pagerank"), "pagerank"),
        (lambda store: store.search_many(["cats"], limt=3), "'limt'"),
        (lambda store: store.search_many(None), "several queries"),
        (lambda store: store.similar(text=0), "string"),
        (lambda store: store.matrix().transform(None), "several texts"),
        (lambda store: store.backup(None), "not a path"),
        (lambda store: store.backup("a\0b"), "not a path"),
        (lambda store: store.add_files("a.txt", encoding="idna"), "encoding"),
    ],
)
def test_bad_arguments_are_named(store_of, call, message):
    with pytest.raises(InvalidInputError, match=message):
        call(store_of(*PETS))
