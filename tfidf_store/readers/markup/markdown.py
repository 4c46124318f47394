"""Markdown is indexed as it is written, but for its title, its front matter and embedded pictures."""

import re

from tfidf_store.readers.file_text import FileText
from tfidf_store.readers.markup.front_matter import split_front_matter
from tfidf_store.readers.markup.headings import markdown_headings

_EMBEDDED_FILE = re.compile(r"data:[\w/+.-]{1,100};base64,[A-Za-z0-9+/=]*")
_TAG = re.compile(
    r"\n[ \t>]*+(?P<fence>```++(?!.*`)|~~~++)(?s:.*?)(?:\n[ \t>]*+(?P=fence)|\Z)"  # Code is passed over,
    r"|\n(?: {4}|\t)(?![ \t]*+(?:[-*+]|\d++[.)]) ).*|`(?P<ticks>`{0,2}+)[^`\n]++`(?P=ticks)"
    r"|<style(?s:.*?)(?:</style>|\Z)|<[a-zA-Z][^<>\n]*+>|\[\[[^\[\]\n]*+\]\]"  # and so are HTML and links.
    r"|\n {0,3}+\[(?!\^)[^\n]*?\]:[ \t]*+#\S*+"  # A link's definition may lead to a part of the page.
    r"|#(?<=\s#)(?P<tag>[^\s!-,.:-@\[-^`{-~\u2000-\u206f\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f]{1,100}+)"
)
_MOST_TAGS = 1_000


def read_markdown(text: str) -> FileText:
    front, body = split_front_matter(text)
    body = without_embedded_files(body)
    found = with_opening_heading_as_title(FileText(body, front.title, headings=markdown_headings(body)))
    if tags := _inline_tags(body):
        tags = list(dict.fromkeys([*front.metadata.get("tags", ()), *tags]))
        front = front._replace(metadata=front.metadata | {"tags": tags[:_MOST_TAGS]})
    lines_above = front.text.count("\n")
    headings = front.headings + tuple(
        heading._replace(line=lines_above + heading.line) for heading in found.headings
    )
    return front._replace(text=front.text + found.text, title=found.title, has_lines=True, headings=headings)


def _inline_tags(body: str) -> list[str]:
    """Find tags as Obsidian has them: `#bread` and `#baking/rye`, but not a number such as `#12`."""
    tags = (found["tag"] for found in _TAG.finditer("\n" + body))
    return [tag for tag in tags if tag and any(map(str.isalpha, tag))]


def with_opening_heading_as_title(found: FileText) -> FileText:
    """Move an opening top heading out of the text, unless there is another title. Its line stays."""
    if found.headings and (first := found.headings[0]).level == 1 and found.title in (None, first.words):
        *above, _, below = (found.text + "\n").split("\n", first.line + 1)
        if not "".join(above).strip():
            return found._replace(text="\n".join([*above, "", below])[:-1], title=first.words or None)
    return found


def without_embedded_files(markdown: str) -> str:
    return _EMBEDDED_FILE.sub("", markdown)
