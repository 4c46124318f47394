"""The visible text of a web page."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tfidf_store.readers.text import FileText, split_title

_PARAGRAPHS = "address article aside blockquote details dialog div dl fieldset figure footer form h1 h2 h3 \
h4 h5 h6 header hr main menu nav ol p pre section table ul center"
_LINES = "br caption dd dt figcaption legend li optgroup option summary tr"
_CELLS = "button img input label select svg td text textarea th"
_GAP_AROUND = {
    tag: gap for tags, gap in ((_PARAGRAPHS, "\n\n"), (_LINES, "\n"), (_CELLS, " ")) for tag in tags.split()
}
# Ruby annotations (rt, rp) are visible, but would land in the middle of the word that they explain.
_UNSEEN = {"script", "style", "template", "noscript", "noframes", "iframe", "title", "desc", "rt", "rp"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)


def read_html(html: str) -> FileText:
    page = LexborHTMLParser(html)
    title = page.css_first("title:not(svg title)")
    return FileText(*split_title(visible_text(page), title.text() if title else None))


def visible_text(page: LexborHTMLParser) -> str:
    """Return the text with a blank line between blocks, a line for each row and a space between cells."""
    if page.body is None:
        return ""
    parts: list[str] = []
    gap = ""
    for piece in _pieces(page.body):
        if piece.isspace():
            gap = max(gap, piece, key=lambda space: (space.count("\n"), len(space)))
        elif piece:
            parts += (gap, piece)
            gap = ""
    return "".join(parts[1:])


def _pieces(body: LexborNode) -> Iterator[str]:
    """Yield runs of text and the gaps between them. Pages nest too deeply for recursion."""
    pending: list[tuple[LexborNode | str, bool]] = [(body, False)]
    while pending:
        node, preformatted = pending.pop()
        if isinstance(node, str):
            yield node
        elif node.is_text_node:
            text = node.text_content or ""
            yield from [text] if preformatted else _collapsed(text)
        elif node.is_element_node and (node is body or _is_seen(node)):
            gap = _GAP_AROUND.get(node.tag or "", "")
            preformatted = preformatted or node.tag == "pre"
            yield gap
            pending.append((gap, False))
            pending += [(child, preformatted) for child in node.iter(include_text=True)][::-1]


def _collapsed(text: str) -> tuple[str, str, str]:
    return " " * text[:1].isspace(), " ".join(text.split()), " " * text[-1:].isspace()


def _is_seen(element: LexborNode) -> bool:
    attributes = element.attributes
    hidden = attributes.get("hidden", "until-found") != "until-found"
    return not (element.tag in _UNSEEN or hidden or _HIDING_STYLE.search(attributes.get("style") or ""))
