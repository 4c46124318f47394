"""Every pair of documents with a cosine at or above a threshold, by prefix filtering.

With tokens in order of rarity, call the length of a unit vector from some token on its tail there. Two
documents share nothing before their first common token, so their cosine is at most the product of their
tails at it. Only documents that meet in a token where that product reaches the threshold are compared.
"""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from tfidf_store.arrays import (
    NO_FLOATS,
    NO_INTS,
    Floats,
    Ints,
    bounds_of,
    distinct,
    find,
    ranges,
    run_bounds,
    run_numbers,
    sizes_of,
    slices_of_about,
    sort_with_order,
)
from tfidf_store.index.norms import idfs
from tfidf_store.index.reading import in_batches, vectors_of
from tfidf_store.index.state import Index
from tfidf_store.models import Progress
from tfidf_store.scoring.rankings import TfIdf
from tfidf_store.search.matrices import unit_weights
from tfidf_store.search.pairs import Duplicates
from tfidf_store.search.top import TIE
from tfidf_store.tables import documents
from tfidf_store.tables.runs import Counts, Runs

_WORK_PER_STEP = 1_000_000
_LOPSIDED = 4
_MARGIN = 1e-9


class _Rows(NamedTuple):
    """The distinct unit vectors. A key is row × 2³² + the token's place in order of rarity; keys ascend."""

    keys: Ints
    weights: Floats
    tails: np.ndarray[tuple[int], np.dtype[np.float32]]
    bounds: Ints


class Vectors(NamedTuple):
    """The documents that weigh anything: their ids, the row of each, and the rows. Copies share a row."""

    ids: list[str]
    row_numbers: Ints
    rows: _Rows


def find_duplicates(vectors: Vectors, threshold: float, progress: Progress | None) -> Duplicates:
    """The store is not needed for this, the long part."""
    all_ids, row_of_slot, rows = vectors
    firsts, seconds, scores = [NO_INTS], [NO_INTS], [NO_FLOATS]
    for first, second in _candidates(rows, threshold, progress):
        cosines = _cosines(rows, first, second)
        is_close = cosines >= threshold * (1 - TIE)
        firsts.append(first[is_close].astype(np.int32))
        seconds.append(second[is_close].astype(np.int32))
        scores.append(np.minimum(cosines[is_close], 1.0))
    row_count = len(rows.bounds) - 1
    copied = (np.bincount(row_of_slot, minlength=row_count) > 1).nonzero()[0].astype(np.int32)
    first, second = np.concatenate([copied, *firsts]), np.concatenate([copied, *seconds])

    is_paired = np.zeros(row_count, bool)
    is_paired[first] = is_paired[second] = True
    members = is_paired[row_of_slot]
    ids = list(compress(all_ids, members.tolist()))
    return Duplicates(
        ids, row_of_slot[members], first, second, np.concatenate([np.ones(len(copied)), *scores])
    )


def read_vectors(index: Index, ranking: TfIdf) -> Vectors:
    by_rarity = index.df.argsort(kind="stable")
    rarity, rarity_idfs = by_rarity.argsort(), idfs(index, ranking, by_rarity)
    seen: dict[bytes, int] = {}
    slots, row_of_slot, parts = (
        [NO_INTS],
        [],
        [(NO_INTS.astype(np.int64), NO_FLOATS, np.zeros(0, np.float32), NO_INTS)],
    )
    for batch in in_batches(index, index.live_slots()):
        tokens, counts, bounds = vectors_of(index, batch)
        keys = run_numbers(bounds).astype(np.int64) << 32 | rarity.take(tokens)
        order = keys.argsort()
        order = order[rarity_idfs.take(keys.take(order) & 0xFFFFFFFF) > 0]
        keys, counts = keys.take(order), counts.take(order)
        bounds = run_bounds(keys >> 32)
        slots.append(batch[keys[bounds[:-1]] >> 32])

        entries = np.column_stack((keys.astype(np.int32), counts.astype(np.int32)))
        known = len(seen)
        numbers = [seen.setdefault(run, len(seen)) for run in Runs(entries.tobytes(), 8 * bounds).split()]
        row_of_slot += numbers
        new_rows, places = np.unique(np.array(numbers, np.int64), return_index=True)
        new_rows, places = new_rows[new_rows >= known], places[new_rows >= known]
        sizes = sizes_of(bounds)[places]
        entries = entries[ranges(bounds[places], sizes)]
        bounds = bounds_of(sizes)
        weights = unit_weights(Counts(entries[:, 0], entries[:, 1], bounds), rarity_idfs, ranking)
        parts.append(
            ((new_rows << 32).repeat(sizes) | entries[:, 0], weights, _tails(weights, bounds), sizes)
        )
    seen.clear()
    keys, weights, tails, sizes = map(np.concatenate, zip(*parts, strict=True))
    ids = documents.field_values(index.sql, "id", index.documents[np.concatenate(slots)].tolist())
    return Vectors(ids, np.array(row_of_slot, np.int32), _Rows(keys, weights, tails, bounds_of(sizes)))


