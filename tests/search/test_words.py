"""Words as people write them: compounds, camel case, stars, and the names of files."""

import pytest

from tfidf_store import Analyzer, Document, Store

ENGLISH = Analyzer("english")
RANKINGS = ["pivoted", "bm25", "tfidf", "sklearn", "classic"]


def ids(hits):
    return [hit.id for hit in hits]


def marked(hit):
    return [hit.text[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    "analyzer", [Analyzer(), ENGLISH, Analyzer(chars=3)], ids=["plain", "stems", "chars"]
)
@pytest.mark.parametrize(
    ("intact", "parts", "query"),
    [
        ("Release 3.1.4 repairs the exporter", "Release 3.4.1 adds themes", "3.1.4"),
        (
            "Write to kim.lee@example.org about the parcel",
            "Ask kim.park@example.org or Lee",
            "kim.lee@example.org",
        ),
        ("Call make_archive " + "and then go on reading " * 50, "make archive", "make_archive"),
        ("Install python3-requests from the archive", "python3 requests", "python3-requests"),
        ("The lift won't start", "Our team won", "won't"),
        ("The lift won't start", "Our team won", "won’t"),
        ("The linker writes a.out unless told otherwise", "a way out", "a.out"),
        ("Then loadInvoiceTotals sums up every line of it", "load invoice totals", "loadInvoiceTotals"),
    ],
)
def test_an_intact_compound_beats_its_parts(store_of, analyzer, intact, parts, query):
    store = store_of(parts, intact, analyzer=analyzer)
    for ranking in RANKINGS:
        hits = store.search(query, ranking=ranking)
        assert ids(hits) == [intact, parts], ranking
        assert ranking in ("pivoted", "bm25") or 0 <= hits[1].score < hits[0].score <= 1
        assert store.explain(query, intact, ranking=ranking).score == pytest.approx(hits[0].score)


def test_a_text_is_still_at_cosine_1_from_itself(store_of):
    store = store_of("well-known make_archive", "other", ranking="tfidf")
    assert store.search("well-known make_archive")[0].score == pytest.approx(1)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("invoice totals", ["loadInvoiceTotals"]),
        ('"invoice totals"', ["loadInvoiceTotals"]),
        ("invo* tot*", ["loadInvoiceTotals"]),
        ("https connection", ["an https connection", "HTTPSConnection"]),
        ("httpsconnection", ["HTTPSConnection"]),
        ("HTTPSConnection", ["HTTPSConnection", "an https connection"]),
        ("connection -HTTPSConnection", ["an https connection"]),
        ("connection -(HTTPSConnection)", ["an https connection"]),
        ("iPhone", []),
    ],
)
def test_camel_case_with_all_words_required(store_of, query, found):
    store = store_of("loadInvoiceTotals", "HTTPSConnection", "an https connection", "a phone")
    assert set(ids(store.search(query, match="all"))) == set(found)


def test_signs_can_end_a_prefix(store_of):
    store = store_of("g++ compiler", "gnome games")
    assert ids(store.search("g++*")) == ids(store.search("g+*")) == ["g++ compiler"]
    assert store.complete("g++") == store.complete("g+") == ["g++"]
    assert store.count("g*") == store.count("(g*),") == 2
    assert store.count("g *") == store.count("g /*") == store.count("gmaes ~") == 0


@pytest.mark.parametrize(
    "analyzer",
    [ENGLISH, Analyzer(stop_words="english"), Analyzer(chars=3), Analyzer("english", ngrams=2)],
    ids=["stems", "stop words", "chars", "ngrams"],
)
@pytest.mark.parametrize("match", ["any", "all"])
def test_a_star_never_loses_a_match(store_of, analyzer, match):
    texts = [
        "pdf viewer",
        "to go",
        "to be",
        "the pdf",
        "load the totals",
        "loadTotals",
        "a theory",
        "viewers",
    ]
    store = store_of(*texts, analyzer=analyzer)
    for query in [
        "pdf viewers",
        "+viewers",
        "pdf the",
        "pdf +the",
        "to be",
        "loadTotals",
        "text:viewers",
        "pdf-viewers",
    ]:
        before = set(ids(store.search(query, match=match)))
        assert before <= set(ids(store.search(query + "*", match=match))), query
        assert store.search(query + "*", match=match) == store.search(query, match=match, prefix=True)


