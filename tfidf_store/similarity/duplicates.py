"""Finds every pair of documents with a cosine at or above a threshold."""

from array import array
from itertools import compress

from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.kernel import TIE, PairFinder, SparseRows, sort_further
from tfidf_store.models import Progress, Where, real_number
from tfidf_store.rankings import RankingChoice, TfIdf
from tfidf_store.search.filters.passing import passing_docs
from tfidf_store.similarity.pairs import Duplicates, Links
from tfidf_store.similarity.rows import columns_for, scanned_rows

MAX_PAIRS = 10_000_000
"""How many pairs of different vectors are held. Copies of one vector count once."""

_ENTRIES_PER_STEP = 1_000_000
_WORK_PER_STEP = 20_000_000
_IDS_PER_READ = 50_000
_INDEX_BITS = 24
"""The low bits of a sort key, which hold the item's index. They have room for `MAX_PAIRS`."""


def duplicates(
    reading: Context, threshold: float, where: Where | None, choice: RankingChoice, progress: Progress | None
) -> Duplicates:
    """The read transaction ends before the comparing begins, so that the WAL does not grow meanwhile."""
    if real_number("threshold", threshold, 0, 1) == 0:
        raise InvalidInputError("threshold must be above 0, which every pair would reach")
    with reading as context:
        docs = passing_docs(context, where)
        rows = _rows_by_rarity(context, context.snapshot.settings.chosen_cosine(choice), docs)
        starts = range(0, len(docs), _IDS_PER_READ)
        ids = [id for start in starts for id in context.ids_of(docs[start : start + _IDS_PER_READ])]
    finder = PairFinder(rows, threshold * (1 - TIE))
    _run(finder, progress)

    originals = finder.originals
    copied = array("I", sorted({original for row, original in enumerate(originals) if original != row}))
    links = _closest_first(
        Links(
            copied + finder.firsts, copied + finder.seconds, array("d", [1.0]) * len(copied) + finder.cosines
        )
    )
    paired = {*links.firsts, *links.seconds}
    is_paired = list(map(paired.__contains__, originals))
    return Duplicates(list(compress(ids, is_paired)), list(compress(originals, is_paired)), links)


def _rows_by_rarity(context: Context, ranking: TfIdf, docs: "array[int]") -> SparseRows:
    snapshot = context.snapshot
    dfs = snapshot.recent.all_dfs()
    weighty = compress(range(len(dfs)), ranking.formula(snapshot.live_count).idf_table(dfs))
    columns = columns_for(context, ranking, sorted(weighty, key=dfs.__getitem__))
    return scanned_rows(context, ranking, columns, docs)


def _run(finder: PairFinder, progress: Progress | None) -> None:
    """Go step by step, so that Ctrl-C is heard."""
    while finder.prepare(_ENTRIES_PER_STEP):
        pass
    _sort(finder.queue)
    done = 0
    while done < len(finder.queue):
        done = finder.compare(done, _WORK_PER_STEP)
        if len(finder.cosines) > MAX_PAIRS:
            raise InvalidInputError(
                f"over {MAX_PAIRS:,} pairs reach the threshold; raise it, or filter the documents"
            )
        if progress:
            progress(done, len(finder.queue))


def _closest_first(links: Links) -> Links:
    """Links of equal cosine come in order of their documents' age."""
    indices = range(len(links.scores))
    older = array("Q", (min(a, b) << _INDEX_BITS | at for a, b, at in zip(*links[:2], indices, strict=True)))
    order = _indices_in_order(older)
    distances = array(
        "Q", (round((1 - links.scores[order[at]]) * 1e12) << _INDEX_BITS | at for at in indices)
    )
    order = array("I", (order[at] for at in _indices_in_order(distances)))
    firsts, seconds = (array("I", (rows[at] for at in order)) for rows in links[:2])
    return Links(firsts, seconds, array("d", (links.scores[at] for at in order)))


def _indices_in_order(items: "array[int]") -> "array[int]":
    _sort(items)
    return array("I", (item & ~(-1 << _INDEX_BITS) for item in items))


def _sort(items: "array[int]") -> None:
    gap = len(items)
    while gap:
        gap = sort_further(items, gap)
