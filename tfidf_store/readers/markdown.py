"""Markdown is indexed as it is written, but for its title."""

import re

from tfidf_store.readers.text import FileText

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?s:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_TITLE_FIELD = re.compile(r"^title:[ \t]+(?P<title>[^\s|>].*)", re.MULTILINE)
_OPENING_HEADING = re.compile(r"\s*+(?P<line>#[ \t]+(?P<hashed>.+)|(?P<underlined>.+)(?=\n=+[ \t]*$))", re.M)


def read_markdown(text: str) -> FileText:
    """Move the front matter's title, or else an opening top heading, out of the text. Its line stays."""
    front_matter = _FRONT_MATTER.match(text)
    front, body = (front_matter[0], text[front_matter.end() :]) if front_matter else ("", text)

    title = None
    if field := _TITLE_FIELD.search(front):
        title = _unquoted(field["title"].strip())
        front = front[: field.start()] + front[field.end() :]
    if heading := _OPENING_HEADING.match(body):
        words = re.sub(r" #+$", "", (heading["hashed"] or heading["underlined"]).strip()).strip()
        if title in (None, words):
            title = words
            body = body[: heading.start("line")] + body[heading.end("line") :]
    return FileText(front + body, title or None, has_lines=True)


def _unquoted(value: str) -> str:
    return value[1:-1] if value[0] == value[-1] and value[0] in "\"'" else value
