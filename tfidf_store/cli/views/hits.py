"""Hits: the score, where the match is, and the passage around it."""

from typing import TYPE_CHECKING

from tfidf_store.cli.output import is_terminal, print_json_array, print_strings
from tfidf_store.cli.views.lines import (
    BOLD,
    DIM,
    MATCH,
    NAME,
    NUMBER,
    PLAIN,
    Span,
    columns,
    print_line,
    print_wrapped,
    width,
)
from tfidf_store.cli.views.tables import GAP

if TYPE_CHECKING:
    from tfidf_store import Hit

_LONGEST_TITLE = 120


def print_hits(hits: list["Hit"], ids_only: bool, as_json: bool) -> None:
    if ids_only:
        print_strings((hit.id for hit in hits), as_json)
    elif as_json:
        print_json_array(hit.to_dict() for hit in hits)
    else:
        for place, hit in enumerate(hits):
            if place and is_terminal():
                print()
            heading = _heading(hit)
            # A path that the terminal folds itself can still be clicked or copied whole.
            (print_line if width(heading[0][0]) > columns() else print_wrapped)(*heading)
            snippet = [(part, MATCH if is_match else PLAIN) for part, is_match in hit.snippet_parts()]
            if snippet:
                print_wrapped(*snippet, lead=(GAP, PLAIN))


def _heading(hit: "Hit") -> list[Span]:
    """A chunk's or a record's line is one of its source, so the source leads and the id follows."""
    path = hit.source or hit.id
    spans = [(f"{path}:{hit.line}", NAME)]
    if hit.page is not None:
        spans.append((f" page {hit.page}", NAME))
    spans.append((f"{GAP}{hit.score:.3f}", NUMBER))
    if title := " ".join((hit.title or "").split()):
        spans.append((GAP + title[:_LONGEST_TITLE] + "…" * (len(title) > _LONGEST_TITLE), BOLD))
    if hit.id != path:
        spans.append((f"{GAP}id {hit.id}", DIM))
    return spans
