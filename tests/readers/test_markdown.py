import json

import pytest

from tests.readers.test_files import failure


@pytest.mark.parametrize(
    ("source", "title", "text"),
    [
        ("# C#\nbody", "C#", "\nbody"),
        ("# Alone", "Alone", ""),
        ("\n# Big day ##\n\nbody", "Big day", "\n\n\nbody"),
        ("Big day\n===\nbody", "Big day", "\n===\nbody"),
        ("---\ntitle: 'A: b'\nkind: x\n---\n# A: b\nbody", "A: b", "\n\n\n\n\nbody"),
        ('---\ntitle: "Guide" # draft\n---\n# B\n', "Guide", "\n\n\n# B\n"),
        ('---\ntitle: "\\ud83c\\udf5e"\ntags: ~\naliases: [[Loaf]]\n---\n', "🍞", "\n\n\nLoaf\n\n"),
        ("---\ntitle: 1.10\n---", "1.10", "\n\n"),
        ("---\n---\nbody\n---\n", None, "\n\nbody\n---\n"),
        ("```\n# comment\n```", None, "```\n# comment\n```"),
        ("#tag\ntitle: no", None, "#tag\ntitle: no"),
        ("![dot](data:image/png;base64,iVBORw0K+/==) here", None, "![dot]() here"),
    ],
)
def test_the_title_leaves_the_text_but_its_line_stays(read, source, title, text):
    found = read("a.md", source)
    assert (found.title, found.text, found.has_lines) == (title, text, True)


def test_front_matter_is_metadata_and_its_names_are_searched(read):
    source = """---
tags: "#bread, baking 2024"
aliases:
  - Levain
  - 1.10
date: 2024-01-31
serves: 4
quoted: "4"
draft: true
country: no
code: 007
time: 12:30
empty:
oven: {heat: 250.5}
---
Feed it.
"""
    found = read("a.md", source.replace("\n", "\r\n"))
    assert found.metadata == {
        "tags": ["bread", "baking", "2024"],
        "aliases": ["Levain", "1.10"],
        "date": "2024-01-31",
        "serves": 4,
        "quoted": "4",
        "draft": True,
        "country": "no",
        "code": "007",
        "time": "12:30",
        "empty": None,
        "oven": {"heat": 250.5},
    }
    lines = {number: line for number, line in enumerate(found.text.split("\n"), 1) if line}
    assert lines == {2: "bread, baking, 2024", 4: "Levain,", 5: "1.10", 16: "Feed it."}


