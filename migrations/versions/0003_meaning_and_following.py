"""Search by meaning, followed tables, headings, a view of metadata, and files' labels and identities."""

import sqlalchemy as sa
from alembic.operations import Operations

revision = "0003"
down_revision = "0002"

_METADATA_VIEW = """CREATE VIEW tfidf_document_metadata AS
SELECT tfidf_settings.name AS collection, id, COALESCE(json, '{}') AS metadata
FROM tfidf_documents JOIN tfidf_settings USING (collection) LEFT JOIN tfidf_metadata ON document = number"""


def upgrade(op: Operations) -> None:
    # Release 0.2.0 reads this table before each write that skips the index, so a running one fails.
    op.rename_table("tfidf_files", "tfidf_source_files")
    add_marks(op)
    op.execute(_METADATA_VIEW)
    add_meaning(op)
    add_following(op)
    op.add_column("tfidf_documents", sa.Column("headings", sa.LargeBinary))


def add_marks(op: Operations) -> None:
    """An empty `recipe` makes the next sync read each file again, which fills in its marks and headings."""
    op.add_column("tfidf_folders", sa.Column("identity", sa.Text))
    op.add_column("tfidf_source_files", sa.Column("identity", sa.Text))
    op.add_column("tfidf_source_files", sa.Column("size", sa.Integer))
    op.add_column("tfidf_source_files", sa.Column("fingerprint", sa.LargeBinary))
    op.add_column("tfidf_source_files", sa.Column("labels", sa.Text))
    op.execute("UPDATE tfidf_source_files SET recipe = NULL")


def add_meaning(op: Operations) -> None:
    def integers(*names: str) -> list[sa.Column[int]]:
        return [sa.Column(name, sa.Integer, nullable=False) for name in names]

    op.create_table(
        "tfidf_models",
        sa.Column("collection", sa.Integer, primary_key=True, nullable=False, server_default=sa.text("0")),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("probe", sa.LargeBinary, nullable=False),
        sa.Column("level", sa.Float, nullable=False),
        *integers("epoch", "passage_count", "swept_count"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tfidf_passages",
        sa.Column("number", sa.Integer, primary_key=True),
        *integers("stamp", "document", "start", "stop", "embedding", "checksum"),
    )
    op.create_index("tfidf_passages_by_document", "tfidf_passages", ["document"])
    op.create_table(
        "tfidf_embeddings",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("vector", sa.LargeBinary, nullable=False),
        *integers("checksum"),
    )
    op.create_index("tfidf_embeddings_by_key", "tfidf_embeddings", ["key"], unique=True)


def add_following(op: Operations) -> None:
    def collection() -> sa.Column[int]:
        return sa.Column("collection", sa.Integer, primary_key=True, server_default=sa.text("0"))

    op.create_table(
        "tfidf_followed",
        collection(),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("schema_version", sa.Integer),
        sa.Column("definitions", sa.Text),
    )
    op.create_table(
        "tfidf_queue",
        collection(),
        sa.Column("key", sa.LargeBinary, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tfidf_failed_rows",
        collection(),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("problem", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
