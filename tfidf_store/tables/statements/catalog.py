"""Statements that create the tables, and that say which tables and settings a database has."""

from sqlalchemy import LargeBinary, cast, column, delete, select, table
from sqlalchemy.schema import CreateIndex, CreateTable

from tfidf_store.tables import schema
from tfidf_store.tables.format import VERSION_TABLE
from tfidf_store.tables.statements import DIALECT

TABLE_NAMES = select(table("sqlite_master", column("name")))
DEFINITIONS = select(cast(column("sql"), LargeBinary)).select_from(table("sqlite_master"))
REVISION = select(table(VERSION_TABLE, column("version_num")))
SETTINGS = select(schema.settings)
CLEAR_SETTINGS = delete(schema.settings)
CLEAR_INDEX = tuple(map(delete, schema.INDEX_TABLES))

CREATE_TABLES = tuple(
    str(definition.compile(dialect=DIALECT))
    for each in schema.tables.sorted_tables
    for definition in (CreateTable(each), *map(CreateIndex, sorted(each.indexes, key=lambda i: str(i.name))))
)
VIEWS = schema.VIEWS
COLUMNS = {name: each.columns.keys() for name, each in schema.tables.tables.items()}
