"""What anydoc leaves out of an OpenDocument file, or misplaces: comments, headers and footers."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from tfidf_store.readers.office.package import Package

_FIELDS = ("page-number", "page-count", "sheet-name", "title", "file-name", "date", "time")


def headers_and_footers(package: Package) -> Iterator[str]:
    for page in package.xml("styles.xml").iterfind("{*}master-styles/{*}master-page"):
        # These hold only a placeholder, such as "???", until the page is printed.
        etree.strip_elements(page, *(f"{{*}}{field}" for field in _FIELDS), with_tail=False)
        for margin in page.iterchildren("{*}*"):
            is_shown = "false" not in margin.xpath("@*[local-name() = 'display']")
            if is_shown and etree.QName(margin).localname.startswith(("header", "footer")):
                yield from _paragraphs(margin)


def split_comments(package: Package) -> tuple[bytes, list[str]]:
    """Return the file without its comments, which anydoc would glue to their words, and their texts."""
    root = package.xml("content.xml")
    texts = [text for comment in root.iter("{*}annotation") for text in _paragraphs(comment)]
    texts += [margin.text or "" for margin in root.iter("{*}header-decl", "{*}footer-decl")]
    for comment in list(root.iter("{*}annotation")):
        comment.clear(keep_tail=True)
    return package.copy_of_xml({"content.xml": etree.tostring(root, encoding="utf-8")}), texts


def _paragraphs(element: Any) -> Iterator[str]:
    for space in element.iter("{*}s", "{*}tab", "{*}line-break"):
        space.text = " "
    return ("".join(paragraph.itertext()) for paragraph in element.iter("{*}p", "{*}h"))
