"""A ranking applied to one snapshot.

A score is a sum of one weight for each of the query's terms. A cosine's weights use the flushed documents'
kept norms, so their sum needs a correction. Only that is costly, and it is never above 1 / floor.
"""

import math
from collections.abc import Sequence
from typing import Any

from tfidf_store.analysis.unscored_tokens import HEADING_FIELD, NAME_FIELD, field_token
from tfidf_store.index.context import Context
from tfidf_store.index.generation import vector_rows
from tfidf_store.index.norms import current_norms
from tfidf_store.index.snapshot import Snapshot
from tfidf_store.index.term_dictionary import has_any_starting_with
from tfidf_store.kernel import Weights, cosine_factors, recent_squares, true_square
from tfidf_store.rankings import BM25, Ranking, RankingChoice, Relevance, TfIdf, ranking_from
from tfidf_store.tables import passages
from tfidf_store.tables.generation import Saved
from tfidf_store.thresholds import THRESHOLDS

_KEPT_SNAPSHOTS = 3
_MOST_CORRECTIONS = 50_000
_MEAN_LENGTH_STEP = 1.02


class Bm25Scoring:
    """Weights are worked out under the present mean length, so they need no correction."""

    is_cosine = False
    floor = None
    scale = 1.0
    max_score = math.inf
    basis = None
    memory = 0

    def __init__(self, context: Context, ranking: BM25) -> None:
        snapshot = context.snapshot
        self.ranking, self.stamp = ranking, snapshot.stamp
        self.formula = ranking.formula(snapshot.live_count)
        self.idf, self.query_tf = self.formula.idf, self.formula.tf
        self.bonus_fields = _bonus_fields(context, ranking)
        self.has_model = passages.has_model(context.sql, context.sql.collection)
        mean = snapshot.mean_length
        constants = (
            ranking.k1,
            ranking.b,
            mean,
            _MEAN_LENGTH_STEP ** math.ceil(math.log(mean, _MEAN_LENGTH_STEP)),
        )
        self._weights = (
            Weights.bm25(*constants, snapshot.generation.array(context.sql, Saved.LENGTHS), 0),
            Weights.bm25(*constants, snapshot.recent_lengths, snapshot.flushed_count),
        )

    def weights(self, snapshot: Snapshot, part: int) -> Weights:
        """Return the weights of the flushed documents (part 0) or of the recent ones (part 1)."""
        return self._weights[part]


class CosineScoring:
    """A weight is tf × length ^ pivot / norm. `scale` then divides by the mean length ^ pivot."""

    is_cosine = True

    def __init__(self, context: Context, ranking: TfIdf) -> None:
        snapshot = context.snapshot
        self.ranking, self.stamp = ranking, snapshot.stamp
        self.formula = ranking.formula(snapshot.live_count)
        self.idf, self.query_tf = self.formula.idf, self.formula.tf
        self.scale = float(snapshot.mean_length**-ranking.pivot)
        self.max_score = math.inf if ranking.pivot else 1.0
        self.bonus_fields = _bonus_fields(context, ranking)
        self.has_model = passages.has_model(context.sql, context.sql.collection)
        norms, self.floor = current_norms(context, ranking.cosine)
        self._kept_squares = norms.squares
        self._corrections: dict[int, float] = {}
        self.basis = norms.serial, ranking.pivot
        self.factors = next(
            (each.factors for each in _held(context, ranking) if each.basis == self.basis), None
        )
        if self.factors is None:
            lengths = snapshot.generation.array(context.sql, Saved.LENGTHS) if ranking.pivot else b""
            self.factors = cosine_factors(norms.squares, lengths, ranking.pivot)
        self.memory = 8 * len(self.factors)
        self._flushed = Weights.cosine(self.formula, self.factors, 0, str(self.basis))
        self._recent: Weights | None = None

    def weights(self, snapshot: Snapshot, part: int) -> Weights:
        if not part:
            return self._flushed
        if self._recent is None:
            squares = recent_squares(self.formula, snapshot.recent)
            factors = cosine_factors(squares, snapshot.recent_lengths, self.ranking.pivot)
            self._recent = Weights.cosine(
                self.formula, factors, snapshot.flushed_count, f"{self.stamp} {self.ranking}"
            )
        return self._recent

    def corrections(self, context: Context, docs: Sequence[int]) -> list[float]:
        """Return each document's kept norm over its true norm."""
        try:
            return list(map(self._corrections.__getitem__, docs))
        except KeyError:
            return self._measured_corrections(context, docs)

    def _measured_corrections(self, context: Context, docs: Sequence[int]) -> list[float]:
        snapshot, kept, known = context.snapshot, self._kept_squares, self._corrections
        if len(known) > _MOST_CORRECTIONS:
            known = self._corrections = {}
        unknown = [doc for doc in docs if doc not in known and doc < snapshot.flushed_count]
        for start in range(0, len(unknown), THRESHOLDS.rows_per_read):
            some = unknown[start : start + THRESHOLDS.rows_per_read]
            for doc, (place, row) in zip(
                some, vector_rows(context.sql, snapshot.generation.segments, some), strict=True
            ):
                known[doc] = math.sqrt(
                    abs(kept[doc]) / true_square(row, place, self.formula, snapshot.recent)
                )
        return [known.setdefault(doc, 1.0) for doc in docs]  # A recent document's norm is the true one.


Scoring = Bm25Scoring | CosineScoring


def scoring_for(context: Context, choice: RankingChoice) -> Scoring:
    snapshot = context.snapshot
    ranking = snapshot.settings.ranking if choice is None else ranking_from(choice)
    for scoring in _held(context, ranking):
        if scoring.stamp == snapshot.stamp:
            return scoring  # type: ignore[no-any-return]
    kind = CosineScoring if isinstance(ranking, TfIdf) else Bm25Scoring
    scoring = kind(context, ranking)  # type: ignore[arg-type]
    held = scoring, *_held(context, ranking)[: _KEPT_SNAPSHOTS - 1]
    memory = sum({each.basis: each.memory for each in held}.values())
    context.cache.put((snapshot.generation.stamp, ranking), held, memory)
    return scoring


def _bonus_fields(context: Context, ranking: Ranking) -> list[str]:
    """Return those in which a word earns a bonus, if any document has them. A plain cosine has none."""
    fields = [NAME_FIELD] if isinstance(ranking, BM25) or ranking.pivot else []
    fields += ["title", HEADING_FIELD] if isinstance(ranking, Relevance) else []
    return [field for field in fields if has_any_starting_with(context, field_token(field, ""))]


def _held(context: Context, ranking: Ranking) -> tuple[Any, ...]:
    """Return a ranking's scorings for the generation's latest snapshots, which share most of their memory."""
    return context.cache.get((context.snapshot.generation.stamp, ranking)) or ()
