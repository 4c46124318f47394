"""Merges neighbouring segments, so that they stay few, and drops their removed documents."""

from collections.abc import Iterator

from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import Merger, SegmentScanner, VectorRows, copy_live_vectors
from tfidf_store.tables import segments
from tfidf_store.tables.segments import Segment
from tfidf_store.thresholds import THRESHOLDS


def merge_as_due(
    sql: Sql, listed: list[Segment], live: bytes, numbers: Iterator[int], *, fully: bool
) -> tuple[list[Segment], bytes]:
    """Return the segments after merging, and a mask of the old doc ids that remain."""
    merged: list[Segment] = []
    remaining = []
    for group, is_due in _plan(listed, live, fully):
        first_doc = merged[-1].doc_stop if merged else 0
        own = live[group[0].first_doc : group[-1].doc_stop]
        if not is_due:
            merged.append(group[0]._replace(first_doc=first_doc, doc_stop=first_doc + len(own)))
        elif live_count := len(own) - own.count(0):
            number = next(numbers)
            merged.append(
                Segment(number, first_doc, first_doc + live_count, _merge(sql, group, live, number))
            )
        for segment in group if is_due else ():
            segments.drop_rows(sql, segment.number, segment.number)
        remaining.append(own if is_due else b"\1" * len(own))
    return merged, b"".join(remaining)


def _merge(sql: Sql, group: list[Segment], live: bytes, number: int) -> int:
    """Write the live documents of some segments as a new one, and return its size."""
    scanners = [
        SegmentScanner(segments.scan_postings(sql, each.number), each.first_doc, each.doc_stop)
        for each in group
    ]
    merger, size = Merger(scanners, live, THRESHOLDS.row_bytes), 0
    while (rows := merger.next_rows()) is not None:
        size += segments.add_postings(sql, number, rows)
    vectors = VectorRows(THRESHOLDS.row_bytes)
    for segment in group:
        doc = segment.first_doc
        for count, (_, row) in enumerate(segments.scan_vectors(sql, segment.number), 1):
            doc = copy_live_vectors(row, live, doc, vectors)
            if count % THRESHOLDS.rows_per_read == 0:
                segments.add_vectors(sql, number, vectors.take())
        if doc != segment.doc_stop:
            raise CorruptStoreError("a document's vector is missing")
    segments.add_vectors(sql, number, vectors.take())
    return size


def _plan(listed: list[Segment], live: bytes, fully: bool) -> list[tuple[list[Segment], bool]]:
    """Cut the segments into groups, and say of each whether it is to be rewritten."""
    dead_shares = [
        live.count(0, each.first_doc, each.doc_stop) / max(each.doc_stop - each.first_doc, 1)
        for each in listed
    ]
    sizes = [segment.size * (1 - share) for segment, share in zip(listed, dead_shares, strict=True)]
    plan, start = [], 0
    while start < len(listed):
        stops = range(len(listed), start + 1, -1)
        stop = next((stop for stop in stops if _is_worth_merging(sizes[start:stop], fully)), start + 1)
        is_too_dead = dead_shares[start] > (0 if fully else THRESHOLDS.dead_share)
        plan.append((listed[start:stop], stop > start + 1 or is_too_dead))
        start = stop
    return plan


def _is_worth_merging(sizes: list[float], fully: bool) -> bool:
    """A merge at least triples the segment that a posting is in, so few merges ever copy it."""
    is_balanced = len(sizes) >= THRESHOLDS.merged_segments and 3 * max(sizes) <= sum(sizes)
    return sum(sizes) <= THRESHOLDS.merged_bytes and (fully or is_balanced)
