"""Which format a database's store is in."""

from tfidf_store.database.sql import Sql, column_of
from tfidf_store.errors import CorruptStoreError, NotAStoreError, StoreVersionError
from tfidf_store.tables.compiled import catalog as statements
from tfidf_store.tables.format import REVISION, VERSION_TABLE


def table_names(sql: Sql) -> list[str]:
    return column_of(sql.rows(statements.TABLE_NAMES))


def revision(sql: Sql) -> str | None:
    """Return the format revision of the store, or None if the database holds no store."""
    if VERSION_TABLE not in table_names(sql):
        return None
    found = column_of(sql.rows(statements.REVISION))
    if len(found) != 1:
        raise CorruptStoreError("its format is not recorded")
    return str(found[0])


def require_current(sql: Sql) -> None:
    """Refuse a store that another release has changed since we opened it."""
    if (found := revision(sql)) is None:
        raise NotAStoreError("the store's tables were dropped or rolled back; open it again")
    if found != REVISION:
        raise StoreVersionError(f"the store's format is now {found!r}; upgrade tfidf-store and open it again")
