"""An index is only used by software that makes the same tokens as that which built it."""

import json
import unicodedata

import pytest

from tests.database.outside import dump, query
from tfidf_store import Analyzer, Store, StoreVersionError
from tfidf_store.analysis import analyzer, languages

ENGLISH = Analyzer(language="english")
VERSIONS = {
    "pystemmer": lambda patch, number: patch.setattr(languages, "stemmer_version", lambda: f"{number}.0.0"),
    "unicode": lambda patch, number: patch.setattr(unicodedata, "unidata_version", f"{number}.0.0"),
    "rules": lambda patch, number: patch.setattr(analyzer, "RULES_VERSION", number),
}
OLDER, NEWER = 1, 100


def make(path, **numbers):
    """Build a store as other versions would, with another stem for one of its words."""
    with pytest.MonkeyPatch.context() as patch:
        for name, number in numbers.items():
            VERSIONS[name](patch, number)
        with Store(path, analyzer=ENGLISH) as store:
            store.add("international waters", id="sea", metadata={"depth": 5})
            store.optimize()
    query(path, "UPDATE tfidf_tokens SET token = 'other' WHERE token LIKE 'intern%'")


@pytest.mark.parametrize("name", VERSIONS)
def test_an_index_built_with_an_older_version_is_rebuilt_once_on_opening(path, name):
    make(path, **{name: OLDER})
    steps = []
    for _ in range(2):
        with Store(path, progress=lambda *step: steps.append(step)) as store:
            assert (store.count("international", where={"depth": 5}), store.check()) == (1, [])
    assert steps == [(1, 1)]


def test_a_readonly_open_says_that_it_needs_rebuilding(path):
    make(path, pystemmer=OLDER)
    with pytest.raises(StoreVersionError, match="write access"):
        Store(path, readonly=True)


@pytest.mark.parametrize(
    "numbers", [*({name: NEWER} for name in VERSIONS), {"pystemmer": NEWER, "unicode": OLDER}], ids=str
)
def test_one_built_with_any_newer_version_is_refused_until_reindex(path, numbers):
    make(path, **numbers)
    before, newer = dump(path), next(iter(numbers))
    with Store(path) as store:
        for use in (lambda: store.search("international"), lambda: store.add("more")):
            with pytest.raises(StoreVersionError, match=f"{newer} {NEWER}.*reindex"):
                use()
        assert (store.get("sea").text, dump(path)) == ("international waters", before)
        store.reindex()
        assert store.count("international") == 1


def test_a_dependency_that_only_a_newer_release_knows_starts_no_rebuild(path):
    make(path)
    saved = json.dumps(ENGLISH.dependencies() | {"segmenter": "1.0"})
    query(path, f"UPDATE tfidf_settings SET dependencies = '{saved}'")
    before = dump(path)
    Store(path).close()
    assert dump(path) == before


def test_two_programs_that_differ_do_not_rebuild_in_turns(path, monkeypatch):
    make(path, pystemmer=OLDER)
    with monkeypatch.context() as patch:
        VERSIONS["pystemmer"](patch, OLDER)
        running = Store(path)
        running.add("calm waters")
    Store(path).close()
    rebuilt = dump(path)
    VERSIONS["pystemmer"](monkeypatch, OLDER)
    for older in (running, Store(path)):
        with older:
            for use in (older.search, older.add):
                with pytest.raises(StoreVersionError, match="pystemmer"):
                    use("waters")
    assert dump(path) == rebuilt
