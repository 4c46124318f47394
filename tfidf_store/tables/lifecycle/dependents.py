"""What an app has built on our tables: foreign keys, views, triggers and indexes. Upgrades spare them."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from tfidf_store.database.erasure import drop_triggers, quoted
from tfidf_store.database.sql import Sql, column_of
from tfidf_store.errors import InvalidInputError, StoreError, StoreVersionError

THE_APPS = """SELECT type, name, tbl_name, sql FROM sqlite_master
WHERE name NOT GLOB 'tfidf_*' AND sql IS NOT NULL AND sql NOT LIKE 'CREATE VIRTUAL %'"""
_FOREIGN_KEYS = """SELECT "table" FROM pragma_foreign_key_list(?) WHERE lower("table") GLOB 'tfidf_*'"""
_ADVICE = "change or drop that, and open the store again"
_ADVICE_ON_IDS = (
    ". An id is now unique only within its collection, so a foreign key to ids first needs "
    "CREATE UNIQUE INDEX document_ids ON tfidf_documents (id)"
)


@contextmanager
def keeping_dependents(sql: Sql) -> Iterator[None]:
    """Surround an upgrade, and raise if anything of the app's works differently after it."""
    objects = sql.run(THE_APPS)
    before = outcomes(sql, objects)
    try:
        drop_triggers(sql)  # They must not see the upgrade's own changes.
        yield
    except InvalidInputError as error:
        if referring := [name for name in before if name.startswith("foreign key")]:
            raise _refusal(referring) from error
        raise
    except StoreError as error:
        # SQLite renames no table while a view or trigger is broken.
        if named := re.search(r"error in ((?:view|trigger) .+?):", str(error)):
            raise _refusal([named[1]]) from error
        raise
    remaining = {name for _, name, _, _ in sql.run(THE_APPS)}
    for kind, name, _, definition in objects:
        if name not in remaining:  # A trigger, or an index that went with a table that was made anew.
            try:
                sql.run(definition)
            except StoreError as error:
                raise _refusal([f"{kind} {name}"]) from error
    after = outcomes(sql, objects).values()  # In the same order, though a table may have a new name.
    if broken := [name for name, outcome in zip(before, after, strict=True) if before[name] != outcome]:
        raise _refusal(broken)


def outcomes(sql: Sql, objects: list[tuple[str, str, str, str]]) -> dict[str, object]:
    """Try out each object without changing anything. One that was broken already fails the same way twice."""
    found: dict[str, object] = {}
    for kind, name, table, _ in objects:
        target = quoted(table)
        if kind == "view":
            found[f"view {name}"] = _errors(sql, f"SELECT * FROM {target}")
        elif kind == "trigger":
            found[f"trigger {name}"] = _errors(sql, *_writes_to(sql, target))
        elif kind == "table" and (parents := column_of(sql.run(_FOREIGN_KEYS, [name]))):
            counts = f"SELECT COUNT(*) FROM {target}", f"PRAGMA foreign_key_check({target})"
            found[f"foreign key from {name} to {', '.join(parents)}"] = [_try(sql, each) for each in counts]
    return found


def _writes_to(sql: Sql, table: str) -> list[str]:
    """Return statements that between them set off all of a table's triggers."""
    columns = _try(sql, f"PRAGMA table_info({table})")
    changes = "" if isinstance(columns, str) else ", ".join(f"{quoted(each[1])} = NULL" for each in columns)
    return [f"INSERT INTO {table} DEFAULT VALUES", f"UPDATE {table} SET {changes}", f"DELETE FROM {table}"]


def _errors(sql: Sql, *statements: str) -> list[str]:
    """The comment keeps the driver from reusing what it compiled under the old schema."""
    results = [_try(sql, f"EXPLAIN {statement} -- {os.urandom(8).hex()}") for statement in statements]
    return [result for result in results if isinstance(result, str)]


def _try(sql: Sql, statement: str) -> list[tuple[str, ...]] | str:
    try:
        return sql.run(statement)
    except StoreError as error:
        return str(error)


def _refusal(names: list[str]) -> StoreVersionError:
    has_ids = any(name.startswith("foreign key") and "tfidf_documents" in name.lower() for name in names)
    return StoreVersionError(
        f"upgrading would break the app's {' and '.join(names)}, so the store is unchanged; "
        f"{_ADVICE}{_ADVICE_ON_IDS if has_ids else ''}"
    )
