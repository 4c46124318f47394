"""Questions about real manuals. The answers are read from the manuals' own markup, never by our readers."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pypdfium2
from lxml import html

SPHINX_WORDING = re.compile(r"\((?:in module|class in|built-in \w+)?|(?:method|attribute)?\)")

Entry = tuple[str, list[str]]
"""The words of an index's entry, and its links."""


def sphinx_index(folder: Path) -> dict[str, set[Path]]:
    """An entry such as "dumps() (in module json)" becomes the query "dumps json"."""

    def entries() -> Iterator[Entry]:
        index = html.parse(folder / "genindex-all.html")
        for item in index.xpath("//table[contains(@class, 'indextable')]//td/ul/li"):
            heading = next(filter(None, map(str.strip, item.itertext())))
            yield SPHINX_WORDING.sub(" ", heading), item.xpath("a/@href")

    return linked_pages(folder, entries())


def docbook_index(folder: Path) -> dict[str, set[Path]]:
    items = html.parse(folder / "bookindex.html").xpath("//div[@class='indexdiv']/dl/dt")
    entries = (
        (item.text_content().partition(",")[0], item.xpath(".//a[@class='indexterm']/@href"))
        for item in items
    )
    return linked_pages(folder, entries)


def linked_pages(folder: Path, entries: Iterable[Entry]) -> dict[str, set[Path]]:
    """Return the pages for each query. Entries that are only symbols are left out."""
    answers: dict[str, set[Path]] = {}
    for words, links in entries:
        pages = {page for link in links if (page := folder / link.partition("#")[0]).is_file()}
        if pages and re.search("[a-zA-Z]{3}", words):
            answers.setdefault(one_line(words), set()).update(pages)
    return answers


def bookmarks(files: Iterable[Path]) -> dict[str, set[tuple[Path, int]]]:
    """Return the files and pages, counted from 1, that bookmarks with each title lead to."""
    places: dict[str, set[tuple[Path, int]]] = {}
    for file in files:
        with pypdfium2.PdfDocument(file) as pdf:
            for bookmark in pdf.get_toc():
                places.setdefault(bookmark.get_title(), set()).add(
                    (file, bookmark.get_dest().get_index() + 1)
                )
    return places


def postgres_settings(folder: Path) -> dict[str, tuple[Path, str]]:
    """Return each server setting's page, and the line that opens its definition: "work_mem (integer)".

    Names of one word, such as `port`, are left out, since a search for one need not mean the setting.
    """
    return {
        name: (page, one_line(term.text_content()))
        for page in sorted(folder.glob("runtime-config-*.html"))
        for term in html.parse(page).xpath("//dt[starts-with(@id, 'GUC-')]/span[@class='term']")
        if "_" in (name := term.findtext("code"))
    }


def one_line(text: str) -> str:
    return " ".join(text.split())
