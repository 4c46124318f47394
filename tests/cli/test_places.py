"""Passages, headings, and the lines and columns that an editor is sent to."""

from pathlib import Path

import pytest

FILLER = "Nothing to see here at all. " * 20
GUIDE = f"# Bread\n\n## Starter\n\nFeed the rye.\n\n{FILLER}\n\n## Oven\n\n{FILLER}\nBake the rye hot.\n"
NOTE = """---
subtitle: x
title: "Crème loaf"
tags:
  - "yak"
  - zebra
aliases: ["one", "two"]
author:
  name: Ada Byron
---
Text of the loaf.
"""


def pointed_at(result):
    """Return each line's number, and what the file has from its column on."""
    places = [line.split(":")[:3] for line in result.lines]
    return [
        (int(line), Path(path).read_bytes().splitlines()[int(line) - 1][int(column) - 1 :].decode())
        for path, line, column in places
    ]


def test_each_passage_has_its_line_and_heading(cli, write):
    cli("add", write("a.md", GUIDE))
    first, snippet, second, other = cli("search", "bake", "rye", "--passages", 3).lines
    assert (first.split()[0], first.split("  ")[-1], second) == ("a.md:12", "Bread › Oven", "a.md:5  Starter")
    assert ("Bake the rye" in snippet, "Feed the rye" in other) == (True, True)
    assert pointed_at(cli("search", "bake", "rye", "--passages", 3, "--vimgrep")) == [
        *[(12, "Bake the rye hot."), (5, "rye.")]
    ]


def test_json_has_the_heading_and_the_passages_that_were_asked_for(cli, write):
    cli("add", write("a.md", GUIDE))
    [hit] = cli("search", "bake", "rye", "--json").json
    assert (hit["heading"], "passages" in hit) == ("Oven", False)
    [hit] = cli("search", "bake", "rye", "--json", "--passages", 2, "--total").json["hits"]
    assert [(each["line"], each["heading"]) for each in hit["passages"]] == [(12, "Oven"), (5, "Starter")]
    assert all(
        cli("get", "a.md").out[each["start"] : each["end"]] == each["text"] for each in hit["passages"]
    )


def test_a_heading_that_the_title_names_is_not_repeated(cli, write):
    cli("add", write("a.md", GUIDE), "--chunk", 30)
    cli("add", write("b.html", "<title>Log — Manual</title><h1>Log</h1>fsync"))
    assert cli("search", "bake").lines[0].split("  ")[2] == "Bread › Oven"
    assert cli("search", "fsync").lines[0].endswith("  Log — Manual")


@pytest.mark.parametrize(
    ("word", "line", "rest"),
    [
        ("creme", 3, 'Crème loaf"'),
        ("yak", 5, 'yak"'),
        ("zebra", 6, "zebra"),
        ("two", 7, 'two"]'),
        ("byron", 9, "Byron"),
    ],
)
def test_a_match_in_front_matter_points_at_its_own_line(cli, write, word, line, rest):
    cli("init", "--field", "author.name")
    cli("add", write("a.md", NOTE))
    assert pointed_at(cli("search", word, "--vimgrep")) == [(line, rest)]
    assert cli("search", word).out.startswith(f"a.md:{line} ")
    assert cli("search", word, "--json").json[0]["line"] == line


@pytest.mark.parametrize("front", ["", "---\nsubtitle: Rye\n---\n"])
def test_a_match_in_the_opening_heading_points_at_it(cli, write, front):
    cli("add", write("a.md", front + "\n# Dark Rye\n\nText.\n"))
    assert cli("search", "rye", "--vimgrep").lines == [f"a.md:{2 + front.count(chr(10))}:8:# Dark Rye"]


@pytest.mark.parametrize("chunk", [[], ["--chunk", 4, "--overlap", 2]])
def test_every_matching_line_is_printed_once(cli, write, chunk):
    cli("add", write("a.md", "# Owl\r\nowl\r\nowl, owl\r\n\r\nno\r\nwren\r\n  é owl\r\nend\r\n"), *chunk)
    found = pointed_at(cli("search", "owl", "--vimgrep", "--every-line"))
    assert sorted(found) == [(1, "Owl"), (2, "owl"), (3, "owl, owl"), (7, "owl")]


def test_every_line_cuts_a_long_one_and_gives_one_for_text_without_lines(cli, write):
    cli("add", write("a.txt", f"{FILLER}owl {FILLER}"), write("b.html", "<p>owl<p>owl"))
    long, page = sorted(cli("search", "owl", "--every-line").lines)
    assert long.startswith(f"a.txt:1:{len(FILLER) + 1}:…")
    assert (" owl " in long, len(long) < 220, page) == (True, True, "b.html:0:0:owl owl")
