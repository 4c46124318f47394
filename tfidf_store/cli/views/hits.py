"""Hits: the score, where the match is, and the passage around it."""

from itertools import accumulate
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from tfidf_store.cli import options
from tfidf_store.cli.names import Names
from tfidf_store.cli.options import OUTPUT, option
from tfidf_store.cli.output import is_terminal, print_ended_by_null, print_json_array, print_strings
from tfidf_store.cli.views.lines import (
    BOLD,
    DIM,
    GAP,
    MATCH,
    NAME,
    NUMBER,
    PLAIN,
    WARNING,
    Span,
    columns,
    line_width,
    print_line,
    print_wrapped,
    width,
)
from tfidf_store.cli.views.places import Parts, Place

if TYPE_CHECKING:
    from tfidf_store import Hit, Store

_LONGEST_TITLE = 120
_UNDER = " › "
_CHANGES = {"changed": "[file has changed]", "gone": "[file is gone]"}


class Format(NamedTuple):
    ids_only: Annotated[bool, option(OUTPUT, "-l --ids", "Print the ids alone, as paths from here.")] = False
    files_only: Annotated[bool, option(OUTPUT, "--files", "Print each hit's file, once.")] = False
    vimgrep: Annotated[bool, option(OUTPUT, "--vimgrep", "Print path:line:column:text for each hit.")] = False
    null: options.Null = False
    as_json: options.Json = False

    @property
    def wants_files(self) -> bool:
        return self.files_only or (self.null and not (self.ids_only or self.vimgrep or self.as_json))


def places_of(hits: list["Hit"], store: "Store", names: Names) -> list[Place]:
    files = store.files_of(hit.id for hit in hits)
    name_of = names.of((hit.id for hit in hits), files)
    return [Place(hit, name_of[hit.id], files.get(hit.id)) for hit in hits]


def print_hits(places: list[Place], format: Format, *, has_scores: bool = True) -> None:
    if format.wants_files or format.ids_only:
        if format.wants_files:
            listed = list(dict.fromkeys(place.path for place in places))
        else:
            listed = [place.hit.id if format.as_json else place.name for place in places]
        if format.null and not format.as_json:
            print_ended_by_null(listed)
        else:
            print_strings(listed, format.as_json)
    elif format.as_json:
        print_json_array(map(as_json, places))
    elif format.vimgrep:
        for place in places:
            _print_for_an_editor(place, format.null)
    else:
        for place in places:
            if place is not places[0] and is_terminal():
                print()
            _print_for_reading(place, has_scores)


def as_json(place: Place) -> dict[str, Any]:
    parts = place.hit.snippet_parts()
    ends = accumulate(len(part) for part, _ in parts)
    marks = [(end - len(part), end) for end, (part, is_match) in zip(ends, parts, strict=True) if is_match]
    return place.hit.to_dict() | {
        "snippet_highlights": marks,
        "path": place.file and place.path,
        "line": place.line,
        "file_change": place.file and place.file.change,
    }


def _print_for_an_editor(place: Place, null: bool) -> None:
    if null:
        print_ended_by_null([place.path])
    path = [] if null else [(place.path, NAME), (":", PLAIN)]
    notes = [f"page {place.hit.page}"] if place.hit.page else []
    notes += [f"id {place.name}"] if place.file and place.file.is_imported else []
    print_line(
        *path,
        (f"{place.line or 0}:{place.column}:", NUMBER),
        *((f"[{note}] ", DIM) for note in notes),
        *_spans(place.own_line() or place.hit.snippet_parts()),
        *_warning(place),
    )


def _print_for_reading(place: Place, has_scores: bool) -> None:
    heading = _heading(place, has_scores)
    # A path that the terminal folds itself can still be clicked or copied whole.
    (print_line if width(heading[0][0]) > columns() else print_wrapped)(*heading)
    if lines := [_spans(line) for line in place.code_lines()]:
        texts = [text for line in lines if (text := "".join(part for part, _ in line)).strip()]
        margin = min(len(text) - len(text.lstrip(" ")) for text in texts)
        for (first, style), *rest in lines:
            code = first.lstrip(" ")
            print_wrapped((code, style), *rest, lead=(GAP + " " * (len(first) - len(code) - margin), PLAIN))
    elif snippet := _spans(place.hit.snippet_parts()):
        print_wrapped(*snippet, lead=(GAP, PLAIN))


def _heading(place: Place, has_scores: bool) -> list[Span]:
    """A chunk's or a record's line is one of its source, so the source leads and the id follows."""
    hit = place.hit
    spans = [(place.path if place.line is None else f"{place.path}:{place.line}", NAME)]
    if hit.page is not None:
        spans.append((f" page {hit.page}", NAME))
    if has_scores:
        spans.append((f"{GAP}{hit.score:.3f}", NUMBER))
    notes = _warning(place)
    if hit.id != (hit.source or hit.id):
        is_chunk_here = is_terminal() and place.name.startswith(f"{place.path}#")
        notes.insert(
            0, (GAP + (place.name.removeprefix(place.path) if is_chunk_here else f"id {place.name}"), DIM)
        )
    if title := " ".join((hit.title or "").split()):
        room = line_width() - sum(width(text) for text, _ in spans + notes) - len(GAP)
        spans.append((GAP + _shortened(title, min(room, _LONGEST_TITLE)), BOLD))
    return spans + notes


def _shortened(title: str, room: int) -> str:
    """A chunk's title ends with the headings that it is under, and the last of them says the most."""
    while _UNDER in title.removeprefix(f"…{_UNDER}") and width(title) > room:
        title = f"…{_UNDER}" + title.removeprefix(f"…{_UNDER}").partition(_UNDER)[2]
    return title[:_LONGEST_TITLE] + "…" * (len(title) > _LONGEST_TITLE)


def _warning(place: Place) -> list[Span]:
    change = place.file and place.file.change
    return [(GAP + _CHANGES[change], WARNING)] if change else []


def _spans(parts: Parts) -> list[Span]:
    return [(part.replace("\t", " " * 4), MATCH if is_match else PLAIN) for part, is_match in parts]
