"""The triggers that queue the keys of an app's changed rows.

They call no function of ours, so any client can write. They read no table but their own, since SQLite renames
no table while a trigger names one that is missing, as in the middle of a migration.
"""

import re
from collections.abc import Iterator

from tfidf_store.database.erasure import quoted
from tfidf_store.database.sql import Sql, to_json
from tfidf_store.tables import app_tables, followed
from tfidf_store.tables.followed import Source

_OURS = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND name GLOB ?"
_DEFINITIONS = """SELECT sql FROM sqlite_master WHERE name GLOB ?
OR (type = 'view' AND name NOT GLOB 'tfidf_*')
OR ((type = 'table' OR sql GLOB 'CREATE UNIQUE *')
    AND tbl_name COLLATE NOCASE IN (SELECT value FROM json_each(?)))
ORDER BY sql"""
_UNIQUE_INDEXES = """SELECT name, (SELECT sql FROM sqlite_master WHERE type = 'index' AND name = list.name)
FROM pragma_index_list(?, 'main') AS list WHERE "unique" ORDER BY name"""
_INDEXED = "SELECT name, coll FROM pragma_index_xinfo(?, 'main') WHERE key"
_HAS_NO_ROWID = """SELECT 1 FROM pragma_index_list(?, 'main') AS list WHERE origin = 'pk'
AND NOT EXISTS (SELECT 1 FROM pragma_index_xinfo(list.name, 'main') WHERE cid = -1)"""
_TOKEN = re.compile(r"""(?:'[^']*')+|(?:"[^"]*")+|(?:`[^`]*`)+|\[[^]]*]|--[^\n]*|/\*.*?\*/|[\w$]+|.""", re.S)


def install(sql: Sql, source: Source | None) -> None:
    """Give the collection the triggers that a source needs, and no others."""
    wanted = dict(_triggers(sql, source)) if source else {}
    present: dict[str, str] = dict(sql.run(_OURS, [f"{_prefix(sql)}*"]))
    if wanted != present:
        with followed.changing_schema(sql):
            for name in present:
                sql.run(f"DROP TRIGGER main.{quoted(name)}")
            for definition in wanted.values():  # A temporary table may have the same name as the app's.
                app_tables.run(sql, definition.replace("TRIGGER ", "TRIGGER main.", 1))


def uninstall(sql: Sql) -> bool:
    """Leave nothing of the collection's following, and say whether there was any."""
    install(sql, None)
    return followed.forget(sql)


def definitions(sql: Sql, source: Source) -> str:
    """Return the part of the schema that the documents and the queue depend on."""
    tables = [table for table, _ in app_tables.watched(source)]
    return to_json(sql.run(_DEFINITIONS, [f"{_prefix(sql)}*", to_json(tables)]))


def _prefix(sql: Sql) -> str:
    return f"tfidf_follow_{sql.collection}_"


def _triggers(sql: Sql, source: Source) -> Iterator[tuple[str, str]]:
    for place, (table, key) in enumerate(app_tables.watched(source)):
        if key is None:
            compare_all = (
                "UPDATE tfidf_followed SET schema_version = NULL, definitions = NULL "
                f"WHERE collection = {sql.collection};"
            )
            bodies = dict.fromkeys(("AFTER INSERT", "AFTER UPDATE", "AFTER DELETE"), compare_all)
        else:
            bodies = _queueing(sql, source, table, quoted(key), is_own_key=not place)
        for event, body in bodies.items():
            name = f"{_prefix(sql)}{place}_{'_'.join(event.lower().split()[:2])}"
            yield name, f"CREATE TRIGGER {name} {event} ON {quoted(table)} BEGIN {body} END"