@pytest.mark.parametrize(
    "block",
    [
        "Just a sentence between two rules.",
        "## A heading",
        "a:\n &a [*a]",
        "a:\n " + "[" * 40_000 + "]" * 40_000,
        "a0: &a0 x\n" + "".join(f"a{n + 1}:\n &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(25)),
    ],
    ids=lambda block: block[:10],
)
def test_a_block_that_is_no_sound_mapping_stays_text(read, block):
    source = f"---\n{block}\n---\nbody"
    found = read("a.md", source)
    assert (found.text, found.metadata) == (source, {})


def test_a_python_tag_runs_nothing(read, tmp_path):
    found = read("a.md", f"---\na: !!python/object/apply:os.mkdir ['{tmp_path}/made']\n---\n")
    assert found.metadata == {"a": [f"{tmp_path}/made"]}
    assert not (tmp_path / "made").exists()


def test_headings_are_found_outside_code(read):
    source = "---\na: 1\n---\nwords\n## One\n~~~sh\n# comment\n~~~\n\nTwo\n---\n```x``` y\n### Three ###\n"
    assert read("a.md", source).headings == ((4, 2, "One", 1), (9, 2, "Two", 2), (12, 3, "Three", 1))


def test_underlined_headings_in_prose_but_not_in_code(read):
    source = "=====\nTitle\n=====\n \nPart \n---- \nwords\n\nNot a heading\n---\n\nNext\n----\n"
    assert read("a.rst", source).headings == ((0, 1, "Title", 3), (4, 2, "Part", 2), (11, 2, "Next", 2))
    assert read("a.py", source).headings == ()


def test_a_notebook_gives_its_cells_and_printed_text(read):
    outputs = [
        {"text": ["\x1b[31m42\x1b[0m\n"]},
        {"data": {"image/png": "iVBORw0K", "text/plain": ["<Figure>"]}},
        {"data": {"text/html": "<b>7</b>", "text/plain": "7"}},
        {"ename": "KeyError", "evalue": "x"},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Orbits\n", "café"]},
        {"cell_type": "code", "source": "# comment\nprint(42)", "outputs": outputs},
        {"cell_type": "markdown", "source": "## End"},
    ]
    found = read("a.ipynb", json.dumps({"cells": cells}))
    assert found.title == "Orbits"
    assert found.text == "\ncafé\n\n# comment\nprint(42)\n\n42\n\n7\n\nKeyError: x\n\n## End"
    assert [(heading.line, heading.words) for heading in found.headings] == [(0, "Orbits"), (12, "End")]
    assert read("a.ipynb", json.dumps({"worksheets": [{"cells": cells}]})) == found


@pytest.mark.parametrize("source", ['{"cells": [', "{}", "[]", '{"cells": [1]}', "[" * 100_000], ids=len)
def test_a_damaged_notebook(read, source):
    assert "damaged notebook" in failure(read, "a.ipynb", source)


@pytest.mark.parametrize(
    ("block", "metadata"),
    [
        ("tags: [why?, faq]", {"tags": ["why?", "faq"]}),
        ("tags:\tfaq\t", {"tags": ["faq"]}),
        ("tags:\n\t- why\n\t- faq", {"tags": ["why", "faq"]}),
        ("tags: [#why, #faq]", {"tags": ["why", "faq"]}),
        ("tags: #why #faq", {"tags": ["why", "faq"]}),
        ("tags:\n  - #why\n  #- old\n  - faq # a comment", {"tags": ["why", "faq"]}),
        ("tags: [why] #comment\ndraft: true #comment", {"tags": ["why"], "draft": True}),
        ("created: {{date}}\ntags: [why]", {"created": "{{date}}", "tags": ["why"]}),
        ("topic: Bread: a guide\nby: @pat", {"topic": "Bread: a guide", "by": "@pat"}),
    ],
)
def test_front_matter_as_people_type_it(read, block, metadata):
    assert read("a.md", f"---\n{block}\nserves: 4\n---\nbody").metadata == metadata | {"serves": 4}


@pytest.mark.parametrize(
    "written", ["Invoice #2041 paid", "'Invoice #2041 paid'", "Invoice #2041 paid # check"]
)
def test_a_hash_in_a_title_starts_no_comment(read, written):
    assert read("a.md", f"---\ntitle: {written}\n---\nbody").title == "Invoice #2041 paid"


def test_tags_in_the_text_join_those_of_the_front_matter(read):
    body = """#rye and #baking/oven, #bread. #हिन्दी #y2024 #to-do_1
## Heading
Not #12, C#, a.org/#top, [link](#top), [[Note #part]], `a #code` or <b style="color: #fff">.
```c
#include <a.h>
```

    #define A
- list
    - #nested
"""
    found = read("a.md", f"---\ntags: bread\n---\n{body}")
    assert found.metadata == {"tags": ["bread", "rye", "baking/oven", "हिन्दी", "y2024", "to-do_1", "nested"]}
    assert found.text.endswith(body)
    assert read("b.md", "# Plain\nwords").metadata == {}


def test_the_target_of_a_link_definition_is_no_tag(read):
    body = "[errors] #rye\n\n[errors]: #error-handling\n[`a[0]`]:  #items\n[^1]: #oat\n- [x] mill: #spelt\n"
    assert read("a.md", body).metadata == {"tags": ["rye", "oat", "spelt"]}


def test_each_value_in_front_matter_keeps_its_own_line(read):
    source = "---\ntags:\n- rye\n# No.\n- '#oat'\ntitle: Loaf\nsummary: >\n  a good\n  a dark one\n---\nText"
    found = read("a.md", source)
    assert found.text.split("\n") == ["", "", "rye,", "", "oat", "", "", "a good", "a dark one", "", "Text"]
    assert found.headings == ((5, 1, "Loaf", 0),)
