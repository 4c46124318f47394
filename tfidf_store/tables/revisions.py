"""Which format a database's store is in."""

from sqlalchemy import column, select, table

from tfidf_store.database.sql import Sql, Statement, column_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables import schema

_TABLE_NAMES = Statement(lambda: select(table("sqlite_master", column("name"))))
_REVISION = Statement(lambda: select(table(schema.VERSION_TABLE, column("version_num"))))


def table_names(sql: Sql) -> list[str]:
    return column_of(sql.rows(_TABLE_NAMES))


def revision(sql: Sql) -> str | None:
    """Return the format revision of the store, or None if the database holds no store."""
    if schema.VERSION_TABLE not in table_names(sql):
        return None
    found = column_of(sql.rows(_REVISION))
    if len(found) != 1:
        raise CorruptStoreError("its format is not recorded")
    return str(found[0])
