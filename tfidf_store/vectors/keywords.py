"""The words that weigh most in a document or a text, or that set a group of documents apart."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, groupby, islice

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.marks import UNSCORED_MARK, is_unscored
from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.index.terms import names_of, numbers_of
from tfidf_store.kernel import mask_of
from tfidf_store.models import Where
from tfidf_store.vectors.rows import passing_docs, totals
from tfidf_store.vectors.weights import Counted, counted, weights_of

Keyword = tuple[str, float]


def keywords(
    context: Context, id: str | None, text: str | None, where: Where | None, against: Where | None, limit: int
) -> list[Keyword]:
    if [id, text, where].count(None) != 2:
        raise InvalidInputError("keywords takes exactly one of an id, text= and where=")
    if against is not None and where is None:
        raise InvalidInputError("against= is the group that where= is compared with; give where= too")
    analyzer = context.snapshot.settings.analyzer
    if where is not None:
        heaviest, counts = _of_group(context, where, against)
    else:
        found = (
            _counted_text(context, text) if text is not None else counted(context, context.doc_of(id or ""))
        )
        heaviest, counts = weights_of(context, found, None).items(), found.counts
    return list(islice(_as_words(analyzer, heaviest, counts), min(limit, 2**62)))


def _counted_text(context: Context, text: str) -> Counted:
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


def _as_words(
    analyzer: Analyzer, tokens: Iterable[Keyword], counts: Mapping[str, float]
) -> Iterator[Keyword]:
    """Spell each stem in its commonest way, and leave out what begins or ends with a function word."""
    if not analyzer.language or analyzer.chars:
        yield from tokens
        return
    marked = sorted((-count, name[1:]) for name, count in counts.items() if is_unscored(name))
    spellings = [word for _, word in reversed(marked) if not is_unscored(word)]
    spelt = dict(zip(analyzer.stems(spellings), spellings, strict=True))
    for token, weight in tokens:
        words = [spelt.get(stem, stem) for stem in token.split(" ")]
        if analyzer.function_words.isdisjoint((words[0], words[-1])):
            yield " ".join(words), weight
