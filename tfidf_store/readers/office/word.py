"""A .docx file: its body, headers, footers, notes and comments."""

import re
from typing import Any

import office_oxide
from lxml import etree

from tfidf_store.readers.file_text import FileText
from tfidf_store.readers.markup.html import read_html
from tfidf_store.readers.office.package import Package

_MISREAD = re.compile(rb":(?:ptab|rubyBase)")


def read_word(package: Package) -> FileText:
    html = office_oxide.Document.from_bytes(_simplified(package), "docx").to_html()
    return read_html(html).with_title(_title(package))


def _title(package: Package) -> str | None:
    """Return the first paragraph in the Title style, or else the title in the file's properties."""
    styles = {
        _attribute(name.getparent(), "styleId")
        for name in package.xml("word/styles.xml").iterfind("{*}style/{*}name")
        if _attribute(name, "val").lower() == "title"
    }
    for style in package.xml("word/document.xml").iterfind(".//{*}p/{*}pPr/{*}pStyle") if styles else ():
        if _attribute(style, "val") in styles:
            pieces = style.getparent().getparent().iter("{*}t", "{*}br", "{*}tab")
            if title := "".join(piece.text or " " for piece in pieces).strip():
                return title
    saved: str | None = package.xml("docProps/core.xml").findtext("{*}title")
    return saved


def _simplified(package: Package) -> bytes:
    """Return a copy with the XML parts alone, and without the elements that office-oxide misreads."""
    parts = (name for name in package.namelist() if name.endswith(".xml"))
    misread = (name for name in parts if _MISREAD.search(package.read(name)))
    return package.copy_of_xml({name: _simplify(package.xml(name)) for name in misread})


def _simplify(root: Any) -> bytes:
    """Make each positioned tab a plain one, and each ruby its base text."""
    for tab in root.iter("{*}ptab"):
        tab.tag = tab.tag.removesuffix("ptab") + "tab"
    for ruby in list(root.iter("{*}ruby")):
        ruby[:] = ruby.findall("{*}rubyBase//{*}t")
    etree.strip_tags(root, "{*}ruby")
    return etree.tostring(root, encoding="utf-8")


def _attribute(element: Any, name: str) -> str:
    """Strict and transitional files have different namespaces."""
    value: str = element.get(f"{{{etree.QName(element).namespace}}}{name}", "")
    return value
