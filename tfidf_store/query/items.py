"""Rewrites a query's items into the form in which their words are read."""

from collections.abc import Iterator

from tfidf_store.query.syntax import PREFIX_MARK, Item, Series, Text


def unfinished(item: Item) -> Item:
    """Return the item as if a star followed it. A closed phrase or group, or an exclusion, is finished."""
    body = item.body
    if item.sign == "-":
        return item
    if isinstance(body, Text):
        return item if body.mark or body.is_quoted else item._replace(body=body._replace(mark=PREFIX_MARK))
    if not body.operator:
        return item
    return item._replace(body=Series(body.operator, [*body.items[:-1], unfinished(body.items[-1])]))


def with_runs_joined(items: list[Item]) -> Iterator[Item]:
    """Make one text of neighbouring loose words, as they can form n-grams or have a synonym together."""
    run: list[str] = []
    for item in _without_asides(items):
        body = item.body
        if isinstance(body, Text) and is_loose(item) and not item.field:
            run.append(body.text)
            if body.mark:
                yield Item(Text(" ".join(run), 0, body.mark))
                run = []
            continue
        if run:
            yield Item(Text(" ".join(run), 0))
            run = []
        yield item
    if run:
        yield Item(Text(" ".join(run), 0))


def _without_asides(items: list[Item]) -> Iterator[Item]:
    """Open the parentheses that nothing applies to, and that confine no exclusion."""
    for item in items:
        body, sign, field = item
        if isinstance(body, Text) or body.operator or sign or field or any(i.sign == "-" for i in body.items):
            yield item
        else:
            yield from _without_asides(body.items)


def is_loose(item: Item) -> bool:
    return isinstance(item.body, Text) and not (item.sign or item.body.is_quoted)
