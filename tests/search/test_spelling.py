import pytest

from tfidf_store import Analyzer, Document


@pytest.fixture(params=[Analyzer(), Analyzer("english", ngrams=2)], ids=["default", "stemming"])
def store(store_of, request):
    texts = {"zebra crossing": "a", "running shoes": "a", "running late": "a", "runs daily": "b", "Café": "b"}
    documents = [Document(text, id=text, metadata={"tenant": tenant}) for text, tenant in texts.items()]
    return store_of(*documents, analyzer=request.param)


def test_completions_are_real_words_commonest_first(store):
    assert store.complete("Ru") == store.complete("nice ru") == ["running", "runs"]
    assert (store.complete("ru", 1), store.complete("café"), store.complete("")) == (
        ["running"],
        ["café"],
        [],
    )


def test_suggestions_keep_the_rest_of_the_query(store):
    assert store.suggest("zebar") == "zebra"
    assert (
        store.suggest('+Zebra "runnign shoos" -latte dail* 2024')
        == '+Zebra "running shoes" -latte dail* 2024'
    )
    assert store.suggest("zebra shoes") is store.suggest("xylophone") is store.suggest("") is None


def test_removed_words_are_not_offered(store):
    assert store.complete("zeb") == ["zebra"]
    store.remove("zebra crossing", "running shoes", "running late")
    assert (store.complete("zeb"), store.suggest("zebar"), store.complete("ru")) == ([], None, ["runs"])


def test_other_tenants_words_are_not_offered(store):
    where = {"tenant": "b"}
    assert (store.complete("ru", where=where), store.suggest("zebar", where=where)) == (["runs"], None)
    assert store.suggest("dialy", where=where) == "daily"


def test_a_page_respells_the_query_as_its_options_read_it(store_of):
    store = store_of("psql verbose rocket rock", ranking="pivoted")
    assert store.search_page("psql -verbse").suggestion is None
    assert store.search_page("psql -verbse", literal=True).suggestion == "psql -verbose"
    assert store.search_page("rocke").suggestion == "rock"
    assert store.search_page("rocke", prefix=True).suggestion is None
    assert store.search_page("rockat", prefix=True).suggestion == "rocket"


@pytest.mark.parametrize("analyzer", [Analyzer(), Analyzer("greek"), Analyzer(chars=3)], ids=range(3))
@pytest.mark.parametrize(
    ("text", "typed", "word"),
    [
        ("ο κόσμος", "κοσ", "κόσμος"),
        ("Ο ΚΟΣΜΟΣ", "κόσ", "κοσμος"),
        ("die Straße", "stras", "straße"),
        ("los an\u0303os", "an", "años"),
        ("Ёлка", "ел", "ёлка"),
        ("یک کتابی", "کت", "کتابی"),
        ("İstanbul", "ist", "istanbul"),
        ("ﬁ\u00adnance", "fin", "finance"),
        ("meinKäse", "kas", "käse"),
        ("filler é " * 3000 + "smørrebrød", "smo", "smørrebrød"),
    ],
    ids=range(10),
)
def test_words_are_offered_as_they_are_written(store_of, analyzer, text, typed, word):
    store = store_of(Document(text, id="a"), analyzer=analyzer)
    assert store.complete(typed) == [word]
    assert store.suggest(word + "q") == store.search_page(word + "q").suggestion == word
    assert store.count(f"+{word}") == 1


def test_the_spelling_comes_from_a_live_document_that_passes_the_filter(store_of):
    store = store_of(
        Document("résumé", id="gone"),
        Document("resumé", metadata={"tenant": "a"}),
        Document("Resume", title="é", metadata={"tenant": "b"}),
    )
    store.remove("gone")
    assert (store.complete("res"), store.complete("res", where={"tenant": "b"})) == (["resumé"], ["resume"])


def test_words_of_titles_fields_and_file_names_are_offered_as_written(store_of, tmp_path):
    document = Document("text", title="Crème", metadata={"city": ["Málaga"]})
    store = store_of(document, analyzer=Analyzer(fields={"city": 1}))
    (tmp_path / "λόγος.txt").write_text("text")
    store.add_files(tmp_path)
    assert (store.complete("cr"), store.complete("mal")) == (["crème"], ["málaga"])
    assert store.suggest("λογοος") == "λόγος"


def test_a_word_that_is_found_by_another_form_is_not_respelt(store_of):
    own = Document("the bike is parked", metadata={"tenant": "a"})
    store = store_of(own, Document("we bake bread", metadata={"tenant": "b"}), ranking="relevance")
    assert store.suggest("bakes bikes") is None
    # Another tenant's form changes nothing.
    assert store.suggest("bake", where={"tenant": "a"}) == "bike"
    assert store.suggest("barked", where={"tenant": "a"}) == "parked"
    store.add("the dog barks", metadata={"tenant": "b"})
    assert (store.suggest("barked"), store.suggest("barked", where={"tenant": "a"})) == (None, "parked")
    store.reindex(ranking="pivoted")
    assert store.suggest("bikes") == "bike"
