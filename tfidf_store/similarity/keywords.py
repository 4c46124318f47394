"""The words that weigh most in a document or a text, or that set a group of documents apart."""

import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, groupby, islice
from typing import Any

from tfidf_store.analysis.unscored_tokens import UNSCORED_MARK
from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.index.term_dictionary import names_of, numbers_of
from tfidf_store.kernel import mask_of
from tfidf_store.models import Where
from tfidf_store.search.filters.passing import passing_docs
from tfidf_store.search.selection import Selection
from tfidf_store.search.spelling.written_words import as_written, written_in
from tfidf_store.similarity.rows import totals
from tfidf_store.similarity.vocabulary import labeller
from tfidf_store.similarity.weights import Counted, counted, weights_of

Keyword = tuple[str, float]


def keywords(
    context: Context, id: str | None, text: str | None, where: Where | None, against: Where | None, limit: int
) -> list[Keyword]:
    if sum(each is not None for each in (id, text, where)) != 1:
        raise InvalidInputError("keywords takes exactly one of an id, text= and where=")
    if against is not None and where is None:
        raise InvalidInputError("against= is the group that where= is compared with; give where= too")
    analyzer = context.snapshot.settings.analyzer
    if where is not None:
        best = _first_words(context, *_of_group(context, where, against), limit)
    else:
        found = _counted_text(context, text) if id is None else counted(context, context.doc_of(id))
        best = heaviest_words(context, found, limit)
    if analyzer.chars:
        return best
    spellings = [spelling for label, _ in best for spelling in label.split(" ")]
    if text is not None:
        written = written_in([text], spellings, analyzer)
    else:
        docs = passing_docs(context, where) if id is None else array("I", [context.doc_of(id)])
        words = as_written(context, spellings, Selection.of_docs(context.snapshot, docs))
        written = dict(zip(spellings, words, strict=True))
    return [
        (" ".join(written.get(each, each) for each in label.split(" ")), weight) for label, weight in best
    ]


def heaviest_words(context: Context, text: Counted, limit: int) -> list[Keyword]:
    return _first_words(context, weights_of(context, text, None).items(), text.counts, limit)


def _first_words(
    context: Context, tokens: Iterable[Keyword], counts: Mapping[str, float], limit: int
) -> list[Keyword]:
    return list(islice(_as_words(context, tokens, counts), min(limit, sys.maxsize)))


def _counted_text(context: Context, text: Any) -> Counted:
    analyzer = context.snapshot.settings.analyzer
    counts = Counter(analyzer.tokens(text))
    length, names = counts.total(), list(counts)
    dfs = dict(zip(names, map(context.snapshot.recent.df, numbers_of(context, names)), strict=True))
    if analyzer.language:
        words, parts = analyzer.spellings_and_parts(text)
        counts.update(UNSCORED_MARK + word for word in words + parts)
    return Counted(counts, dfs, length)


def _of_group(
    context: Context, where: Where, against: Where | None
) -> tuple[Iterable[Keyword], Mapping[str, float]]:
    """Return by how much each token weighs more in the group's mean unit vector than in the others'.

    The counts of the group's spellings come with it.
    """
    snapshot, ranking = context.snapshot, context.snapshot.settings.cosine
    group = passing_docs(context, where)
    is_member = mask_of(group, snapshot.doc_count)
    others = array("I", [doc for doc in passing_docs(context, against) if not is_member[doc]])
    (own, counts), (other, _) = totals(context, ranking, group), totals(context, ranking, others)
    held = list(compress(range(len(counts)), counts))
    sizes = max(len(group), 1), max(len(others), 1)
    leads = [(round(own[number] / sizes[0] - other[number] / sizes[1], 12), number) for number in held]
    leads = sorted((lead for lead in leads if lead[0] > 0), reverse=True)
    marked = [number for number in held if not snapshot.recent.is_scored(number)]
    spellings = marked if snapshot.settings.analyzer.language else []
    named = dict(zip(names_of(context, spellings), map(counts.__getitem__, spellings), strict=True))
    return _named(context, leads), named


def _named(context: Context, weighted: list[tuple[float, int]]) -> Iterator[Keyword]:
    """Name tokens only as they are needed. Those of equal weight come in alphabetical order."""
    for weight, equals in groupby(weighted, lambda pair: pair[0]):
        for name in sorted(names_of(context, [number for _, number in equals])):
            yield name, weight


def _as_words(context: Context, tokens: Iterable[Keyword], counts: Mapping[str, float]) -> Iterator[Keyword]:
    """Spell each token out, and leave out what begins or ends with a function word."""
    analyzer = context.snapshot.settings.analyzer
    label_of, unwanted = labeller(analyzer, counts), () if analyzer.chars else analyzer.function_words
    for token, weight in tokens:
        label = label_of(token)
        if label.partition(" ")[0] not in unwanted and label.rpartition(" ")[2] not in unwanted:
            yield label, weight
