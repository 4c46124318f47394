"""From a typed query and its options to a plan. The filter and the boosts are put on afterwards."""

from tfidf_store.index.context import Context
from tfidf_store.query.parser import parse
from tfidf_store.query.tree import Query
from tfidf_store.search.options import Matching
from tfidf_store.search.plan import Plan, plan_for
from tfidf_store.search.scoring import scoring_for


def planned(context: Context, text: str, matching: Matching) -> tuple[Query, Plan | None]:
    """Return the parsed query, and its plan unless nothing can match."""
    snapshot, scoring = context.snapshot, scoring_for(context, matching.ranking)
    query = parse(
        text,
        snapshot.settings.analyzer,
        matching.match,
        matching.literal,
        matching.prefix,
        matching.typos,
        matching.synonyms,
    )
    if scoring.searches_names:
        from tfidf_store.search.bonuses import with_names

        query = with_names(context, query)
    return query, plan_for(context, scoring, query)
