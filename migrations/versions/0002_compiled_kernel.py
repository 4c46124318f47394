"""The compiled kernel's index, checksums, collections, and a record of who owns each document.

The index is left empty. Whoever opens the store builds it from the text, in the same transaction.
"""

import json
import os
import re
from contextlib import suppress
from typing import Any
from zlib import crc32

import sqlalchemy as sa
from alembic.operations import Operations

revision = "0002"
down_revision = "0001"

_FILE_OF_RECORDS = re.compile(r"\.(csv|tsv|json|jsonl|ndjson)(\.gz)?$|^stdin:", re.IGNORECASE)

_VIEWS = (
    """CREATE VIEW tfidf_collection_frequencies AS
SELECT name AS collection, MAX(token) AS token, SUM(df) AS df
FROM (
    SELECT number >> 40 AS collection, number & 0xFFFFFFFF AS number, token, df FROM tfidf_tokens
    UNION ALL
    SELECT number >> 40, named.value, named.key, 0 FROM tfidf_log, json_each(new_tokens) AS named
    UNION ALL
    SELECT number >> 40, held.value, NULL, change FROM tfidf_log, json_each(tokens) AS held
) JOIN tfidf_settings USING (collection)
GROUP BY name, number
HAVING SUM(df) > 0 AND MAX(token) NOT GLOB '~*'""",
    """CREATE VIEW tfidf_frequencies AS
SELECT token, df FROM tfidf_collection_frequencies WHERE collection = ''""",
    """CREATE VIEW tfidf_idf AS
SELECT token, df, ln(1.0 * n / df) AS idf, ln((1.0 + n) / (1 + df)) + 1 AS smooth_idf
FROM tfidf_frequencies, (SELECT COUNT(*) AS n FROM tfidf_documents WHERE collection = 0)""",
)


def upgrade(op: Operations) -> None:
    add_columns(op)
    key_origins_by_collection(op)
    connection = op.get_bind()
    mark_chunks(connection)
    describe_files(connection, record_home(connection))
    keep_options_apart(connection)
    add_checksums(op)
    add_collections(op)
    replace_index(op)


def add_columns(op: Operations) -> None:
    # No table is made anew: to drop tfidf_documents would cascade into an app's rows that refer to it.
    op.add_column("tfidf_documents", sa.Column("name", sa.Text))
    op.add_column("tfidf_documents", sa.Column("is_chunk", sa.Boolean))
    op.add_column("tfidf_documents", sa.Column("overlap", sa.Integer))
    op.add_column("tfidf_documents", sa.Column("original", sa.Integer))
    op.add_column("tfidf_documents", sa.Column("set_keys", sa.Text))
    is_renumbered = sa.text("original IS NOT NULL")
    op.create_index(
        "tfidf_documents_by_original", "tfidf_documents", ["original"], sqlite_where=is_renumbered
    )
    op.create_table(
        "tfidf_home",
        sa.Column("folder", sa.LargeBinary, nullable=False),
        sa.Column("store_folder", sa.LargeBinary, nullable=False),
        sa.Column("store_folder_inode", sa.Text),
    )


def key_origins_by_collection(op: Operations) -> None:
    """A primary key cannot be altered, so these tables are made anew. Their rows wait in a temporary one."""
    numbers = ("first", sa.Integer, False), ("last", sa.Integer, False)
    kept: dict[str, list[tuple[str, Any, bool]]] = {
        "folders": [("options", sa.Text, False)],
        "files": [
            *numbers,
            ("stamp", sa.Integer, False),
            ("digest", sa.LargeBinary, True),
            ("options", sa.Text, True),
            ("problem", sa.Text, True),
            ("is_failure", sa.Boolean, False),
        ],
        "imports": [*numbers, ("is_file", sa.Boolean, False)],
    }
    added: dict[str, list[tuple[str, Any, bool]]] = {
        "files": [
            ("modified", sa.Integer, True),
            ("recipe", sa.Integer, True),
        ]
    }

    def create(name: str) -> None:
        described = kept.get(name, []) + added.get(name, [])
        columns = [sa.Column(column, kind, nullable=nullable) for column, kind, nullable in described]
        key = _collection(primary_key=True), sa.Column("id", sa.Text, primary_key=True)
        op.create_table(f"tfidf_{name}", *key, *columns, sqlite_with_rowid=False)

    for name, described in kept.items():
        op.execute(f"CREATE TEMPORARY TABLE tfidf_moving AS SELECT * FROM tfidf_{name}")
        op.drop_table(f"tfidf_{name}")
        create(name)
        names = ", ".join(["id", *(f'"{column}"' for column, _, _ in described)])
        op.execute(f"INSERT INTO tfidf_{name} ({names}) SELECT {names} FROM tfidf_moving")
        op.execute("DROP TABLE temp.tfidf_moving")
    create("mounts")


def add_collections(op: Operations) -> None:
    op.add_column("tfidf_settings", sa.Column("dependencies", sa.Text))
    op.execute("DELETE FROM tfidf_tokens")
    for table in ("documents", "settings", "tokens"):
        op.add_column(f"tfidf_{table}", _collection())
    op.add_column("tfidf_settings", sa.Column("name", sa.Text, nullable=False, server_default=""))
    for table, column in (("documents", "id"), ("documents", "source"), ("tokens", "token")):
        name, is_source = f"tfidf_{table}_by_{column}", column == "source"
        op.drop_index(name)
        where = sa.text("source IS NOT NULL") if is_source else None
        op.create_index(
            name, f"tfidf_{table}", ["collection", column], unique=not is_source, sqlite_where=where
        )
    for column in ("collection", "name"):
        op.create_index(f"tfidf_settings_by_{column}", "tfidf_settings", [column], unique=True)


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
        """INSERT INTO tfidf_home (folder, store_folder) SELECT ?, ?
        WHERE EXISTS (SELECT id FROM tfidf_folders UNION ALL SELECT id FROM tfidf_files
                      UNION ALL SELECT id FROM tfidf_imports)""",
        (home, home),
    )
    return os.fsdecode(home)


