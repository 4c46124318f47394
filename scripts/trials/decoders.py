"""Spoiled bytes for every loop of the kernel that reads stored ones. Each must refuse them or keep in bounds.

A read out of bounds shows as an IndexError in the uncompiled kernel, and under AddressSanitizer in the other.
"""

from array import array
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from random import Random

from tfidf_store import CorruptStoreError, kernel

from .mangling import mangled_bytes
from .model import Figures, require
from .segments import (
    Segment,
    merged,
    posting_digests,
    postings_in,
    random_documents,
    segment_of,
    stream_of,
)

_CASES_PER_SEGMENT = 50
_METADATA = [
    b'{"a":"x","b":{"c":[1,-2.5e-3,"y",null]}}',
    b'{"z":[[],{}],"a":[true,12345678901234567890,"\\""]}',
    b'{"b.c":false,"a":0.25}',
    b'{"a":' + b"[" * 70 + b"]" * 70 + b"}",
]
_FORMULA = kernel.Formula("log", "smooth", 1000)


def fuzz_decoders(cases: int, random: Random) -> Figures:
    counts = Counter[str]()
    for case in range(cases):
        if case % _CASES_PER_SEGMENT == 0:
            sound = segment_of([*random_documents(random, random.choice([5, 40, 300])), [1, 2, 1]])
        use = random.choice(_USES)
        try:
            use(sound, random)
        except CorruptStoreError:
            counts["spoiled inputs refused"] += 1
        except Exception as error:
            error.add_note(f"It was case {case}")
            raise
        else:
            counts["spoiled inputs read within bounds"] += 1
    return dict(counts)


def _with_spoiled_row(sound: Segment, random: Random) -> tuple[Segment, int]:
    """Return the segment, and a token of the row that was spoiled."""
    rows, place = list(sound.rows), random.randrange(len(sound.rows))
    first, postings, positions = rows[place]
    for _ in range(random.choice([1, 1, 3])):
        if random.random() < 0.85:
            # A row begins with headers, which decide where the rest is read, so they get more of the damage.
            cut = random.choice([12, len(postings)])
            postings = mangled_bytes(postings[:cut], random) + postings[cut:]
        else:
            positions = mangled_bytes(positions, random)
    rows[place] = first, postings, positions
    return sound._replace(rows=rows), first


def _spoiled_vectors(sound: Segment, random: Random) -> bytes:
    return mangled_bytes(random.choice(sound.vectors)[1], random)


def _mask(sound: Segment, random: Random) -> bytes:
    return bytes(random.random() < 0.8 for _ in sound.documents)


def _require_doc_ids(docs: "array[int]", sound: Segment) -> None:
    edges = [-1, *docs, len(sound.documents)]
    require(all(a < b for a, b in pairwise(edges)), "doc ids are out of order or out of range")


def _decode(sound: Segment, random: Random) -> None:
    spoiled, token = _with_spoiled_row(sound, random)
    rows, doc_count = [row[:2] for row in spoiled.rows], len(sound.documents)
    for _, postings in kernel.lists_in(rows, array("I", [token, token + 1]), 0, doc_count):
        if random.random() < 0.5:
            kernel.counts_at(postings, array("I", range(0, doc_count, 3)))
        _require_doc_ids(kernel.decode_list(postings, _mask(sound, random))[0], sound)


def _combine_lists(sound: Segment, random: Random) -> None:
    spoiled, token = _with_spoiled_row(sound, random)
    postings, factors = postings_in([spoiled], token), array("d", [1.0] * len(sound.documents))
    if random.random() < 0.5:
        kernel.patch_squares(postings, _FORMULA, 1.0, 2.0, factors)
    union = kernel.ListUnion(len(sound.documents) * random.choice([1, 100]))
    for each in (postings, postings_in([sound], 1)):
        union.add(each)
    _require_doc_ids(kernel.allowed_docs(kernel.mask_of_any([postings], None, len(sound.documents))), sound)
    tally = kernel.Tally(kernel.Weights.cosine(_FORMULA, factors, 0, None))
    for each in (kernel.subtracted(union.as_list(), postings, 1), postings):
        tally.add(each, 1.0)
    _require_doc_ids(kernel.decode_list(tally.finish()[0])[0], sound)


def _search(sound: Segment, random: Random) -> None:
    spoiled, token = _with_spoiled_row(sound, random)
    lists = [postings_in([spoiled], each) for each in (token, 1, random.choice([token, 2]))]
    factors = array("d", [1.0] * len(sound.documents))
    factors[random.randrange(len(factors))] = random.choice([0.0, -1.0, 1e300, float("inf"), float("nan")])
    weights = kernel.Weights.cosine(_FORMULA, factors, 0, None)
    weighted_terms = [
        kernel.WeightedTerm((each,), random.choice([1, 2, -1]), random.random() < 0.2) for each in lists
    ]
    phrases = [_matcher(lists[:2], random)] if random.random() < 0.3 else []
    collector, window = kernel.Collector(random.choice([0, 1, 5]), 0.9, 0.0), random.choice([4, 2048])
    excluded = lists[2:] if random.random() < 0.2 else []
    kernel.collect(
        collector, weighted_terms, 0, weights, phrases, excluded, _mask(sound, random), None, window
    )
    _require_doc_ids(collector.candidates()[0], sound)


