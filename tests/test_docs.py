"""The README and the pages under docs/ are true and complete.

A page's `python` blocks run in order, and a `text` block right after one is what it prints. Its `console`
blocks run too. Mark a block `py` or `sh` to leave it unrun.
"""

import dataclasses
import inspect
import os
import re
from pathlib import Path

import pytest

import tfidf_store
from tests.cli.conftest import cli, empty_folder  # noqa: F401
from tests.cli.test_docs import run_stage
from tfidf_store import Store

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
API = PAGES["docs/api.md"]

PYTHON = re.compile(r"(?ms)^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?")
CONSOLE = re.compile(r"(?ms)^```console\n(.*?)^```\n")
COMMAND = re.compile(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)")
FENCED = re.compile(r"(?ms)^```.*?^```$")

PUBLIC = {name: getattr(tfidf_store, name) for name in tfidf_store.__all__}
RECORDS = {
    name: getattr(each, "_fields", None) or [field.name for field in dataclasses.fields(each)]
    for name, each in PUBLIC.items()
    if dataclasses.is_dataclass(each) or hasattr(each, "_fields")
}
METHODS = [name for name, _ in inspect.getmembers(Store, inspect.isfunction) if not name.startswith("_")]


def pages_with(pattern):
    return [page for page, text in PAGES.items() if pattern.search(text)]


def names_in_code(text):
    return set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", FENCED.sub("", text)))))


def documented_members(name):
    [section] = re.findall(rf"(?ms)^## [^\n]*`{name}`(.*?)(?=^## |\Z)", API)
    return names_in_code(section)


def public(names):
    return {name for name in names if not name.startswith("_")}


def call_of(name, method):
    """Return a method's signature as the reference spells it: without `self` and types."""
    parameters = [each for each in inspect.signature(method).parameters.values() if each.name != "self"]
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return f"`{name}{bare}`".replace("'", '"')


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", path.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = (ROOT / page).parent / name if name else ROOT / page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", pages_with(PYTHON))
def test_python_examples(page, capsys, request):
    namespace = {"__name__": "__main__"}
    for block in PYTHON.finditer(PAGES[page]):
        if ".embed()" in block[1]:
            request.getfixturevalue("real_model")
        lines_before = "\n" * PAGES[page].count("\n", 0, block.start(1))  # So a traceback points at the page.
        exec(compile(lines_before + block[1], ROOT / page, "exec"), namespace)
        printed = capsys.readouterr().out
        assert block[2] is None or printed == block[2]


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", pages_with(CONSOLE))
def test_console_examples(page, cli, request):  # noqa: F811
    for block in CONSOLE.findall(PAGES[page]):
        assert block.startswith("$ ")
        if "tfidf-store embed" in block:
            request.getfixturevalue("real_model")
        for command, expected in COMMAND.findall(block):
            printed = ""
            for stage in command.split(" | "):
                printed = run_stage(cli, stage, printed)
            assert printed == expected, command


@pytest.mark.parametrize("page", PAGES)
def test_no_example_escapes_the_runners(page):
    text = PAGES[page]
    opened = re.findall(r"(?i)(?:```|~~~) *(?:python|pycon|console)", text)
    assert len(opened) == len(PYTHON.findall(text)) + len(CONSOLE.findall(text))


def test_every_public_name_is_documented():
    assert set(tfidf_store.__all__) - names_in_code(API) == set()


@pytest.mark.parametrize("name", METHODS)
def test_every_method_is_documented_with_its_signature(name):
    assert call_of(name, getattr(Store, name)) in API


def test_the_store_is_documented():
    assert call_of("Store", Store.__init__) in API
    assert public(dir(Store)) - documented_members("Store") == set()


def test_every_member_of_a_hit_is_documented():
    with Store(":memory:") as store:
        store.add("rocket")
        [hit] = store.search("rocket")
    assert public(dir(hit)) - documented_members("Hit") == set()


@pytest.mark.parametrize("name", RECORDS)
def test_every_field_is_documented(name):
    assert public(RECORDS[name]) - documented_members(name) == set()


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", FENCED.sub("", PAGES[page]))
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose)
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_links_to_every_page():
    assert {page for page in PAGES if f"]({page})" not in PAGES["README.md"]} == {"README.md"}


def test_the_changelog_has_this_release():
    assert f"\n## {tfidf_store.__version__}\n" in PAGES["CHANGELOG.md"]