def test_a_starred_word_is_marked_by_its_stem_too(store_of):
    [hit] = store_of("pdf viewer", analyzer=ENGLISH).search("pdf viewers*", match="all")
    assert marked(hit) == ["pdf", "viewer"]


def test_operators_go_by_whole_words_under_character_ngrams(store_of):
    titled = Document("tool", id="titled", title="postgresql client")
    store = store_of("postgresql server", "postfix server", titled, analyzer=Analyzer(chars=3))
    assert ids(store.search("postgrsql servr"))[0] == "postgresql server"
    assert ids(store.search('"postfix server"')) == ids(store.search("+postf*")) == ["postfix server"]
    assert (
        ids(store.search("server -postfix")) == ids(store.search("+text:postgresql")) == ["postgresql server"]
    )
    assert ids(store.search('title:"postgresql client"')) == ids(store.search("+title:postg*")) == ["titled"]
    assert ids(store.search("server -(postfix nginx)")) == ["postgresql server"]
    assert store.suggest("postgrsql") == "postgresql"


@pytest.fixture(params=[Analyzer(), ENGLISH], ids=["plain", "stems"])
def notes(request, tmp_path):
    files = {
        "baking/Sourdough recipe.txt": "Flour, water and salt. Fold it, and wait until the morning.",
        "baking/copy.txt": "Flour, water and salt. Fold it, and wait until the morning.",
        "diary.txt": "Tried a sourdough recipe.",
        "music.txt": "A long page about scales and chords, with the notes of each one of them.",
    }
    (tmp_path / "notes/baking").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / "notes" / name).write_text(text)
    with Store(tmp_path / "store.db", analyzer=request.param) as store:
        store.sync(tmp_path / "notes")
        yield store


def stems(hits):
    return [hit.id.rpartition("/")[2].removesuffix(".txt") for hit in hits]


@pytest.mark.parametrize("ranking", ["pivoted", "bm25"])
@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("sourdough recipe", ["Sourdough recipe", "diary"]),
        ('"sourdough recipe"', ["Sourdough recipe", "diary"]),
        ("sourd*", ["Sourdough recipe", "diary"]),
        ("sourdogh~", ["Sourdough recipe", "diary"]),
        ("baking flour", ["Sourdough recipe", "copy"]),
        ("flour -copy", ["Sourdough recipe"]),
        ("notes", ["music", "Sourdough recipe", "copy", "diary"]),
        ("text:sourdough", ["diary"]),
    ],
)
def test_names_and_folders_are_searched(notes, ranking, query, found):
    hits = stems(notes.search(query, ranking=ranking, match="all"))
    assert (hits[0], sorted(hits)) == (found[0], sorted(found))


def test_names_are_no_part_of_vectors(notes):
    named, copy = (hit.id for hit in notes.search("flour"))
    assert stems(notes.search("sourdough", ranking="tfidf")) == ["diary"]
    assert notes.similarity(named, copy) == pytest.approx(1)
    assert notes.df("copy") == 0


def test_a_word_in_a_name_is_not_misspelt(notes):
    assert notes.suggest("music") is notes.suggest("baking") is None
    assert notes.suggest("musci") == (None if notes.analyzer.language else "music")


def test_explain_shows_the_name(notes):
    hit = notes.search("sourdough")[0]
    why = notes.explain("sourdough", hit.id)
    earned = {term.token: term.contribution for term in why.terms if term.is_bonus}
    assert earned == pytest.approx({"name:sourdough": 0.25, "name:(all words)": 0.75})
    assert (why.cosine, why.bonus, why.score) == pytest.approx((0, hit.score, hit.score))


@pytest.mark.parametrize("match", ["any", "all"])
@pytest.mark.parametrize(
    ("query", "found"),
    [("won't", []), ("Won’t start", [0]), ("won't start -x", [0]), ("won't sta*", [0]), ("won", [0, 1])],
)
def test_stop_words_leave_no_other_word_of_a_negated_verb(store_of, query, found, match):
    texts = "The lift won't start", "Our team won"
    store = store_of(*texts, analyzer=Analyzer(stop_words="english"))
    assert sorted(ids(store.search(query, match=match))) == sorted(texts[n] for n in found)
