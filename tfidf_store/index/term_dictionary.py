"""The term dictionary: from a token's name to its number, its df and its postings."""

from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from tfidf_store.database.sql import Sql
from tfidf_store.index.context import Context
from tfidf_store.index.damage import reporting_damage
from tfidf_store.kernel import (
    PostingList,
    Term,
    find_positions,
    flushed_terms,
    lists_in,
    rows_holding,
    updated_terms,
)
from tfidf_store.tables import segments, tokens
from tfidf_store.tables.segments import Segment
from tfidf_store.thresholds import THRESHOLDS

_NAMES_PER_READ = 16
ABSENT = Term(0, (None, None))


def terms_of(context: Context, names: Collection[str]) -> list[Term]:
    """Return the term for each token."""
    snapshot, get = context.snapshot, context.cache.get
    generation = snapshot.generation.stamp
    terms: list[Term] = [get((generation, name)) for name in names]
    if not all(terms):
        read = _read_flushed(context, [name for name, term in zip(names, terms, strict=True) if term is None])
        terms = [term or read[name] for name, term in zip(names, terms, strict=True)]
    if snapshot.has_changes:
        return updated_terms(names, terms, snapshot.recent, snapshot.new_tokens, snapshot.recent_lists)
    return terms


def with_positions(context: Context, name: str, flushed: PostingList, keeps: bool) -> PostingList:
    """Return a token's flushed list with its positions. They are large, so caching them is a choice."""
    generation, [number] = context.snapshot.generation, terms_of(context, [name])[0].tokens
    rows = segments.rows_with_positions(context.sql, generation.segments, number)
    with reporting_damage():
        if not keeps:
            again = flushed_terms(segments.rows_by_name(context.sql, [name]), context.snapshot.recent)
            flushed = again[name].lists[0] or flushed
        flushed.set_positions(find_positions(number, rows))
    if keeps and (cached := context.cache.get((generation.stamp, name))):
        context.cache.put((generation.stamp, name), cached, flushed.memory)
    return flushed


def flushed_lists(context: Context, numbers: Iterable[int]) -> Iterator[tuple[int, PostingList]]:
    """Yield the lists of many tokens, segment by segment and uncached. Each holds until the next comes."""
    generation = context.snapshot.generation
    return segment_lists(context.sql, generation.segments, numbers, generation.directories)


def segment_lists(
    sql: Sql, listed: Sequence[Segment], numbers: Iterable[int], directories: dict[int, Any]
) -> Iterator[tuple[int, PostingList]]:
    """Do as `flushed_lists` does for any segments. Many tokens share rows, which a directory finds once."""
    ascending, step = array("I", sorted(numbers)), 8 * THRESHOLDS.rows_per_read
    for segment in listed:
        number = segment.number
        if number not in directories and len(ascending) * THRESHOLDS.directory_bytes > segment.size:
            directories[number] = segments.first_tokens(sql, number)
        for start in range(0, len(ascending), step):
            some = ascending[start : start + step]
            if number in directories:
                rows = segments.rows_beginning(sql, number, rows_holding(directories[number], some))
            else:
                rows = segments.rows_with_tokens(sql, number, some)
            with reporting_damage():
                yield from lists_in(rows, some, segment.first_doc, segment.doc_stop)


def numbers_of(context: Context, names: Sequence[str]) -> list[int]:
    """Return each token's number, or 0 if it has none. `Snapshot.recent.df` says whether it is still live."""
    new = context.snapshot.new_tokens
    flushed = tokens.numbers(context.sql, names)
    return [number or new.get(name, 0) for name, number in zip(names, flushed, strict=True)]


def number_of(context: Context, name: str) -> int:
    """Do as `numbers_of` does for one token, whose flushed number is then kept."""
    key = context.snapshot.generation.stamp, "number", name
    if (number := context.cache.get(key)) is None:
        number = tokens.numbers(context.sql, [name])[0] or 0
        context.cache.put(key, number, len(name))
    return number or context.snapshot.new_tokens.get(name, 0)


def names_of(context: Context, numbers: Sequence[int]) -> list[str]:
    """Return the token that has each number."""
    found = tokens.names(context.sql, list(numbers))
    if len(found) < len(numbers):
        found |= {number: name for name, number in context.snapshot.new_tokens.items()}
    with reporting_damage():
        return list(map(found.__getitem__, numbers))


def starting_with(context: Context, prefix: str) -> dict[str, int]:
    """Return the tokens that have a prefix and are no n-grams, with their numbers. Some may not be live."""
    return flushed_starting_with(context, prefix) | new_starting_with(context, prefix)


def new_starting_with(context: Context, prefix: str) -> dict[str, int]:
    """Do as `starting_with` does for the tokens that only the log has."""
    new = context.snapshot.new_tokens
    names = (
        prefix + rest.partition("\n")[0] for rest in context.snapshot.new_token_lines.split(f"\n{prefix}")[1:]
    )
    return {name: new[name] for name in names if name in new and " " not in name}


def has_any_starting_with(context: Context, prefix: str) -> bool:
    """Say whether any token has a prefix, even one that is no longer live."""
    key = context.snapshot.generation.stamp, "has any", prefix
    if (has_any := context.cache.get(key)) is None:
        has_any = tokens.has_any_starting_with(context.sql, prefix)
        context.cache.put(key, has_any, 0)
    return has_any or f"\n{prefix}" in context.snapshot.new_token_lines


def flushed_starting_with(context: Context, prefix: str) -> dict[str, int]:
    key = context.snapshot.generation.stamp, "words", prefix
    found: dict[str, int] | None = context.cache.get(key)
    if found is None:
        found = dict(zip(*tokens.starting_with(context.sql, prefix), strict=True))
        context.cache.put(key, found, 150 * len(found))
    return found


def _read_flushed(context: Context, names: list[str]) -> dict[str, Term]:
    snapshot, read = context.snapshot, dict.fromkeys(names, ABSENT)
    distinct, generation = sorted(read), snapshot.generation.stamp
    for start in range(0, len(distinct), _NAMES_PER_READ):
        rows = segments.rows_by_name(context.sql, distinct[start : start + _NAMES_PER_READ])
        with reporting_damage():
            read |= flushed_terms(rows, snapshot.recent)
    context.cache.put_all(
        [((generation, name), term, len(name) + term.memory) for name, term in read.items()]
    )
    return read
