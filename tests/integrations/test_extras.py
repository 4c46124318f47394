import importlib
import sys

import pytest

from tfidf_store import MissingExtraError


@pytest.mark.parametrize(("extra", "library"), [("langchain", "langchain_core"), ("mcp", "mcp")])
def test_a_missing_extra_says_how_to_install_it(monkeypatch, extra, library):
    for name in [library, *(name for name in sys.modules if name.startswith(f"{library}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, f"tfidf_store.integrations.{extra}", raising=False)
    with pytest.raises(MissingExtraError, match=rf"pip install '\.\[{extra}\]'"):
        importlib.import_module(f"tfidf_store.integrations.{extra}")