def _tails(weights: Floats, bounds: Ints) -> np.ndarray[tuple[int], np.dtype[np.float32]]:
    """Return the length of each row from each entry on, rounded well up."""
    before = np.append(0, np.cumsum(weights * weights))
    squares = before[bounds[1:]].repeat(sizes_of(bounds)) - before[:-1]
    return (np.sqrt(squares + _MARGIN) + 1e-6).astype(np.float32)  # type: ignore[no-any-return]


def _candidates(rows: _Rows, threshold: float, progress: Progress | None) -> Iterator[tuple[Ints, Ints]]:
    """Yield pairs of rows, each once, among which are all that reach the threshold."""
    entries = (rows.tails >= threshold).nonzero()[0]
    owners, tails = rows.keys[entries] >> 32, rows.tails[entries]
    tokens, by_token = sort_with_order(rows.keys[entries] & 0xFFFFFFFF)
    token_bounds = run_bounds(tokens)
    # An entry's partners are those after it in its token's list, which belong to later rows.
    starts, partner_counts = np.empty((2, len(entries)), np.int64)
    starts[by_token] = np.arange(1, len(entries) + 1)
    partner_counts[by_token] = token_bounds[1:].repeat(sizes_of(token_bounds)) - starts[by_token]
    row_bounds = run_bounds(owners)
    work = bounds_of(partner_counts)[row_bounds]
    for part in slices_of_about(work, _WORK_PER_STEP):
        own = slice(row_bounds[part.start], row_bounds[part.stop])
        partners = by_token.take(ranges(starts[own], partner_counts[own]))
        may_reach = tails[own].repeat(partner_counts[own]) * tails.take(partners) >= threshold
        pairs = distinct((owners[own].repeat(partner_counts[own]) << 32 | owners.take(partners))[may_reach])
        yield pairs >> 32, pairs & 0xFFFFFFFF
        if progress:
            progress(int(work[part.stop]), int(work[-1]))


def _cosines(rows: _Rows, firsts: Ints, seconds: Ints) -> Floats:
    """Return the cosine of each pair of rows. `firsts` ascends."""
    first_sizes, second_sizes = (rows.bounds[each + 1] - rows.bounds[each] for each in (firsts, seconds))
    is_lopsided = second_sizes > _LOPSIDED * first_sizes
    turned = is_lopsided.nonzero()[0]
    turned = turned[seconds[turned].argsort()]
    cosines = np.empty(len(firsts))
    cosines[~is_lopsided] = _dot_products(rows, firsts[~is_lopsided], seconds[~is_lopsided])
    cosines[turned] = _dot_products(rows, seconds[turned], firsts[turned])
    return cosines


def _dot_products(rows: _Rows, firsts: Ints, seconds: Ints) -> Floats:
    """Look each entry of the second rows up in the first, which ascend."""
    sizes = rows.bounds[seconds + 1] - rows.bounds[seconds]
    cosines = np.zeros(len(firsts))
    for part in slices_of_about(bounds_of(sizes), _WORK_PER_STEP):
        entries = ranges(rows.bounds[seconds[part]], sizes[part])
        nearby = slice(rows.bounds[firsts[part.start]], rows.bounds[firsts[part.stop - 1] + 1])
        sought = rows.keys.take(entries) + ((firsts[part] - seconds[part]) << 32).repeat(sizes[part])
        places, is_shared = find(rows.keys[nearby], sought)
        products = rows.weights[nearby].take(places, mode="clip") * rows.weights.take(entries) * is_shared
        cosines[part] = np.add.reduceat(products, bounds_of(sizes[part])[:-1])
    return cosines
