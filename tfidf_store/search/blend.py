"""Search by meaning. The model's cosines join a plan as one more term, so all else works as for words.

score = (1 − weight) × the words' score + weight × the cosine of the query and the nearest passage
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import tfidf_store.meaning  # noqa: F401 It says so if the extra is missing.

# isort: split
import numpy as np

from tfidf_store.errors import ModelError
from tfidf_store.index.context import Context
from tfidf_store.kernel import Formula, WeightedTerm, Weights, list_of, mask_of_any
from tfidf_store.meaning.model import MATCHING_COSINE, MAX_CHARACTERS, model_of, quantized, unit
from tfidf_store.meaning.vectors import Vectors
from tfidf_store.options import MatchOptions
from tfidf_store.query import grammar
from tfidf_store.query.tree import Query
from tfidf_store.search.derived_terms import terms_of
from tfidf_store.search.plan import Plan, lists_of
from tfidf_store.search.scoring import Scoring
from tfidf_store.tables import passages
from tfidf_store.tables.passages import SavedModel

_LEAST_WORDS_SHARE = 2.0**-60
"""At a weight of 1 the words add nothing that shows, but still make a match."""
_FEEDBACK_WEIGHT = 0.6
_BINARY = Formula("binary", "none", 0)


class Blend(NamedTuple):
    """The model's part in one search."""

    weight: float
    vectors: Vectors
    query: Any
    """Its 8-bit vector."""
    cosines: Any
    """One for each doc id."""
    matches_alone: bool
    """Whether a document can match without any of the query's words."""
    term: WeightedTerm | None = None

    @classmethod
    def of_query(cls, context: Context, text: str, options: MatchOptions) -> Self:
        """The model reads the words that are not excluded, without their operators."""
        analyzer, weight = context.snapshot.settings.analyzer, float(options["meaning"])
        items = [grammar.Item(grammar.Text(text))] if options["literal"] else grammar.read(text, analyzer)
        words = " ".join(each.text for each in grammar.texts(items))
        return cls.of_text(context, words, weight)._replace(matches_alone=any(_loose(items)))

    @classmethod
    def of_text(cls, context: Context, text: str, weight: float) -> Self:
        words = " ".join(text.split())[:MAX_CHARACTERS].encode(errors="replace").decode()
        saved = _saved(context)
        query = np.zeros(len(saved.probe), np.int8)
        try:
            model = model_of(saved, context.cache)
            if any(map(str.isalnum, words)):
                [query] = model.vectors([words])
        except ModelError as error:
            raise ModelError(f"{error}, or search with meaning=0") from error.__cause__
        vectors = Vectors.of(context, saved)
        return cls(weight, vectors, query, vectors.cosines(query), True)

    @classmethod
    def of_doc(cls, context: Context, doc: int, weight: float) -> Self:
        """It needs no model, only the stored vectors."""
        vectors = Vectors.of(context, _saved(context))
        query = quantized(vectors.units(vectors.rows_of(doc)).sum(axis=0))
        return cls(weight, vectors, query, vectors.cosines(query), True)

    def passage(self, doc: int) -> tuple[int, int] | None:
        """Return the span of a document's nearest passage, or None if it has no vectors yet."""
        row = self.vectors.nearest(self.query, doc)
        return None if row is None else self.vectors.span(row)

    def toward(self, docs: Sequence[int]) -> Self:
        """Return the blend with the query's vector moved toward the nearest passages of some documents."""
        rows = [row for doc in docs if (row := self.vectors.nearest(self.query, doc)) is not None]
        if not (rows and self.query.any()):
            return self
        query = quantized(unit(self.query) + _FEEDBACK_WEIGHT * self.vectors.units(rows).mean(axis=0))
        return self._replace(query=query, cosines=self.vectors.cosines(query))

    def joining(self, context: Context, scoring: Scoring, query: Query, plan: Plan | None) -> Plan | None:
        """Return the plan for the words, of which there may be none, with the model's term in it."""
        if plan is None:
            if query.required:
                return None
            plan = Plan(scoring, [], 1.0, [], terms_of(context, dict.fromkeys(query.excluded)))
        share = max(1 - self.weight, _LEAST_WORDS_SHARE)
        return self.put_in(context, plan._replace(norm=plan.norm * self.most_of(plan) / share))

    @staticmethod
    def most_of(plan: Plan) -> float:
        """Divided by this, the sum of the query's idfs, a BM25 score is below 1 as a cosine is."""
        return 1.0 if plan.scoring.is_cosine else sum(plan.weights.values()) or 1.0

    def put_in(self, context: Context, plan: Plan) -> Plan:
        """Return the plan with the model's term, in the place of an earlier one."""
        snapshot = context.snapshot
        words = [each for each in plan.weighted_terms if each is not self.term]
        is_match = self.cosines >= (MATCHING_COSINE if self.matches_alone else np.inf)
        if lists := [postings for _, postings, factor in lists_of(words) if factor]:
            is_match |= np.frombuffer(mask_of_any(lists, None, snapshot.doc_count), bool)
        docs = np.flatnonzero(is_match & (self.cosines > 0)).astype(np.uint32)
        parts = np.split(docs, [np.searchsorted(docs, snapshot.flushed_count)])
        weights = Weights.cosine(_BINARY, self.cosines.data, 0, None)
        own = tuple(list_of(part.data) if len(part) else None for part in parts)
        term = WeightedTerm(own, self.weight / plan.scale, False, (weights, weights))
        return plan._replace(weighted_terms=[*words, term], blend=self._replace(term=term))


def _saved(context: Context) -> SavedModel:
    if (saved := passages.model(context.sql)) is None:
        raise ModelError("the record of the store's model is gone; run embed, or search with meaning=0")
    return saved


def _loose(items: list[grammar.Item]) -> Iterator[bool]:
    """Say of each item whether it is plain words. Those in a field, quotes or with a mark must be there."""
    for body, sign, field in items:
        if isinstance(body, grammar.Text):
            yield not (sign or field or body.is_quoted or body.mark)
        elif not (sign or field or body.operator == "AND"):
            yield from _loose(body.items)
