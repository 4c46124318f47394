"""Record which documents are chunks, what files are called, and where the store's files lie."""

import json
import os
import re
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from alembic.operations import Operations

revision = "0002"
down_revision = "0001"

_FILE_OF_RECORDS = re.compile(r"\.(csv|tsv|json|jsonl|ndjson)(\.gz)?$|^stdin:", re.IGNORECASE)


def upgrade(op: Operations) -> None:
    add_columns(op)
    connection = op.get_bind()
    mark_chunks(connection)
    describe_files(connection, record_home(connection))
    keep_options_apart(connection)


def add_columns(op: Operations) -> None:
    # No table is made anew: to drop tfidf_documents would cascade into an app's rows that refer to it.
    op.add_column("tfidf_documents", sa.Column("name", sa.Text))
    op.add_column("tfidf_documents", sa.Column("is_chunk", sa.Boolean))
    op.add_column("tfidf_files", sa.Column("modified", sa.Integer))
    op.add_column("tfidf_files", sa.Column("recipe", sa.Integer))
    op.add_column("tfidf_files", sa.Column("has_set_metadata", sa.Boolean))
    op.create_table("tfidf_mounts", sa.Column("id", sa.Text, primary_key=True), sqlite_with_rowid=False)
    op.create_table(
        "tfidf_home",
        sa.Column("folder", sa.LargeBinary, nullable=False),
        sa.Column("store_folder", sa.LargeBinary, nullable=False),
    )


def mark_chunks(connection: sa.Connection) -> None:
    """A chunk is named `source#n`. So is an imported record without an id, whose source is its file."""
    named_so = connection.exec_driver_sql(
        """SELECT number, source, (SELECT id FROM tfidf_imports WHERE number BETWEEN first AND last)
        FROM tfidf_documents
        WHERE source IS NOT NULL AND id GLOB '*[0-9]' AND rtrim(id, '0123456789') = source || '#'"""
    )
    chunks = [
        number
        for number, source, importer in named_so
        if importer is None or not (source == importer or _FILE_OF_RECORDS.search(source))
    ]
    connection.exec_driver_sql(
        "UPDATE tfidf_documents SET is_chunk = 1 WHERE number IN (SELECT value FROM json_each(?))",
        (json.dumps(chunks),),
    )


def record_home(connection: sa.Connection) -> str:
    """Ids have been paths from the folder of the database, if it has one."""
    path = connection.exec_driver_sql(
        "SELECT CAST(file AS BLOB) FROM pragma_database_list WHERE name = 'main'"
    ).scalar()
    home = os.path.dirname(os.path.realpath(path)) if path else b""
    connection.exec_driver_sql(
        """INSERT INTO tfidf_home SELECT ?, ?
        WHERE EXISTS (SELECT id FROM tfidf_folders UNION ALL SELECT id FROM tfidf_files
                      UNION ALL SELECT id FROM tfidf_imports)""",
        (home, home),
    )
    return os.fsdecode(home)


def describe_files(connection: sa.Connection, home: str) -> None:
    """`recipe` stays empty, which makes the next sync read each file again."""
    run = connection.exec_driver_sql
    folders = {
        _absolute(id, home): json.loads(options) for id, options in run("SELECT * FROM tfidf_folders").all()
    }
    for id, first, last, own in run("SELECT id, first, last, options FROM tfidf_files").all():
        path = _absolute(id, home)
        name, options = (os.path.basename(path), json.loads(own)) if own else _in_folder(path, folders)
        run("UPDATE tfidf_documents SET name = ? WHERE number BETWEEN ? AND ?", (name, first, last))
        stored = run(
            """SELECT DISTINCT json FROM tfidf_documents LEFT JOIN tfidf_metadata ON document = number
            WHERE number BETWEEN ? AND ?""",
            (first, last),
        ).scalars()
        is_set = any(json.loads(each or "{}") != options.get("metadata", {}) for each in stored.all())
        modified = None
        with suppress(OSError):
            modified = max(-(2**63), min(os.stat(path).st_mtime_ns, 2**63 - 1))
        run("UPDATE tfidf_files SET modified = ?, has_set_metadata = ? WHERE id = ?", (modified, is_set, id))


def keep_options_apart(connection: sa.Connection) -> None:
    """What was added under 0001 took no option from the folder around it, and goes on that way."""
    for table in ("tfidf_folders", "tfidf_files"):
        connection.exec_driver_sql(
            f"UPDATE {table} SET options = json_set(options, '$.stands_alone', json('true'))"
            " WHERE options IS NOT NULL"
        )


def _absolute(id: str, home: str) -> str:
    return os.path.normpath(os.path.join(home, id))


def _in_folder(path: str, folders: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Return a file's path from the name of the nearest added folder down, and that folder's options."""
    folder = os.path.dirname(path)
    while folder not in folders and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    start = os.path.dirname(folder if folder in folders else path)
    name = os.path.relpath(path, start or os.curdir).replace(os.sep, "/")
    return os.fsencode(name).decode(errors="backslashreplace"), folders.get(folder, {})