def _queueing(sql: Sql, source: Source, table: str, key: str, is_own_key: bool) -> dict[str, str]:
    """Return the body of the trigger for each event."""

    def queue(value: str, origin: str = "WHERE") -> str:
        # A document's own key is queued even if NULL, to be reported.
        # OR IGNORE would yield to the app's OR ABORT.
        value = f"ifnull({value}, '')" if is_own_key else value
        return (
            f"INSERT INTO tfidf_queue (collection, key) SELECT {sql.collection}, {value} "
            f"{origin} {value} IS NOT NULL ON CONFLICT DO NOTHING;"
        )

    old, new = queue(f"OLD.{key}"), queue(f"NEW.{key}")
    bodies = {"AFTER INSERT": new, f"AFTER UPDATE{_of_columns(sql, source)}": old + new, "AFTER DELETE": old}
    # REPLACE fires no trigger for the rows that it displaces, so those are queued beforehand.
    if clashes := [f"FROM {quoted(table)} WHERE {each} AND" for each in _clashes(sql, table, key)]:
        bodies["BEFORE INSERT"] = " ".join(queue(key, each) for each in clashes)
        is_other = f"{key} IS NOT OLD.{key} COLLATE BINARY AND"
        bodies["BEFORE UPDATE"] = " ".join(queue(key, f"{each} {is_other}") for each in clashes)
    return bodies


def _of_columns(sql: Sql, source: Source) -> str:
    """An update of other columns, such as a counter, queues nothing. SQLite still lets these be dropped."""
    names = [source.id, *source.text, *filter(None, [source.title]), *source.metadata]
    if source.select or any(app_tables.columns(sql, source.table)[name.lower()][2] for name in names):
        return ""
    return f" OF {', '.join(map(quoted, names))}, rowid, oid, _rowid_"


def _clashes(sql: Sql, table: str, key: str) -> Iterator[str]:
    """Yield, for each unique key, the condition that a row has the same one as NEW."""
    indexes = sql.run(_UNIQUE_INDEXES, [table])
    if not sql.run(_HAS_NO_ROWID, [table]) and not _is_rowid(sql, table, key):
        yield "_rowid_ = NEW._rowid_"
    for index, definition in indexes:
        terms, where = _parts_of_index(definition) if definition else ([], "")
        tests = [f"({where})"] if where else []
        for place, (name, collation) in enumerate(sql.run(_INDEXED, [index])):
            if name is not None:
                own, new = quoted(name), f"NEW.{quoted(name)}"
            else:
                own, new = f"({terms[place]})", _for_new_row(sql, table, terms[place], where)
            tests.append(f"{own} = {new} COLLATE {quoted(collation)}")
        yield " AND ".join(tests)


def _for_new_row(sql: Sql, table: str, expression: str, condition: str) -> str:
    """Return an index's expression for NEW. It may fail on a row outside the index, so that gets NULL."""
    tokens = _TOKEN.findall(f"{expression} {condition}")
    named = {token.strip('"`[]').replace('""', '"').lower() for token in tokens}
    names = [quoted(each[0]) for name, each in app_tables.columns(sql, table).items() if name in named]
    row = ", ".join(f"NEW.{name} AS {name}" for name in names)
    return f"(SELECT {expression} FROM (SELECT {row or 1}) AS {quoted(table)} WHERE {condition or 1})"


def _is_rowid(sql: Sql, table: str, key: str) -> bool:
    """Any other primary key has an index."""
    primary = sql.run("SELECT name FROM pragma_table_info(?, 'main') WHERE pk", [table])
    has_index = sql.run("SELECT 1 FROM pragma_index_list(?, 'main') WHERE origin = 'pk'", [table])
    return not has_index and [quoted(name).lower() for (name,) in primary] == [key.lower()]


def _parts_of_index(definition: str) -> tuple[list[str], str]:
    """Return the terms of a CREATE INDEX, and its condition. No pragma gives an expression or a condition."""
    tokens = [" " if token.startswith(("--", "/*")) else token for token in _TOKEN.findall(definition)]
    rest, terms, depth = iter(tokens[tokens.index("(") + 1 :]), [""], 0
    for token in rest:
        depth += (token == "(") - (token == ")")
        if depth < 0:
            break
        if token == "," and not depth:
            terms.append("")
        else:
            terms[-1] += token
    return [re.sub(r"(?i)\b(ASC|DESC)\s*$", "", term) for term in terms], "".join(rest).strip()[
        len("WHERE") :
    ]