def _matcher(lists: list[kernel.PostingList], random: Random) -> kernel.PhraseMatcher:
    tokens = random.choices("aab", k=len(lists))
    return kernel.PhraseMatcher(tokens, lists, random.choice([None, 2]))


def _find_phrase(sound: Segment, random: Random) -> None:
    spoiled, token = _with_spoiled_row(sound, random)
    matcher = _matcher([postings_in([spoiled], each) for each in (token, 1)], random)
    _require_doc_ids(kernel.decode_list(matcher.postings())[0], sound)


def _merge(sound: Segment, random: Random) -> None:
    spoiled, _ = _with_spoiled_row(sound, random)
    if random.random() < 0.5:
        merged([spoiled, sound], _mask(sound, random) * 2)
    else:
        posting_digests(spoiled, random.choice([1, 1000]))


def _read_vectors(sound: Segment, random: Random) -> None:
    row, place = _spoiled_vectors(sound, random), random.randrange(-1, 8)
    match random.randrange(3):
        case 0:
            tokens, _ = kernel.decode_vector(row, place, len(sound.dfs))
            require(max(tokens, default=0) < len(sound.dfs), "a vector holds a token beyond the last")
        case 1:
            kernel.true_square(row, place, _FORMULA, kernel.Recent(sound.dfs, len(sound.documents)))
        case _:
            kernel.subtract_vector(row, place, sound.dfs[:])


def _scan_vectors(sound: Segment, random: Random) -> None:
    row, doc, copies = _spoiled_vectors(sound, random), random.randrange(5), kernel.VectorRows(60)
    doc_count, idfs = len(sound.documents), _FORMULA.idf_table(sound.dfs)
    match random.randrange(3):
        case 0:
            kernel.measure_squares([row], doc, _FORMULA, idfs, kernel.zeros("d", doc_count))
        case 1:
            kernel.VectorDigester(doc_count, _FORMULA, idfs).add([(0, row), (doc, row)], 0, doc_count + doc)
        case _:
            kernel.copy_live_vectors(row, _mask(sound, random), doc, copies)
            copies.take()


def _read_log(sound: Segment, random: Random) -> None:
    words, first_doc = random.choice(sound.documents), len(sound.documents)
    data = mangled_bytes(stream_of(words).tobytes(), random)
    stream = array("I", data[: len(data) // 4 * 4])
    listed = kernel.tokens_to_json(kernel.distinct_tokens(stream_of(words))).encode()
    held = kernel.tokens_from_json(random.choice([listed, listed, mangled_bytes(listed, random)]))
    changes = random.choices([1, 0, -1], [20, 1, 1], k=len(held))
    token_count = random.choice([50, 2**29])
    recent = kernel.Recent(sound.dfs, first_doc).extended(held.tolist(), changes, [stream], token_count)
    kernel.recent_squares(_FORMULA, recent)
    kernel.Drift(_FORMULA, kernel.zeros("f", len(sound.dfs)), 0.9).check_touched(recent, None)
    for token in recent.vector(first_doc)[0]:
        require(recent.postings(token), "a recent document is missing from its token's list")


def _find_pairs(sound: Segment, random: Random) -> None:
    tokens, idfs = array("I", range(1, len(sound.dfs), 2)), _FORMULA.idf_table(sound.dfs)
    rows = kernel.SparseRows(kernel.Columns(tokens, idfs), _FORMULA)
    for _ in range(2):
        rows.add_stored(_spoiled_vectors(sound, random), 0, random.choice([None, _mask(sound, random)]))
    rows.unit_rows()
    finder = kernel.PairFinder(rows, random.choice([0.01, 0.9]))
    finder.prepare(2**40)
    finder.compare(0, 2**40)
    kernel.connected_rows(finder.firsts, finder.seconds, len(rows.bounds) - 1)


def _read_metadata(sound: Segment, random: Random) -> None:
    lines = b"\n".join(random.choices(_METADATA, k=3))
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(lines) + 1)
        punctuated = (
            lines[:at] + bytes(random.choices(b'{}[]",:\\.-e0t\n')) + lines[at + random.randrange(2) :]
        )
        lines = random.choice([punctuated, punctuated, mangled_bytes(lines, random)])
    reader = kernel.ColumnReader(4, random.choice([[b'"a"'], [b'"b.c"', b'"b"', b'"c"']]))
    reader.add_rows([1, 2, 5, 9], b"1,5,9", lines, lambda line: b"")
    reader.column()


_USES: list[Callable[[Segment, Random], None]] = [
    _decode,
    _combine_lists,
    _search,
    _find_phrase,
    _merge,
    _read_vectors,
    _scan_vectors,
    _read_log,
    _find_pairs,
    _read_metadata,
]
