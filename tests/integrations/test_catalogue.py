"""The catalogue recipe in docs/apps.md, on a few packages and on all of Debian's."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/apps.md").read_text("utf-8")
[(RECIPE, AFTER)] = re.findall(r"(?ms)^## A catalogue$.*?^```py\n(.*?)^```(.*?)^## ", PAGE)
FIRST_HITS = dict(re.findall(r"(?m)^\| `(.*)` \| ([\w-]+)", AFTER))

PACKAGES = [
    ("git-doc", "doc", "git", "git manual: all about git"),
    ("git", "vcs", "", "distributed revision control system"),
    ("xpdf", "text", "", "PDF viewer"),
    ("mupdf", "text", "", "PDF viewer"),
    ("mupdf-extras", "graphics", "git (>= 2), xv | mupdf:any", "tools for PDF files"),
    ("postgresql-client", "database", "", "front-end programs"),
]


def run_recipe():
    names = {}
    exec(RECIPE, names)
    return names, lambda query: names["store"].search_page(query, **names["options"]).hits[0].id


def test_on_a_few_packages(monkeypatch):
    entry = "Package: {}\nSection: {}\nDepends: {}\nDescription: {}\n\n".format
    monkeypatch.setattr(
        subprocess, "check_output", lambda *_, **__: "".join(entry(*each) for each in PACKAGES)
    )
    names, first = run_recipe()
    assert [hit.id for hit in names["page"].hits] == ["mupdf", "xpdf"]
    assert names["page"].facets == {"section": {"text": 2}}
    assert (first("git"), first("postgres client")) == ("git", "postgresql-client")


@pytest.mark.usefixtures("public_data")
def test_on_debians_packages():
    if not shutil.which("apt-cache") or 'VERSION_ID="12"' not in Path("/etc/os-release").read_text():
        pytest.skip("the figures are Debian 12's")
    names, first = run_recipe()
    popular = [name for name, _ in names["dependents"].most_common() if name in names["store"]][:500]
    assert sum(first(name) == name for name in popular) >= 495
    assert len(FIRST_HITS) == 6
    assert {query: first(query) for query in FIRST_HITS} == FIRST_HITS
