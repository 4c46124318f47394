"""Merges neighbouring segments, so that they stay few, and drops their dead slots."""

from collections.abc import Sequence

import numpy as np

from tfidf_store.arrays import Mask, bounds_of
from tfidf_store.database.sql import Sql
from tfidf_store.index.postings import decode_postings
from tfidf_store.index.segment_builder import MAX_SEGMENT_BYTES, SegmentBuilder
from tfidf_store.tables import segments
from tfidf_store.tables.segments import Segment

_FAN_IN = 4
_MAX_DEAD_SHARE = 1 / 3


def next_number(listed: Sequence[Segment]) -> int:
    return max((segment.number for segment in listed), default=0) + 1


def merge_as_due(
    sql: Sql, listed: list[Segment], is_live: Mask, *, fully: bool
) -> tuple[list[Segment], Mask]:
    """Return the segments after merging, and which of the old slots remain."""
    remains = np.ones(len(is_live), bool)
    live_before = bounds_of(is_live)
    live_counts = [int(live_before[segment.stop] - live_before[segment.start]) for segment in listed]
    merged: list[Segment] = []
    for group, is_due in _plan(listed, live_counts, fully):
        start = merged[-1].stop if merged else 0
        old = slice(group[0].start, group[-1].stop)
        if not is_due:
            merged.append(group[0]._replace(start=start, stop=start + old.stop - old.start))
            continue
        remains[old] = is_live[old]
        new_slots = (live_before - live_before[old.start] + start).astype(np.int32)
        builder = SegmentBuilder(start)
        for segment in group:
            for runs in segments.scan_runs(sql, segment, with_positions=True):
                postings = decode_postings(runs, segment.stop)
                postings = postings.where(is_live.take(postings.slots))
                builder.add(postings._replace(slots=new_slots.take(postings.slots)))
            segments.drop_blocks(sql, segment.number)
        if new_slots[old.stop] > start:
            merged.append(builder.write(sql, next_number(listed + merged), int(new_slots[old.stop])))
    return merged, remains


def _plan(listed: list[Segment], live_counts: list[int], fully: bool) -> list[tuple[list[Segment], bool]]:
    """Cut the segments into groups, and say of each whether it is to be rewritten."""
    live_shares = [live / (each.stop - each.start) for each, live in zip(listed, live_counts, strict=True)]
    sizes = [segment.size * share for segment, share in zip(listed, live_shares, strict=True)]
    plan, start = [], 0
    while start < len(listed):
        stops = (
            stop for stop in range(len(listed), start + 1, -1) if _is_worth_merging(sizes[start:stop], fully)
        )
        stop = next(stops, start + 1)
        is_too_dead = live_shares[start] < (1 if fully else 1 - _MAX_DEAD_SHARE)
        plan.append((listed[start:stop], stop > start + 1 or is_too_dead))
        start = stop
    return plan


def _is_worth_merging(sizes: list[float], fully: bool) -> bool:
    """A merge at least triples the segment that a posting is in, so few merges ever copy it."""
    is_balanced = len(sizes) >= _FAN_IN and 3 * max(sizes) <= sum(sizes)
    return sum(sizes) <= MAX_SEGMENT_BYTES and (fully or is_balanced)