def describe_files(connection: sa.Connection, home: str) -> None:
    """`recipe` stays empty, which makes the next sync read each file again."""
    run = connection.exec_driver_sql
    folders = {
        _absolute(id, home): json.loads(options)
        for id, options in run("SELECT id, options FROM tfidf_folders").all()
    }
    for id, first, last, own in run("SELECT id, first, last, options FROM tfidf_files").all():
        path = _absolute(id, home)
        name, options = (os.path.basename(path), json.loads(own)) if own else _in_folder(path, folders)
        run("UPDATE tfidf_documents SET name = ? WHERE number BETWEEN ? AND ?", (name, first, last))
        stored = run(
            """SELECT number, json FROM tfidf_documents LEFT JOIN tfidf_metadata ON document = number
            WHERE number BETWEEN ? AND ?""",
            (first, last),
        )
        for number, encoded in stored.all():
            if keys := _differing_keys(json.loads(encoded or "{}"), options.get("metadata") or {}):
                run("UPDATE tfidf_documents SET set_keys = ? WHERE number = ?", (json.dumps(keys), number))
        modified = None
        with suppress(OSError):
            modified = max(-(2**63), min(os.stat(path).st_mtime_ns, 2**63 - 1))
        run("UPDATE tfidf_files SET modified = ? WHERE id = ?", (modified, id))


def keep_options_apart(connection: sa.Connection) -> None:
    """What was added under 0001 took no option from the folder around it, and goes on that way."""
    for table in ("tfidf_folders", "tfidf_files"):
        connection.exec_driver_sql(
            f"UPDATE {table} SET options = json_set(options, '$.stands_alone', json('true'))"
            " WHERE options IS NOT NULL"
        )


def add_checksums(op: Operations) -> None:
    for table in ("tfidf_documents", "tfidf_metadata"):
        op.add_column(table, sa.Column("checksum", sa.Integer))
    run = op.get_bind().exec_driver_sql
    columns = "text", "id", "title", "source", "name", "line", "page", "is_chunk"
    joined = ", ".join(f"CAST(COALESCE({column}, '') AS BLOB)" for column in columns)
    for table, key, values in (
        ("tfidf_documents", "number", joined),
        ("tfidf_metadata", "document", "CAST(json AS BLOB)"),
    ):
        after = 0
        while rows := run(
            f"SELECT {key}, {values} FROM {table} WHERE {key} > ? ORDER BY {key} LIMIT 100", (after,)
        ).all():
            sums = [
                (crc32(b"".join(parts), number if key == "document" else 0), number)
                for number, *parts in rows
            ]
            run(f"UPDATE {table} SET checksum = ? WHERE {key} = ?", sums)
            after = rows[-1][0]


def replace_index(op: Operations) -> None:
    for view in ("tfidf_idf", "tfidf_frequencies"):
        op.execute(f"DROP VIEW IF EXISTS {view}")
    for table in ("log", "segments", "postings", "positions", "vectors", "snapshot", "arrays"):
        op.drop_table(f"tfidf_{table}")

    def integers(*names: str, nullable: bool = False) -> list[sa.Column[int]]:
        return [sa.Column(name, sa.Integer, nullable=nullable) for name in names]

    op.create_table(
        "tfidf_log",
        sa.Column("number", sa.Integer, primary_key=True),
        *integers("stamp", "backlog", "next_document", "next_token"),
        *integers("document", nullable=True),
        *integers("change"),
        *integers("length", nullable=True),
        sa.Column("new_tokens", sa.Text),
        sa.Column("tokens", sa.Text),
        sa.Column("stream", sa.LargeBinary),
    )
    op.create_table(
        "tfidf_segments",
        sa.Column("number", sa.Integer, primary_key=True),
        *integers("first_doc", "doc_stop", "size"),
        _collection(),
    )
    op.create_index("tfidf_segments_by_collection", "tfidf_segments", ["collection", "first_doc"])
    for table, column in (
        ("postings", "lists"),
        ("positions", "lists"),
        ("vectors", "vectors"),
        ("arrays", "page"),
    ):
        op.create_table(
            f"tfidf_{table}",
            sa.Column("key", sa.Integer, primary_key=True),
            sa.Column(column, sa.LargeBinary, nullable=False),
        )
    op.create_table(
        "tfidf_generation",
        sa.Column("version", sa.Integer, primary_key=True),
        *integers("stamp", "doc_count", "live_count", "total_length", "token_count", "run_count"),
        sa.Column("floor", sa.Float, nullable=False),
        sa.Column("least_reference", sa.Float, nullable=False),
        sa.Column("is_exact", sa.Boolean, nullable=False),
    )
    for view in _VIEWS:
        op.execute(view)


def _collection(primary_key: bool = False) -> sa.Column[int]:
    return sa.Column(
        "collection", sa.Integer, primary_key=primary_key, nullable=False, server_default=sa.text("0")
    )


def _differing_keys(stored: dict[str, Any], labels: dict[str, Any]) -> list[str]:
    """Under 0001, only `set_metadata` made a document's metadata differ from its file's saved labels."""
    ours, theirs = (
        {(key, json.dumps(value, sort_keys=True)) for key, value in each.items()} for each in (stored, labels)
    )
    return sorted({key for key, _ in ours ^ theirs})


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
