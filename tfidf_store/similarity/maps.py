"""A sample of the documents on a plane, where each lies close to those that are most like it."""

import random
from array import array
from dataclasses import dataclass

from tfidf_store.index.context import Context
from tfidf_store.kernel import Tsne
from tfidf_store.models import Where, whole_number
from tfidf_store.search.expansion import neighbourhood
from tfidf_store.search.filters.passing import passing_docs
from tfidf_store.similarity.keywords import heaviest_words
from tfidf_store.similarity.weights import counted
from tfidf_store.tables import documents

MAX_POINTS = 2000
_NEIGHBOURS = 10
_KEYWORDS = 3
_TITLE_WORDS = 10
_TITLE_CHARACTERS = 100
_PHASES = (100, 8.0, 0.1, 0.5), (300, 1.5, 0.8, 0.8)
"""Steps, attraction, rate and momentum. The strong attraction at first gathers the clusters."""


@dataclass(frozen=True)
class Point:
    """A document on the map. `x` and `y` are from 0 to 1, on one scale."""

    id: str
    title: str
    """Its title, or else the first words of its text."""
    x: float
    y: float
    keywords: list[str]


def points(context: Context, size: int, where: Where | None) -> list[Point]:
    size, passing = whole_number("size", size, 0, MAX_POINTS), passing_docs(context, where)
    count = min(size, len(passing))
    docs = [passing[at * len(passing) // count] for at in range(count)]
    draw = random.Random(0).random
    positions = array("d", [draw() / 100 for _ in range(2 * count)])
    layout = Tsne(positions, *neighbourhood(context, docs).graph(_NEIGHBOURS))
    for steps, *settings in _PHASES:
        for _ in range(steps):
            layout.step(*settings)
    return [_point(context, doc, x, y) for doc, x, y in zip(docs, *_in_unit_square(positions), strict=True)]


def _point(context: Context, doc: int, x: float, y: float) -> Point:
    [row] = documents.rows(context.sql, context.snapshot.doc_ids.numbers([doc]))
    document = documents.as_document(row)
    title = document.title or " ".join(document.text[:1000].split()[:_TITLE_WORDS])[:_TITLE_CHARACTERS]
    keywords = heaviest_words(context, counted(context, doc), _KEYWORDS)
    return Point(row[0], title, x, y, [word for word, _ in keywords])


def _in_unit_square(positions: "array[float]") -> tuple[list[float], list[float]]:
    axes = positions[::2], positions[1::2]
    ranges = [(min(axis, default=0), max(axis, default=0)) for axis in axes]
    side = max(high - low for low, high in ranges) or 1.0
    xs, ys = (
        [round(0.5 + (value - (low + high) / 2) / side, 6) for value in axis]
        for axis, (low, high) in zip(axes, ranges, strict=True)
    )
    return xs, ys
