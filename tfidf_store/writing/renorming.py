"""Brings the saved norms up to date at a flush, by patching them or by measuring all afresh."""

from typing import Any

from tfidf_store.database.sql import Sql
from tfidf_store.index.generation import Generation
from tfidf_store.index.norms import Norms, measure, measure_all, patched
from tfidf_store.kernel import Drift, carried_references, dfs_of, widened, zeros
from tfidf_store.tables.generation import Saved
from tfidf_store.tables.segments import Segment
from tfidf_store.thresholds import THRESHOLDS


def norms_after_flush(
    sql: Sql, old: Generation, listed: list[Segment], dfs: Any, documents: int, must_be_exact: bool
) -> Norms:
    """`listed` is the old generation's segments, followed by the new ones."""
    formula = old.settings.cosine.formula(documents)
    doc_count = listed[-1].doc_stop if listed else 0
    if must_be_exact or doc_count - old.header.doc_count >= THRESHOLDS.patched_share * documents:
        return measure_all(sql, listed, formula, dfs, documents)

    references = carried_references(old.references(sql), old.array(sql, Saved.DFS), dfs, formula)
    drift = Drift(formula, references, THRESHOLDS.flush_tolerance)
    drift.check_all(dfs, True)
    lookups = len(drift.targets) * len(old.segments)
    work = sum(dfs_of(dfs, list(drift.targets))) + THRESHOLDS.lookup_postings * lookups
    if work > THRESHOLDS.patched_share * old.header.total_length:
        return measure_all(sql, listed, formula, dfs, documents)

    squares = old.array(sql, Saved.SQUARES) + zeros("d", doc_count - old.header.doc_count)
    norms = Norms(0, squares, references, documents, drift.floor, drift.least_reference, False)
    norms = patched(sql, old.segments, formula, norms, drift.targets)
    measure(sql, listed[len(old.segments) :], formula, widened(norms.references), norms.squares)
    return norms
