"""From documents to the files that they were read or imported from."""

from tfidf_store.database.sql import Row, Sql
from tfidf_store.tables.compiled import sources as statements


def files_of(sql: Sql, ids: list[str]) -> list[Row]:
    """Return each document's id, file and line, whether it was imported, and the file's time and failure."""
    return sql.rows_for(statements.FILES_OF, ids)
