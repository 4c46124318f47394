"""The byte format of postings, positions and vectors. Runs of each can be joined and decoded in one go.

Postings are what a search reads, so they are made to be quick: three bytes an entry, a little-endian uint16
gap and a uint8 count. The gaps add up to slots, counted from the segment's start. An entry with count 0 only
carries a gap that is too wide for the next. A count of 255 goes on in the next entry, whose gap is 0.

Positions are varints. Each posting's first is the position itself, and the others are gaps.

A vector is varints too. An even one, 2 × gap, is a token that occurs once; the gaps add up to token numbers.
An odd one, 2 × count + 1, gives the token before it another count.
"""

import numpy as np

from tfidf_store.arrays import Ints, bounds_of, ranges, sizes_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables import varints
from tfidf_store.tables.runs import Counts, Runs

_GAP, _COUNT = np.dtype("<u2"), np.dtype("u1")
_ENTRY = np.dtype([("gap", _GAP), ("count", _COUNT)])
_MAX_GAP, _MAX_COUNT = 65535, 255
_SHORT_VECTOR_BYTES = 500


def encode_postings(postings: Counts, origins: Ints | int) -> Runs:
    """Encode runs of slots and counts. Each run's first gap is measured from its origin."""
    slots, counts, bounds = postings
    gaps = _gaps(slots, bounds[:-1], origins)
    wide, large = (gaps > _MAX_GAP).nonzero()[0], (counts >= _MAX_COUNT).nonzero()[0]
    if len(wide) or len(large):
        carriers, gaps[wide] = np.divmod(gaps[wide], _MAX_GAP)
        sequels, remainders = np.divmod(counts[large], _MAX_COUNT)
        sizes = np.ones(len(gaps), np.intp)
        sizes[wide] += carriers
        sizes[large] += sequels
        starts = bounds_of(sizes)
        gaps, counts, bounds = gaps.repeat(sizes), counts.repeat(sizes), starts[bounds]
        later = ranges(starts[large + 1] - sequels, sequels)
        gaps[later] = 0
        counts[later - 1], counts[starts[large + 1] - 1] = _MAX_COUNT, remainders
        earlier = ranges(starts[wide], carriers)
        gaps[earlier], counts[earlier] = _MAX_GAP, 0
    entries = np.empty(len(gaps), _ENTRY)
    entries["gap"], entries["count"] = gaps, counts
    return Runs(entries.tobytes(), bounds * _ENTRY.itemsize)


def decode_postings(runs: Runs, origin: int, limit: int) -> Counts:
    """Return what `encode_postings` was given, with counts as uint8 if all fit. Slots lie below the limit."""
    gaps, counts, firsts = _entries(runs.data)
    bounds = runs.bounds // _ENTRY.itemsize
    slots = _sums(gaps.astype(np.int32), bounds[:-1], origin, limit)
    return (
        Counts(slots, counts, bounds)
        if firsts is None
        else Counts(slots[firsts], counts, firsts.searchsorted(bounds))
    )


def decode_run(run: bytes, origin: int, limit: int) -> tuple[Ints, Ints]:
    """Return the slots and counts of a single run."""
    gaps, counts, firsts = _entries(run)
    slots = gaps.astype(np.intp)
    if origin:
        slots[0] += origin
    if np.add.accumulate(slots, out=slots).item(-1) >= limit:
        raise CorruptStoreError("a number is out of range")
    return slots if firsts is None else slots[firsts], counts


def _entries(data: bytes) -> tuple[Ints, Ints, Ints | None]:
    """Return each entry's gap, each posting's count, and the entries that begin a posting unless all do."""
    size, rest = divmod(len(data), _ENTRY.itemsize)
    if rest:
        raise CorruptStoreError("a posting is cut short")
    gaps: Ints = np.ndarray(size, _GAP, data, 0, _ENTRY.itemsize)
    count_bytes = data[_GAP.itemsize :: _ENTRY.itemsize]
    counts = np.frombuffer(count_bytes, _COUNT)
    if _MAX_COUNT in count_bytes:
        firsts = (np.append(True, counts[:-1] != _MAX_COUNT) & (counts > 0)).nonzero()[0]
        return gaps, np.add.reduceat(counts, firsts, dtype=np.int32), firsts
    if 0 in count_bytes:
        firsts = counts.astype(bool).nonzero()[0]
        return gaps, counts[firsts], firsts
    return gaps, counts, None


