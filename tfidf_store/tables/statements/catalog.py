"""Statements that create the tables, and that say which tables and settings a database has."""

from sqlalchemy import LargeBinary, bindparam, cast, column, delete, select, table
from sqlalchemy.schema import CreateIndex, CreateTable

from tfidf_store.tables import schema
from tfidf_store.tables.format import VERSION_TABLE
from tfidf_store.tables.statements import DIALECT, is_in_own_range, is_own

_tables, _s = schema.tables.sorted_tables, schema.settings.c

TABLE_NAMES = select(table("sqlite_master", column("name")))
DEFINITIONS = select(cast(column("sql"), LargeBinary)).select_from(table("sqlite_master"))
REVISION = select(table(VERSION_TABLE, column("version_num")))

SETTINGS = select(_s.analyzer, _s.ranking, _s.dependencies, _s.name).where(is_own(schema.settings))
CLEAR_SETTINGS = delete(schema.settings).where(is_own(schema.settings))
COLLECTIONS = select(_s.name, _s.collection).order_by(_s.name)
COLLECTION_NAMED = select(_s.collection).where(_s.name == bindparam("name"))

_numbered = schema.log.c.number, schema.tokens.c.number, schema.generation.c.version, schema.arrays.c.key
DROP_STRAY_SEGMENTS = delete(schema.segments).where(
    schema.segments.c.collection.not_in(select(_s.collection))
)
CLEAR_INDEX = (
    *(delete(number.table).where(is_in_own_range(number)) for number in _numbered),
    *(delete(each).where(is_own(each)) for each in (schema.segments, schema.tokens)),
)
CLEAR_DOCUMENTS = (
    *(
        delete(each.table).where(is_in_own_range(each))
        for each in (schema.metadata.c.document, schema.documents.c.number)
    ),
    *(
        delete(each).where(is_own(each))
        for each in (schema.folders, schema.files, schema.imports, schema.mounts)
    ),
)

CREATE_TABLES = (
    *(str(CreateTable(each).compile(dialect=DIALECT)) for each in _tables),
    *sorted(str(CreateIndex(index).compile(dialect=DIALECT)) for each in _tables for index in each.indexes),
)
VIEWS = schema.VIEWS
COLUMNS = {name: each.columns.keys() for name, each in schema.tables.tables.items()}
