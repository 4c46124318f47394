"""Statements that create the tables, and that say which tables and settings a database has."""

from sqlalchemy import (
    DDL,
    Column,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    bindparam,
    cast,
    column,
    delete,
    func,
    literal_column,
    select,
    table,
)
from sqlalchemy.schema import CreateIndex, CreateTable

from tfidf_store.tables import schema
from tfidf_store.tables.format import VERSION_TABLE
from tfidf_store.tables.statements import DIALECT, insert_into, is_in_own_range, is_own

_tables, _s = schema.tables.sorted_tables, schema.settings.c
_version = Table(
    VERSION_TABLE,
    MetaData(),
    Column("version_num", String(32), nullable=False),
    PrimaryKeyConstraint("version_num", name=f"{VERSION_TABLE}_pkc"),
)
"""As Alembic makes it."""

TABLE_NAMES = select(table("sqlite_master", column("name")))
DEFINITIONS = select(cast(column("sql"), LargeBinary)).select_from(table("sqlite_master"))
COLUMN_NAMES = select(func.pragma_table_info(bindparam("table")).table_valued("name"))
INTEGRITY_CHECK = select(func.pragma_integrity_check(literal_column("?")).table_valued("integrity_check"))
REVISION = select(_version)
ADD_REVISION = insert_into(_version)

SETTINGS = select(_s.analyzer, _s.ranking, _s.dependencies, _s.name).where(is_own(schema.settings))
ADD_SETTINGS = insert_into(schema.settings)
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
    *(str(CreateTable(each).compile(dialect=DIALECT)) for each in (*_tables, _version)),
    *sorted(str(CreateIndex(index).compile(dialect=DIALECT)) for each in _tables for index in each.indexes),
)
VIEWS = {view.split()[2]: view for view in schema.VIEWS}
DROP_VIEW = {
    name: str(DDL("DROP VIEW IF EXISTS %(name)s", {"name": name}).compile())  # type: ignore[no-untyped-call]
    for name in VIEWS
}
COLUMNS = {name: each.columns.keys() for name, each in schema.tables.tables.items()}