def encode_positions(positions: Ints, counts: Ints, bounds: Ints) -> Runs:
    """Encode the positions of runs of postings that have these counts."""
    starts = bounds_of(counts)
    return varints.encode(_gaps(positions, starts[:-1], 0), starts[bounds])


def decode_positions(runs: Runs, counts: Ints) -> Ints:
    """Return the positions of postings that have these counts."""
    gaps, starts = varints.decode(runs)[0], bounds_of(counts)
    if len(gaps) != starts[-1]:
        raise CorruptStoreError("positions and counts disagree")
    return _sums(gaps, starts[:-1], 0, 2**31)


def positions_by_posting(data: bytes, counts: Ints) -> Runs:
    """Cut encoded positions into one run for each posting, which is much quicker than decoding them."""
    starts = bounds_of(counts)
    ends = varints.ends(data)
    if len(ends) != starts[-1]:
        raise CorruptStoreError("positions and counts disagree")
    starts[1:] = ends.take(starts[1:] - 1, mode="clip") + 1
    return Runs(data, starts)


def decode_places(runs: Runs, origins: Ints) -> Ints:
    """Return the positions in runs of one posting each, with the run's origin added to each."""
    gaps, bounds = varints.decode(runs)
    places = bounds_of(gaps)
    places[1:] += (origins - places[bounds[:-1]]).repeat(sizes_of(bounds))
    return places[1:]


def encode_vectors(vectors: Counts) -> Runs:
    """Encode runs of tokens below 2³⁰, with their counts. A run may be empty."""
    tokens, counts, bounds = vectors
    repeated = (counts > 1).nonzero()[0]
    starts = bounds_of(np.minimum(counts, 2))
    numbers = np.empty(starts[-1], np.int32)
    numbers[starts[:-1]] = _gaps(tokens, _filled_starts(bounds), 0) << 1
    numbers[starts[repeated] + 1] = counts[repeated].astype(np.int32) << 1 | 1
    return varints.encode(numbers, starts[bounds])


def decode_vectors(runs: Runs, limit: int) -> Counts:
    """Return what `encode_vectors` was given. Tokens lie below the limit."""
    numbers, bounds = varints.decode(runs)
    is_count = (numbers & 1).astype(bool)
    numbers >>= 1
    repeated, gaps = is_count.nonzero()[0], numbers[(~is_count).nonzero()[0]]
    if len(repeated) and not (repeated[0] and numbers[repeated].all() and not is_count[repeated - 1].any()):
        raise CorruptStoreError("a count is out of place")
    counts = np.ones(len(gaps), np.int32)
    counts[repeated - np.arange(1, len(repeated) + 1)] = numbers[repeated]
    bounds = bounds - repeated.searchsorted(bounds)
    return Counts(_sums(gaps, _filled_starts(bounds), 0, limit), counts, bounds)


def tokens_in_vector(run: bytes) -> list[int]:
    """Return the tokens of one vector. For a short one, NumPy's set-up would cost more than a loop."""
    if len(run) > _SHORT_VECTOR_BYTES:
        listed: list[int] = decode_vectors(Runs.join([run]), 2**30).keys.tolist()
        return listed
    tokens, token, number = [], 0, 0
    for byte in run:
        if byte > 127:
            number = (number | byte - 128) << 7
            continue
        if not byte & 1:
            token += (number | byte) >> 1
            tokens.append(token)
        number = 0
    return tokens


def _filled_starts(bounds: Ints) -> Ints:
    return bounds[sizes_of(bounds).nonzero()[0]]


def _gaps(values: Ints, starts: Ints, origins: Ints | int) -> Ints:
    gaps = np.empty(len(values), np.int32)
    np.subtract(values[1:], values[:-1], out=gaps[1:], casting="same_kind")
    gaps[starts] = values[starts] - origins
    return gaps


def _sums(gaps: Ints, starts: Ints, origin: int, limit: int) -> Ints:
    """Undo `_gaps`, in place: each run's first gap is made to lead back from the end of the run before."""
    if not len(gaps):
        return gaps
    lasts = np.add.reduceat(gaps, starts, dtype=np.int64)
    lasts += origin
    if lasts[lasts.argmax()] >= limit:
        raise CorruptStoreError("a number is out of range")
    gaps[starts] += origin
    gaps[starts[1:]] -= lasts[:-1]
    return gaps.cumsum(dtype=np.int32, out=gaps)
