"""Documents' norms that stay nearly right while the corpus changes, and a bound on how nearly.

Every write moves every idf, hence every norm. So each token keeps a reference idf, and each flushed document
the square of its norm under those references. The invariant is

    idf(token) >= floor × reference(token)    for every live token,

so a true norm is at least `floor` times the kept one. docs/architecture.md has the whole argument.
"""

import itertools
import math
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.context import Context
from tfidf_store.index.term_dictionary import segment_lists
from tfidf_store.kernel import Drift, Formula, Recent, measure_squares, patch_squares, references_for, zeros
from tfidf_store.rankings import TfIdf
from tfidf_store.tables import segments
from tfidf_store.tables.generation import Saved
from tfidf_store.tables.segments import Segment
from tfidf_store.thresholds import THRESHOLDS

_serials = itertools.count()


class Checked(NamedTuple):
    """The last snapshot whose log was compared with the references."""

    recent: Recent
    documents: int
    floor: float
    """It holds for the tokens that this log touches, at these dfs, among at least so many documents."""


class Norms(NamedTuple):
    """The kept norms of one generation under one cosine. They suit every snapshot of that generation."""

    serial: int
    """Differs whenever the squares do."""
    squares: Any
    references: Any
    """None until they are needed, if they are the saved ones."""
    documents: int
    floor: float
    """It holds for the generation's frequencies, among at least so many documents."""
    least_reference: float
    is_exact: bool
    """Whether they are the true norms at the flush."""
    checked: Checked | None = None


def current_norms(context: Context, cosine: TfIdf) -> tuple[Norms, float | None]:
    """Return the flushed documents' norms and this snapshot's floor, which is None if they are exact."""
    snapshot = context.snapshot
    key = snapshot.generation.stamp, "norms", cosine
    cached: Norms | None = context.cache.get(key)
    norms = cached or _at_flush(context, cosine)
    floor = None if norms.is_exact else norms.floor
    if snapshot.has_changes and snapshot.live_count:
        norms, floor = _followed(context, cosine.formula(snapshot.live_count), norms)
    if norms is not cached:
        context.cache.put(key, norms, 8 * len(norms.squares) + 4 * len(norms.references or ()))
    return norms, floor


def measure_all(sql: Sql, listed: list[Segment], formula: Formula, dfs: Any, documents: int) -> Norms:
    """Return the true norms, at the cost of one pass over the vectors."""
    idfs, squares = formula.idf_table(dfs), zeros("d", listed[-1].doc_stop if listed else 0)
    measure(sql, listed, formula, idfs, squares)
    references = references_for(idfs)
    drift = Drift(formula, references, 0.0)
    drift.check_all(dfs, False)
    return Norms(next(_serials), squares, references, documents, drift.floor, drift.least_reference, True)


def measure(sql: Sql, listed: Iterable[Segment], formula: Formula, idfs: Any, squares: Any) -> None:
    """Set the squares of some segments' documents, under a table of idfs."""
    for segment in listed:
        rows, doc = segments.scan_vectors(sql, segment.number), segment.first_doc
        while some := [row for _, row in islice(rows, THRESHOLDS.rows_per_read)]:
            doc = measure_squares(some, doc, formula, idfs, squares)
        if doc != segment.doc_stop:
            raise CorruptStoreError("a document's vector is missing")


def patched(
    sql: Sql, listed: list[Segment], formula: Formula, norms: Norms, targets: dict[int, float]
) -> Norms:
    """Return the norms with new references for some tokens, and those tokens' documents changed to suit."""
    if not targets:
        return norms
    squares, references = norms.squares[:], norms.references[:]
    for token, target in targets.items():
        references[token] = target
    for token, postings in segment_lists(sql, listed, targets, {}):
        patch_squares(postings, formula, norms.references[token], references[token], squares)
    return norms._replace(serial=next(_serials), squares=squares, references=references, is_exact=False)


def _at_flush(context: Context, cosine: TfIdf) -> Norms:
    sql, generation = context.sql, context.snapshot.generation
    header = generation.header
    if cosine != generation.settings.cosine:
        formula, dfs = cosine.formula(header.live_count), generation.array(sql, Saved.DFS)
        return measure_all(sql, generation.segments, formula, dfs, header.live_count)
    bound = header.live_count, header.floor, header.least_reference
    return Norms(next(_serials), generation.array(sql, Saved.SQUARES), None, *bound, bool(header.is_exact))


def _followed(context: Context, formula: Formula, norms: Norms) -> tuple[Norms, float]:
    """Restore the invariant for a snapshot. References are only lowered, which harms no other snapshot."""
    sql, snapshot = context.sql, context.snapshot
    generation, documents = snapshot.generation, snapshot.live_count
    if norms.references is None:
        norms = norms._replace(references=generation.references(sql))

    # Fewer documents lower every idf, by this much at most.
    fall = math.log(max(norms.documents / documents, 1))
    floor = norms.floor - fall / norms.least_reference
    if floor < THRESHOLDS.reader_tolerance:
        drift = Drift(formula, norms.references, THRESHOLDS.flush_tolerance)
        drift.check_all(generation.array(sql, Saved.DFS), False)
        norms = patched(sql, generation.segments, formula, norms, drift.targets)
        floor = drift.floor
        norms = norms._replace(documents=documents, floor=floor, least_reference=drift.least_reference)

    checked = norms.checked if norms.checked and norms.checked.documents <= documents else None
    drift = Drift(formula, norms.references, THRESHOLDS.reader_tolerance)
    drift.check_touched(snapshot.recent, checked.recent if checked else None)
    checked = Checked(snapshot.recent, documents, min(drift.floor, checked.floor) if checked else drift.floor)
    norms = patched(sql, generation.segments, formula, norms, drift.targets)
    return norms._replace(checked=checked), min(floor, checked.floor)
