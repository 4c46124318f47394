"""One search, from its text to its hits: parse, plan, filter, collect, load.

What only some searches need is imported when they do, so that the command starts quickly.
"""

from array import array
from typing import TYPE_CHECKING, Any

from tfidf_store.analysis.unscored_tokens import NAME_FIELD
from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.kernel import allowed_count
from tfidf_store.models import real_number, whole_number
from tfidf_store.options import DEFAULT_MEANING, SearchOptions
from tfidf_store.query.parser import parse
from tfidf_store.query.tree import Node, Query
from tfidf_store.rankings import Relevance
from tfidf_store.search import top
from tfidf_store.search.bonuses import with_names_matching
from tfidf_store.search.filters.passing import passing_docs
from tfidf_store.search.forms import with_forms
from tfidf_store.search.hits import Hits, load_hits
from tfidf_store.search.plan import Plan, make_plan
from tfidf_store.search.scoring import scoring_for
from tfidf_store.search.selection import Selection

if TYPE_CHECKING:
    from tfidf_store.search.blend import Blend


class Searcher:
    """Answers one query from one snapshot. Without a query, all that pass the filter match, and score 0."""

    __slots__ = (
        "_matches",
        "added",
        "blend",
        "context",
        "is_browsing",
        "min_score",
        "options",
        "plan",
        "query",
    )

    def __init__(
        self, context: Context, text: str | None, options: SearchOptions, for_one_page: bool = False
    ):
        """If it is for one page, `matches` and `count` may not be asked for."""
        self.context, self.options, self.is_browsing = context, options, text is None
        least = options["min_score"]
        self.min_score = None if least is None else real_number("min_score", least)
        self.added: dict[Node, float] = {}
        """What `expand` has added to the query, and how much each node counts."""
        self.plan: Plan | None = None
        """None if nothing can match."""
        self.blend: Blend | None = None
        self._matches: Any = None
        if options["meaning"] is not DEFAULT_MEANING:
            real_number("meaning", options["meaning"], 0, 1)
        if text is None:
            self.query = Query(())
            _check_browsing(context, options)
            return

        # Parse.
        scoring = scoring_for(context, options["ranking"])
        for_relevance = type(scoring.ranking) is Relevance
        self.query = typed = parse(text, context.snapshot.settings.analyzer, options, for_relevance)
        if for_relevance:
            self.query = with_forms(context, self.query)
        if scoring.bonus_fields:
            query = self.query = self.query._replace(bonus_fields=scoring.bonus_fields)
            if NAME_FIELD in query.bonus_fields and (query.required or query.excluded):
                self.query = with_names_matching(context, query)

        # Plan.
        self.plan = make_plan(context, scoring, self.query)
        if scoring.has_model and options["meaning"]:
            from tfidf_store.search import blend

            self.blend = blend.Blend.of_query(context, text, options)
            self.plan = self.blend.joining(context, scoring, self.query, self.plan)

        # Filter, and then boost and expand among the documents that pass.
        if options["where"] is not None or options["boost"] is not None:
            import tfidf_store.search.filters.apply_filter as filters  # Quicker than `from`, on every call.

            self.plan = filters.apply_filter(context, self.plan, options, for_one_page)
        if options["expand"] and self.plan:
            from tfidf_store.search.expansion import expand

            self.added, self.plan = expand(context, typed, self.plan, options["boost"])

    def ranked(self) -> top.Ranked:
        """Collect one page of doc ids, with their scores."""
        context, plan, options = self.context, self.plan, self.options
        limit, offset = options["limit"], options["offset"]
        if not (type(limit) is type(offset) is int and limit >= 0 and offset >= 0):
            limit, offset = whole_number("limit", limit), whole_number("offset", offset)
        stop = min(offset + limit, context.snapshot.doc_count) if limit else 0
        if self.is_browsing or options["order_by"] is not None or options["per_source"] is not None:
            from tfidf_store.search.filters.order import first_in_order

            return first_in_order(context, plan, self.matches, self.min_score, options, stop)[offset:]
        return top.best(context, plan, stop, self.min_score)[offset:] if plan and stop else []

    def hits(self) -> Hits:
        """Load that page."""
        shown = self.query.showing(self.added) if self.added else self.query
        weights, blend = (self.plan.weights, self.plan.blend) if self.plan else ({}, None)
        return load_hits(self.context, self.ranked(), shown, weights, blend)

    def scores(self) -> dict[str, float]:
        """Return that page's scores by id, without loading any text."""
        if not (ranked := self.ranked()):
            return {}
        docs, scores = zip(*ranked, strict=True)
        return dict(zip(self.context.ids_of(docs), scores, strict=True))

    def matches(self) -> Any:
        """Return the doc ids of all the documents that match, as an ascending array."""
        if self._matches is None and self.is_browsing:
            self._matches = passing_docs(self.context, self.options["where"])
        elif self._matches is None:
            self._matches = top.matches(self.context, self.plan, self.min_score) if self.plan else array("I")
        return self._matches

    def count(self) -> int:
        """Return how many documents match, if possible without listing them."""
        may_mark = self._matches is None and not self.min_score
        marked = self.plan and may_mark and top.mask_of_matches(self.context, self.plan)
        return allowed_count(marked) if marked else len(self.matches())

    def is_match(self, doc: int) -> bool:
        """Say whether a live document matches the query."""
        plan = self.plan
        if plan is None or (plan.selection and not plan.selection.mask[doc]):
            return False
        alone = Selection.of_docs(self.context.snapshot, array("I", [doc]))
        return bool(top.matches(self.context, plan.among(alone), self.min_score))


def _check_browsing(context: Context, options: SearchOptions) -> None:
    if options["boost"] is not None:
        raise InvalidInputError("without a query there is no score to boost; use order_by")
    context.snapshot.settings.chosen(options["ranking"])
