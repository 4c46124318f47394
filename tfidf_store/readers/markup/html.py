"""The visible text of a web page, without its navigation, or of an SVG drawing."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any, NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from tfidf_store.errors import UnreadableFileError
from tfidf_store.readers.file_text import FileText, NotTextError
from tfidf_store.readers.markup.text_builder import CELL, LINE, PARAGRAPH, SPACE, TextBuilder
from tfidf_store.readers.superscripts import raised

MAX_HTML_DEPTH = 5_000
"""The parser looks through all open elements for most tags."""

_FEED_BYTES = 1 << 16
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_PARAGRAPHS = "address article aside blockquote details dialog div dl fieldset figure footer form h1 h2 h3 \
h4 h5 h6 header hr main menu nav ol p pre section table ul center"
_LINES = "br caption dd dt figcaption legend li optgroup option summary tr"
_WORDS = "button foreignObject img input label select svg text textarea"
_GAP_AROUND = {
    tag: gap
    for tags, gap in ((_PARAGRAPHS, PARAGRAPH), (_LINES, LINE), ("td th", CELL), (_WORDS, SPACE))
    for tag in tags.split()
}
# Ruby annotations (rt, rp) are visible, but would land in the middle of the word that they explain.
_UNSEEN = {
    *("script", "style", "template", "noscript", "noframes", "noembed", "iframe", "rt", "rp"),
    *("title", "desc", "metadata"),
}
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_NAVIGATION_ROLES = {"navigation", "search", "doc-toc"}
# What DocBook, Sphinx, Texinfo, Doxygen and MediaWiki write in place of a role.
_NAVIGATION_CLASSES = {
    *("navheader", "navfooter", "toc", "headerlink", "toctree-wrapper", "nav-panel", "copiable-link"),
    *("navpath", "navbox", "mw-editsection", "breadcrumb", "breadcrumbs"),
}
_PERMALINK_SIGNS = {"#", "¶", "§"}
_BOX_CLASSES = {"note", "tip", "important", "caution", "warning", "sidebar", "admonition"}
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_SELF_CLOSED = re.compile(r"<([a-zA-Z][\w:-]*+)[^<>]*+(?<=/)>")
_FORMATTING = re.compile(
    r"<(font|b|i|u|s|em|strong|code|tt|big|small|strike|nobr)\s(?![^<>]*?(?:hidden|none))"
    r"(?:[^<>\"']++|\"[^<>\"]*+\"|'[^<>']*+')*+>",
    re.IGNORECASE,
)
_SVG_PREFIX = re.compile(r"(</?)svg:")

_Attributes = Mapping[str, str | None]


def read_html(html: str, *, with_title: bool = True) -> FileText:
    """A page that is nothing but navigation keeps it."""
    tree = _parse(html)
    for with_navigation in (False, True):
        page = _Page(with_navigation)
        page.walk(tree.root)
        found = page.layout.finish()
        if found.text.strip():
            break
    return found.with_title(page.title) if with_title else found


def read_svg(svg: str) -> FileText:
    _, opening, drawing = _SVG_PREFIX.sub(r"\1", svg).partition("<svg")
    found = read_html(opening + drawing, with_title=False)
    if not found.text:
        raise NotTextError("a drawing with no text to search; leave it out")
    return found


def _parse(html: str) -> LexborHTMLParser:
    if html.startswith("<?xml"):
        html = _CDATA.sub(lambda found: escape(found[1]), html)
    # XHTML is often saved as .html, where a <script/> or <title/> would take in the rest of the page.
    html = _SELF_CLOSED.sub(lambda tag: f"{tag[0][:-2]}></{tag[1]}>", html)
    # Each paragraph gets a copy of every <font> or <b> left open before it, unless they are all alike.
    data = _FORMATTING.sub(r"<\1>", html).encode(errors="replace")
    if data.count(b"<") - data.count(b"</") > MAX_HTML_DEPTH:
        _check_depth(data)
    tree = LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS, scripting=True)
    for paragraph in tree.css(":is(td, th) > p:only-child"):  # Word and Sphinx put one in every cell.
        if not _is_hidden("p", paragraph.attributes):
            paragraph.insert_before(" ")
            paragraph.insert_after(" ")
            paragraph.unwrap()
    return tree


def _check_depth(data: bytes) -> None:
    """Lexbor builds the tree that a browser does, but cannot be stopped midway. libxml2 can."""
    from lxml import etree

    depth: Any = _Depth()
    parser = etree.HTMLParser(target=depth, encoding="utf-8", huge_tree=True)
    for start in range(0, len(data), _FEED_BYTES):  # An error of ours is raised once its piece is parsed.
        parser.feed(data[start : start + _FEED_BYTES])
    parser.close()


class _Depth:
    def __init__(self) -> None:
        self._depth = 0

    def start(self, tag: str, attributes: object) -> None:
        self._depth += 1
        if self._depth > MAX_HTML_DEPTH:
            raise UnreadableFileError(
                f"elements are nested over {MAX_HTML_DEPTH:,} deep; close or exclude them"
            )

    def end(self, tag: str) -> None:
        self._depth -= 1

    def close(self) -> None:
        pass


class _Context(NamedTuple):
    """What holds inside an element."""

    navigation: bool = False
    preformatted: bool = False
    in_svg: bool = False
    is_raised: bool = False
    box_level: int = 0
    """The headings of a box, such as a note, rank below those around it, and end with it."""
    term_level: int = max(_LEVELS.values())
    """A term of a definition list is a heading, below all the others and the terms around it."""


class _Page:
    """Lays out the visible elements of a tree."""

    def __init__(self, with_navigation: bool) -> None:
        self.layout = TextBuilder()
        self.title: str | None = None
        self._with_navigation = with_navigation

    def walk(self, node: Any) -> None:
        """A loop, as pages nest deeper than Python may recurse."""
        context = _Context()
        around: list[tuple[Any, str, _Context]] = []
        while node is not None or around:
            if node is None:
                node, tag, outer = around.pop()
                if tag in _GAP_AROUND:
                    self._end(tag, context, outer)
                context = outer
            elif (tag := node.tag) == "-text":
                if not context.navigation:
                    text = raised(node.text_content) if context.is_raised else node.text_content
                    (self.layout.write_verbatim if context.preformatted else self.layout.write)(text)
            elif tag == "title" and not (context.in_svg or self.title):
                self.title = node.text()
            elif node.is_element_node and (inner := self._start(node, tag, context)):
                around.append((node, tag, context))
                node, context = node.first_child, inner
                continue
            node = node.next

    def _start(self, node: Any, tag: str, outer: _Context) -> _Context | None:
        """Return what holds inside an element, or None if it is hidden."""
        attributes = node.attributes
        if tag in _UNSEEN or (attributes and _is_hidden(tag, attributes)):
            return None
        if tag == "a" and _is_permalink(node, attributes):
            return None
        if outer.in_svg:
            if tag != "foreignObject" and node.parent.tag == "switch" and _is_fallback(node):
                return None
            if tag == "tspan" and _begins_line(node):
                self.layout.gap(SPACE)
        context = self._inside(tag, attributes, outer)
        if tag in _GAP_AROUND:
            self.layout.gap(_GAP_AROUND[tag])
            if tag in _LEVELS:
                self.layout.start_heading(context.box_level + _LEVELS[tag])
            elif tag == "dt":
                self.layout.start_heading(context.term_level)
            elif tag == "dd":
                self.layout.end_heading()
        return context

    def _end(self, tag: str, context: _Context, outer: _Context) -> None:
        if tag in _LEVELS or tag == "dt":
            self.layout.end_heading()
        elif context.term_level > outer.term_level:
            self.layout.end_sections(outer.term_level + 1)
        self.layout.gap(_GAP_AROUND[tag])

    def _inside(self, tag: str, attributes: _Attributes, context: _Context) -> _Context:
        if tag in ("html", "body"):
            return context
        if tag in ("main", "article") or attributes.get("role") == "main":  # Navigation may be left open.
            return context._replace(navigation=False)
        if not self._with_navigation and (tag == "nav" or (attributes and _is_navigation(attributes))):
            return context._replace(navigation=True)
        if tag == "pre":
            return context._replace(preformatted=True)
        if tag == "sup":
            return context._replace(is_raised=True)
        if tag == "svg":
            return context._replace(in_svg=True)
        if tag == "aside" or (tag == "div" and _has_class(attributes, _BOX_CLASSES)):
            level = context.term_level
            return context._replace(box_level=level, term_level=level + len(_LEVELS))
        return context._replace(term_level=context.term_level + 1) if tag == "dl" else context


def _is_hidden(tag: str, attributes: _Attributes) -> bool:
    hidden = attributes.get("hidden", "until-found") != "until-found" or attributes.get("display") == "none"
    hidden = hidden or ("style" in attributes and bool(_HIDING_STYLE.search(attributes["style"] or "")))
    return hidden and tag not in ("html", "body")  # Pages hide these until their scripts have run.


def _is_permalink(link: Any, attributes: _Attributes) -> bool:
    """Many sites put a link to a heading inside it, which is no part of its words."""
    has_one_child = link.first_child is not None and link.first_child.next is None
    is_sign = has_one_child and link.text(deep=False).strip() in _PERMALINK_SIGNS
    return is_sign and (attributes.get("href") or "").startswith("#")


def _is_fallback(node: Any) -> bool:
    """A drawing's <switch> shows the first of its elements that it can."""
    while (node := node.prev) is not None and not node.is_element_node:
        pass
    return node is not None and node.tag == "foreignObject"


def _begins_line(span: Any) -> bool:
    """Drawing programs also place the pieces of one word, at the same height."""
    attributes, before = span.attributes, span.prev
    height = before.attributes.get("y") if before is not None and before.is_element_node else None
    return "x" in attributes and ("dy" in attributes or attributes.get("y") != height)


def _is_navigation(attributes: _Attributes) -> bool:
    return attributes.get("role") in _NAVIGATION_ROLES or _has_class(attributes, _NAVIGATION_CLASSES)


def _has_class(attributes: _Attributes, classes: set[str]) -> bool:
    return not classes.isdisjoint((attributes.get("class") or "").split())
