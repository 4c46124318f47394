"""Statements that create the tables, and that say which tables and settings a database has."""

from sqlalchemy import LargeBinary, cast, column, delete, select, table
from sqlalchemy.schema import CreateIndex, CreateTable

from tfidf_store.tables import schema
from tfidf_store.tables.format import VERSION_TABLE
from tfidf_store.tables.statements import DIALECT

_tables = schema.tables.sorted_tables

TABLE_NAMES = select(table("sqlite_master", column("name")))
DEFINITIONS = select(cast(column("sql"), LargeBinary)).select_from(table("sqlite_master"))
REVISION = select(table(VERSION_TABLE, column("version_num")))
SETTINGS = select(schema.settings)
CLEAR_SETTINGS = delete(schema.settings)
CLEAR_INDEX = tuple(map(delete, schema.INDEX_TABLES))

CREATE_TABLES = (
    *(str(CreateTable(each).compile(dialect=DIALECT)) for each in _tables),
    *sorted(str(CreateIndex(index).compile(dialect=DIALECT)) for each in _tables for index in each.indexes),
)
VIEWS = schema.VIEWS
COLUMNS = {name: each.columns.keys() for name, each in schema.tables.tables.items()}
