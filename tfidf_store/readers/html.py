"""The visible text of a web page, without its navigation."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any, NamedTuple

from lxml import etree

from tfidf_store.errors import UnreadableFileError
from tfidf_store.readers.layout import LINE, PARAGRAPH, SPACE, Layout
from tfidf_store.readers.text import FileText

MAX_HTML_DEPTH = 5_000
"""The parser looks through all open elements for each stray end tag."""

_FEED_BYTES = 1 << 16
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_PARAGRAPHS = "address article aside blockquote details dialog div dl fieldset figure footer form h1 h2 h3 \
h4 h5 h6 header hr main menu nav ol p pre section table ul center"
_LINES = "br caption dd dt figcaption legend li optgroup option summary tr"
_CELLS = "button img input label select svg td text textarea th"
_GAP_AROUND = {
    tag: gap
    for tags, gap in ((_PARAGRAPHS, PARAGRAPH), (_LINES, LINE), (_CELLS, SPACE))
    for tag in tags.split()
}
# Ruby annotations (rt, rp) are visible, but would land in the middle of the word that they explain.
_UNSEEN = {"script", "style", "template", "noscript", "noframes", "iframe", "title", "desc", "rt", "rp"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_NAVIGATION_ROLES = {"navigation", "search", "doc-toc"}
# What DocBook, Sphinx, Texinfo, Doxygen and MediaWiki write in place of a role.
_NAVIGATION_CLASSES = {
    *("navheader", "navfooter", "toc", "headerlink", "toctree-wrapper", "nav-panel", "copiable-link"),
    *("navpath", "navbox", "mw-editsection", "breadcrumb", "breadcrumbs"),
}
_BOX_CLASSES = {"note", "tip", "important", "caution", "warning", "sidebar", "admonition"}
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


def read_html(html: str, *, with_title: bool = True) -> FileText:
    """A page that is nothing but navigation keeps it."""
    if html.startswith("<?xml"):
        html = _CDATA.sub(lambda found: escape(found[1]), html)
    for with_navigation in (False, True):
        page = _Page(with_navigation)
        _parse(html.encode(errors="replace") or b" ", page)
        found = page.layout.finish()
        if found.text.strip():
            break
    return found.with_title("".join(page.title)) if with_title else found


def _parse(data: bytes, target: Any) -> None:
    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
    for start in range(0, len(data), _FEED_BYTES):  # An error of ours is raised once its piece is parsed.
        parser.feed(data[start : start + _FEED_BYTES])
    parser.close()


class _Context(NamedTuple):
    """What holds inside an element."""

    hidden: bool = False
    navigation: bool = False
    preformatted: bool = False
    in_svg: bool = False
    in_title: bool = False
    box_level: int = 0
    """The headings of a box, such as a note, rank below those around it, and end with it."""
    term_level: int = max(_LEVELS.values())
    """A term of a definition list is a heading, below all the others and the terms around it."""


class _Page:
    """Receives the parser's events. No tree is built."""

    def __init__(self, with_navigation: bool) -> None:
        self.layout = Layout()
        self.title: list[str] = []
        self._with_navigation = with_navigation
        self._open = [_Context()]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > MAX_HTML_DEPTH:
            raise UnreadableFileError(
                f"elements are nested over {MAX_HTML_DEPTH:,} deep; close or exclude them"
            )
        context = self._inside(tag, attributes)
        self._open.append(context)
        if tag in _GAP_AROUND and not context.hidden:
            self.layout.gap(_GAP_AROUND[tag])
            if tag in _LEVELS:
                self.layout.start_heading(context.box_level + _LEVELS[tag])
            elif tag == "dt":
                self.layout.start_heading(context.term_level)
            elif tag == "dd":
                self.layout.end_heading()

    def end(self, tag: str) -> None:
        context = self._open.pop() if len(self._open) > 1 else self._open[0]
        if tag in _GAP_AROUND and not context.hidden:
            if tag in _LEVELS or tag == "dt":
                self.layout.end_heading()
            elif context.term_level > (outer_level := self._open[-1].term_level):
                self.layout.end_sections(outer_level + 1)
            self.layout.gap(_GAP_AROUND[tag])

    def data(self, text: str) -> None:
        context = self._open[-1]
        if context.in_title:
            self.title.append(text)
        elif not (context.hidden or context.navigation):
            (self.layout.write_verbatim if context.preformatted else self.layout.write)(text)

    def close(self) -> None:
        pass

    def _inside(self, tag: str, attributes: Mapping[str, str]) -> _Context:
        context = self._open[-1]
        if tag in ("html", "body"):  # Pages hide these until their scripts have run.
            return context
        if tag == "title" and not (context.in_svg or self.title):
            return context._replace(in_title=True)
        if tag in _UNSEEN or (attributes and _is_hidden(attributes)):
            return context._replace(hidden=True)
        if tag in ("main", "article") or attributes.get("role") == "main":  # Navigation may be left open.
            return context._replace(navigation=False)
        if not self._with_navigation and (tag == "nav" or (attributes and _is_navigation(attributes))):
            return context._replace(navigation=True)
        if tag == "pre":
            return context._replace(preformatted=True)
        if tag == "svg":
            return context._replace(in_svg=True)
        if tag == "aside" or (tag == "div" and _has_class(attributes, _BOX_CLASSES)):
            level = context.term_level
            return context._replace(box_level=level, term_level=level + len(_LEVELS))
        return context._replace(term_level=context.term_level + 1) if tag == "dl" else context


def _is_hidden(attributes: Mapping[str, str]) -> bool:
    hidden = attributes.get("hidden", "until-found") != "until-found"
    return hidden or ("style" in attributes and bool(_HIDING_STYLE.search(attributes["style"])))


def _is_navigation(attributes: Mapping[str, str]) -> bool:
    return attributes.get("role") in _NAVIGATION_ROLES or _has_class(attributes, _NAVIGATION_CLASSES)


def _has_class(attributes: Mapping[str, str], classes: set[str]) -> bool:
    return not classes.isdisjoint(attributes.get("class", "").split())
