"""Hits: the score, where the match is, and the passage around it."""

import re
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
from tfidf_store.cli.views.places import Line, Parts, Place

if TYPE_CHECKING:
    from tfidf_store import Hit, Passage, Store

_LONGEST_TITLE, _LONGEST_HEADING = 120, 60
_MOST_PASSAGES = 1000
_UNDER = " › "
_CHANGES = {"changed": "[file has changed]", "gone": "[file is gone]"}


class Format(NamedTuple):
    ids_only: Annotated[bool, option(OUTPUT, "-l --ids", "Print the ids alone, as paths from here.")] = False
    files_only: Annotated[bool, option(OUTPUT, "--files", "Print each hit's file, once.")] = False
    vimgrep: Annotated[bool, option(OUTPUT, "--vimgrep", "Print path:line:column:text for each hit.")] = False
    every_line: Annotated[bool, option(OUTPUT, "--every-line", "As --vimgrep, for each matching line.")] = (
        False
    )
    passages: Annotated[
        int | None,
        option(OUTPUT, "--passages N", "Show each hit's best N passages.", min=1, max=_MOST_PASSAGES),
    ] = None
    null: options.Null = False
    as_json: options.Json = False

    @property
    def wants_files(self) -> bool:
        return self.files_only or (self.null and not (self.ids_only or self.is_for_an_editor or self.as_json))

    @property
    def is_for_an_editor(self) -> bool:
        return self.vimgrep or self.every_line

    @property
    def is_for_reading(self) -> bool:
        return not any(self._replace(passages=None))


def places_of(hits: list["Hit"], store: "Store", names: Names) -> list[Place]:
    files = store.files_of(hit.id for hit in hits)
    name_of = names.of((hit.id for hit in hits), files)
    fields = store.analyzer.fields or ()
    return [Place(hit, name_of[hit.id], files.get(hit.id), fields) for hit in hits]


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
        print_json_array(as_json(place, format) for place in places)
    elif format.is_for_an_editor:
        printed = set()  # Chunks that overlap share lines.
        for place in places:
            lines = place.every_line() if format.every_line else []
            for line in lines or map(place.editor_line, place.hit.passages(format.passages or 1)):
                if not (lines and (place.path, line.number) in printed):
                    printed.add((place.path, line.number))
                    _print_for_an_editor(place, line, format.null)
    else:
        for place in places:
            if place is not places[0] and is_terminal():
                print()
            best, *others = place.hit.passages(format.passages or 1)
            _print_for_reading(place, best, _first_heading(place, best, has_scores))
            for passage in others:
                _print_for_reading(place, passage, _further_heading(place, passage))


def as_json(place: Place, format: Format) -> dict[str, Any]:
    parts = place.hit.snippet_parts()
    ends = accumulate(len(part) for part, _ in parts)
    marks = [(end - len(part), end) for end, (part, is_match) in zip(ends, parts, strict=True) if is_match]
    passages = [
        each.to_dict() | {"line": place.line_of(each)} for each in place.hit.passages(format.passages or 1)
    ]
    return place.hit.to_dict() | {
        "snippet_highlights": marks,
        "path": place.file and place.path,
        "line": passages[0]["line"],
        "file_change": place.file and place.file.change,
        **({"passages": passages} if format.passages else {}),
    }


def _print_for_an_editor(place: Place, line: Line, null: bool) -> None:
    if null:
        print_ended_by_null([place.path])
    path = [] if null else [(place.path, NAME), (":", PLAIN)]
    notes = [f"page {line.page}"] if line.page else []
    notes += [f"id {place.name}"] if place.file and place.file.is_imported else []
    print_line(
        *path,
        (f"{line.number}:{line.column}:", NUMBER),
        *((f"[{note}] ", DIM) for note in notes),
        *_spans(line.parts),
        *_warning(place),
    )


def _print_for_reading(place: Place, passage: "Passage", heading: list[Span]) -> None:
    # A path that the terminal folds itself can still be clicked or copied whole.
    (print_line if width(heading[0][0]) > columns() else print_wrapped)(*heading)
    if lines := [_spans(line) for line in place.code_lines(passage)]:
        texts = [text for line in lines if (text := "".join(part for part, _ in line)).strip()]
        margin = min(len(text) - len(text.lstrip(" ")) for text in texts)
        for (first, style), *rest in lines:
            code = first.lstrip(" ")
            print_wrapped((code, style), *rest, lead=(GAP + " " * (len(first) - len(code) - margin), PLAIN))
    elif snippet := _spans(passage.snippet_parts()):
        print_wrapped(*snippet, lead=(GAP, PLAIN))


def _location(place: Place, passage: "Passage") -> list[Span]:
    line = place.line_of(passage)
    spans = [(place.path if line is None else f"{place.path}:{line}", NAME)]
    return spans if passage.page is None else [*spans, (f" page {passage.page}", NAME)]


def _first_heading(place: Place, passage: "Passage", has_scores: bool) -> list[Span]:
    """A chunk's or a record's line is one of its source, so the source leads and the id follows."""
    hit, spans = place.hit, _location(place, passage)
    if has_scores:
        spans.append((f"{GAP}{hit.score:.3f}", NUMBER))
    notes = _warning(place)
    if hit.id != (hit.source or hit.id):
        is_chunk_here = is_terminal() and place.name.startswith(f"{place.path}#")
        notes.insert(
            0, (GAP + (place.name.removeprefix(place.path) if is_chunk_here else f"id {place.name}"), DIM)
        )
    if title := _UNDER.join(filter(None, [" ".join((hit.title or "").split()), _section(place, passage)])):
        room = line_width() - sum(width(text) for text, _ in spans + notes) - len(GAP)
        spans.append((GAP + _shortened(title, min(room, _LONGEST_TITLE)), BOLD))
    return spans + notes


def _further_heading(place: Place, passage: "Passage") -> list[Span]:
    section = _section(place, passage)
    return _location(place, passage) + ([(GAP + section, BOLD)] if section else [])


def _section(place: Place, passage: "Passage") -> str:
    """Return a passage's heading, unless the title names it, as a chunk's or a web page's often does."""
    heading = " ".join((passage.heading or "").split())
    for named in " ".join((place.hit.title or "").split()).split(_UNDER):
        is_cut = named.endswith("…") and heading.startswith(named[:-1])
        if is_cut or re.fullmatch(rf"{re.escape(heading)}(?: [-–—|] .*)?", named):
            return ""
    return heading[:_LONGEST_HEADING] + "…" * (len(heading) > _LONGEST_HEADING)


def _shortened(title: str, room: int) -> str:
    """A title ends with the headings that the passage is under, and the last of them says the most."""
    while _UNDER in title.removeprefix(f"…{_UNDER}") and width(title) > room:
        title = f"…{_UNDER}" + title.removeprefix(f"…{_UNDER}").partition(_UNDER)[2]
    return title[:_LONGEST_TITLE] + "…" * (len(title) > _LONGEST_TITLE)


def _warning(place: Place) -> list[Span]:
    change = place.file and place.file.change
    return [(GAP + _CHANGES[change], WARNING)] if change else []


def _spans(parts: Parts) -> list[Span]:
    return [(part.replace("\t", " " * 4), MATCH if is_match else PLAIN) for part, is_match in parts]
