"""For developers' `alembic` commands. Opening a store upgrades it without this file.

alembic -x db=scratch.db upgrade head
alembic -x db=scratch.db revision --autogenerate --rev-id 0002 -m "What changes"
"""

import sqlite3

from alembic import context
from alembic.operations import Operations
from alembic.util import CommandError
from sqlalchemy import Connection, NullPool, create_engine

from tfidf_store.tables import schema
from tfidf_store.tables.format import VERSION_TABLE


def is_ours(name: str | None, type_: str, parent_names: object) -> bool:
    return type_ != "table" or not schema.include_name(name, type_, parent_names)


def migrate(connection: Connection) -> None:
    context.configure(
        connection, target_metadata=schema.tables, version_table=VERSION_TABLE, include_name=is_ours
    )
    context.run_migrations(op=Operations(context.get_context()))


def migrate_file(path: str) -> None:
    engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(path), poolclass=NullPool)
    with engine.begin() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE")  # The driver would commit each CREATE on its own.
        migrate(connection)


if given := context.config.attributes.get("connection"):
    migrate(given)
elif path := context.get_x_argument(as_dictionary=True).get("db"):
    migrate_file(path)
else:
    raise CommandError("name a database, as in: alembic -x db=scratch.db upgrade head")
