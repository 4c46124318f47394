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
        ["cafe"],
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
    store = store_of("psql verbose rocket rock")
    assert store.search_page("psql -verbse").suggestion is None
    assert store.search_page("psql -verbse", literal=True).suggestion == "psql -verbose"
    assert store.search_page("rocke").suggestion == "rock"
    assert store.search_page("rocke", prefix=True).suggestion is None
    assert store.search_page("rockat", prefix=True).suggestion == "rocket"
