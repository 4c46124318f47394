"""A sample of the documents on a plane, where each lies close to those that are most like it."""

import math
import random
from array import array
from dataclasses import dataclass

from tfidf_store.index.context import Context
from tfidf_store.kernel import Tsne
from tfidf_store.models import Where, whole_number
from tfidf_store.search.expansion import neighbourhood
from tfidf_store.search.filters.passing import passing_docs
from tfidf_store.similarity.keywords import heaviest_words
from tfidf_store.similarity.weights import counted, weights_of
from tfidf_store.tables import documents
from tfidf_store.wording import title_or_opening

MAX_POINTS = 2000
_MOST_BY_DISTANCE = 15
"""Among so few, t-SNE would pull together documents that share one common word, for want of nearer ones."""
_MAJORIZATION_STEPS = 200
_NEIGHBOURS = 10
_KEYWORDS = 3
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
    positions = _by_distance(context, docs) if count <= _MOST_BY_DISTANCE else _by_neighbours(context, docs)
    return [_point(context, doc, x, y) for doc, x, y in zip(docs, *_in_unit_square(positions), strict=True)]


def _by_neighbours(context: Context, docs: list[int]) -> "array[float]":
    draw = random.Random(0).random
    positions = array("d", [draw() / 100 for _ in range(2 * len(docs))])
    layout = Tsne(positions, *neighbourhood(context, docs).graph(_NEIGHBOURS))
    for steps, *settings in _PHASES:
        for _ in range(steps):
            layout.step(*settings)
    return positions


def _by_distance(context: Context, docs: list[int]) -> "array[float]":
    """Put each two documents about 1 - cosine apart, by stress majorization (SMACOF)."""
    vectors = [weights_of(context, counted(context, doc), "tfidf") for doc in docs]
    table = [[_distance(own, other) for other in vectors] for own in vectors]
    draw = random.Random(0).gauss
    directions = [complex(draw(), draw()) for _ in docs]
    # Copies have the same row of distances, so they start together and stay together.
    places = [sum(each * direction for each, direction in zip(row, directions, strict=True)) for row in table]
    for _ in range(_MAJORIZATION_STEPS):
        places = [
            sum(
                distance * (own - other) / (abs(own - other) or 1)
                for distance, other in zip(row, places, strict=True)
            )
            for own, row in zip(places, table, strict=True)
        ]
    return array("d", [axis for place in places for axis in (place.real, place.imag)])


def _distance(first: dict[str, float], second: dict[str, float]) -> float:
    if first == second:
        return 0.0
    dot_product = math.fsum(first[token] * second[token] for token in first.keys() & second.keys())
    return 1 - (dot_product and dot_product / math.hypot(*first.values()) / math.hypot(*second.values()))


def _point(context: Context, doc: int, x: float, y: float) -> Point:
    [row] = documents.rows(context.sql, context.snapshot.doc_ids.numbers([doc]))
    document = documents.as_document(row)
    title = title_or_opening(document.title, document.text)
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
