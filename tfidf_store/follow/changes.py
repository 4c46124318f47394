"""What becomes of a table's changed rows: they are applied, or else left out."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.follow.rows import differences, every_key, id_of
from tfidf_store.index.context import Context
from tfidf_store.index.forward_index import vectors_of
from tfidf_store.models import Progress
from tfidf_store.tables import documents, followed, triggers
from tfidf_store.tables.followed import Saved
from tfidf_store.writing.writer import Writer

Changes = dict[str, Literal["added", "updated", "removed"]]


def apply(writer: Writer, progress: Progress | None = None, *, refuses_bad_keys: bool = False) -> Changes:
    """Index the queued rows. After any change to the schema, put the triggers back and compare every row."""
    sql, changes = writer.sql, Changes()
    if (saved := followed.saved(sql)) is None:
        return changes
    source, writer.is_following = saved.source, True
    if saved.has_new_schema:
        keys = every_key(sql, source)
        triggers.install(sql, source)
        followed.save(sql, source, triggers.definitions(sql, source))
    else:
        keys = followed.queued_keys(sql)
    followed.clear_queue(sql)
    for difference in differences(sql, source, keys, progress):
        if refuses_bad_keys and difference.bad_key:
            raise InvalidInputError(
                f"cannot follow {source.table!r}: {difference.bad_key}; give an id that tells the rows apart"
            )
        writer.remove(sorted(difference.gone.values()))
        if difference.changed.ids:
            writer.add(difference.changed)
        followed.replace_failed(sql, difference.ids, difference.failed)
        changes |= dict.fromkeys(difference.gone, "removed")
        changes |= {id: "updated" if id in difference.stored else "added" for id in difference.changed.ids}
    return changes


def pending(sql: Sql) -> frozenset[str]:
    """Return the ids of the rows whose changes have not been applied, without writing."""
    if (saved := followed.saved(sql)) is None:
        return frozenset()
    if _has_whole_queue(sql, saved):
        return frozenset(map(id_of, followed.queued_keys(sql)))
    found = differences(sql, saved.source, every_key(sql, saved.source))
    return frozenset(id for each in found for id in (*each.changed.ids, *each.gone))


def _has_whole_queue(sql: Sql, saved: Saved) -> bool:
    """A backup, or a change to another table, gives the schema a new version but spares the triggers."""
    return not saved.has_new_schema or saved.definitions == triggers.definitions(sql, saved.source)


def leave_out(context: Context) -> None:
    """Give a read the snapshot that removing the pending rows' documents would give."""
    if not (ids := pending(context.sql)):
        return
    whole = context.snapshot
    key = whole.generation.stamp, "left out"
    stamp, rest = context.cache.get(key) or (None, whole)
    if stamp != whole.stamp or rest.left_out != ids:
        numbers = sorted(documents.having(context.sql, "id", ids))
        dfs = Counter(token for tokens, _ in vectors_of(context, whole.docs_of(numbers)) for token in tokens)
        rest = whole.without(context.sql, ids, numbers, dfs)
        context.cache.put(key, (whole.stamp, rest), whole.doc_count + 100 * (len(ids) + len(dfs)))
    context.snapshot = rest


def problems(sql: Sql) -> Iterator[str]:
    """Compare every row with its document, but for those that are known to have changed."""
    if (source := followed.source_of(sql)) is None:
        return
    try:
        found, waiting = differences(sql, source, every_key(sql, source)), pending(sql)
    except InvalidInputError as error:
        yield str(error)
        return
    stale = []
    for each in found:
        stale += [id for id in (*each.changed.ids, *each.gone) if id not in waiting]
        yield from (
            f"the row {id!r:.200} is not indexed until it is corrected: {problem}"
            for id, problem in each.failed.items()
        )
    if stale:
        yield f"the documents differ from the table {source.table!r} at {documents.listed(stale)}"
