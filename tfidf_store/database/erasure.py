"""Overwrites what deleted rows have left in a database's pages."""

from tfidf_store.database.database import transaction
from tfidf_store.database.sql import Sql, column_of

# Litestream adds two tables, and does not depend on their rows' numbers.
_FOREIGN = """SELECT 1 FROM sqlite_master WHERE name NOT GLOB 'tfidf_*' AND name NOT GLOB 'sqlite_*'
AND name NOT IN ('_litestream_seq', '_litestream_lock')"""
_OUR_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'tfidf_*'"
_TRIGGERS = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND lower(tbl_name) GLOB 'tfidf_*'"
_MOST_ZEROS = 16 << 20


def erase_deleted(sql: Sql) -> None:
    """VACUUM would renumber the rows of an app's tables, so beside those we rewrite only our own."""
    if not sql.run(_FOREIGN):
        sql.run_long("VACUUM")
        return
    [(usual,)] = sql.run("PRAGMA secure_delete")
    try:
        sql.run("PRAGMA secure_delete = ON")
        with sql.large_cache(), transaction(sql):
            _rewrite_our_tables(sql)
            _zero_free_pages(sql)
    finally:
        sql.run(f"PRAGMA secure_delete = {('OFF', 'ON', 'FAST')[usual]}")


def drop_triggers(sql: Sql) -> list[str]:
    """Drop the app's triggers on our tables, and return their definitions."""
    triggers = sql.run(_TRIGGERS)
    for name, _ in triggers:
        sql.run(f"DROP TRIGGER {quoted(name)}")
    return [definition for _, definition in triggers]


def _rewrite_our_tables(sql: Sql) -> None:
    """Pages in use keep old bytes in the gaps between their rows. The app's triggers must not see this."""
    triggers = drop_triggers(sql)
    for table in map(quoted, column_of(sql.run(_OUR_TABLES))):
        sql.run(f"CREATE TEMP TABLE tfidf_copy AS SELECT * FROM {table}")
        sql.run_long(f"DELETE FROM {table}")
        sql.run(f"INSERT INTO {table} SELECT * FROM tfidf_copy")
        sql.run_long("DROP TABLE tfidf_copy")
    for definition in triggers:
        sql.run(definition)


def _zero_free_pages(sql: Sql) -> None:
    """Take every free page into a table of zeros, and free them again."""
    [(page_bytes,)] = sql.run("PRAGMA page_size")
    sql.run("CREATE TABLE tfidf_zeros (zeros)")
    while free_pages := sql.run("PRAGMA freelist_count")[0][0]:
        size = min(free_pages * page_bytes // 2, _MOST_ZEROS)
        sql.run("INSERT INTO tfidf_zeros VALUES (zeroblob(?))", [size])
    sql.run_long("DROP TABLE tfidf_zeros")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
