"""The first format."""

import sqlalchemy as sa
from alembic.operations import Operations

revision = "0001"
down_revision = None


def upgrade(op: Operations) -> None:
    create_documents(op)
    create_origins(op)
    create_index(op)
    create_views(op)


def create_documents(op: Operations) -> None:
    op.create_table(
        "tfidf_documents",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("source", sa.Text),
        sa.Column("line", sa.Integer),
        sa.Column("page", sa.Integer),
        sa.Column("title", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_index("tfidf_documents_by_id", "tfidf_documents", ["id"], unique=True)
    op.create_index(
        "tfidf_documents_by_source", "tfidf_documents", ["source"], sqlite_where=sa.text("source IS NOT NULL")
    )
    op.create_table(
        "tfidf_metadata",
        sa.Column("document", sa.Integer, primary_key=True),
        sa.Column("json", sa.Text, nullable=False),
    )
    op.create_table(
        "tfidf_settings",
        sa.Column("analyzer", sa.Text, nullable=False),
        sa.Column("ranking", sa.Text, nullable=False),
    )


def create_origins(op: Operations) -> None:
    op.create_table(
        "tfidf_folders",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("options", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tfidf_files",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("first", sa.Integer, nullable=False),
        sa.Column("last", sa.Integer, nullable=False),
        sa.Column("stamp", sa.Integer, nullable=False),
        sa.Column("digest", sa.LargeBinary),
        sa.Column("options", sa.Text),
        sa.Column("problem", sa.Text),
        sa.Column("is_failure", sa.Boolean, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tfidf_imports",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("first", sa.Integer, nullable=False),
        sa.Column("last", sa.Integer, nullable=False),
        sa.Column("is_file", sa.Boolean, nullable=False),
        sqlite_with_rowid=False,
    )


def create_index(op: Operations) -> None:
    op.create_table(
        "tfidf_log",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("stamp", sa.Integer, nullable=False),
        sa.Column("backlog", sa.Integer, nullable=False),
        sa.Column("document", sa.Integer),
        sa.Column("change", sa.Integer, nullable=False),
        sa.Column("length", sa.Integer),
        sa.Column("tokens", sa.Text),
        sa.Column("occurrences", sa.LargeBinary),
        sa.Column("positions", sa.LargeBinary),
    )
    op.create_table(
        "tfidf_tokens",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("token", sa.Text, nullable=False),
        sa.Column("df", sa.Integer, nullable=False),
    )
    op.create_index("tfidf_tokens_by_token", "tfidf_tokens", ["token"], unique=True)
    op.create_table(
        "tfidf_segments",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("start", sa.Integer, nullable=False),
        sa.Column("stop", sa.Integer, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
    )
    op.create_table(
        "tfidf_postings",
        sa.Column("block", sa.Integer, primary_key=True),
        sa.Column("last_token", sa.Integer, nullable=False),
        sa.Column("directory", sa.LargeBinary, nullable=False),
        sa.Column("runs", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "tfidf_positions",
        sa.Column("block", sa.Integer, primary_key=True),
        sa.Column("starts", sa.LargeBinary, nullable=False),
        sa.Column("runs", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "tfidf_vectors",
        sa.Column("document", sa.Integer, primary_key=True),
        sa.Column("run", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "tfidf_snapshot",
        sa.Column("settled", sa.Integer, primary_key=True),
        sa.Column("stamp", sa.Integer, nullable=False),
        sa.Column("epoch", sa.Integer, nullable=False),
        sa.Column("slot_count", sa.Integer, nullable=False),
        sa.Column("token_count", sa.Integer, nullable=False),
        sa.Column("floor", sa.Float, nullable=False),
        sa.Column("least_documents", sa.Integer, nullable=False),
        sa.Column("is_exact", sa.Boolean, nullable=False),
    )
    op.create_table(
        "tfidf_arrays",
        sa.Column("page", sa.Integer, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )


def create_views(op: Operations) -> None:
    op.execute("""CREATE VIEW tfidf_frequencies AS
SELECT token, SUM(df) AS df
FROM (
    SELECT token, df FROM tfidf_tokens
    UNION ALL
    SELECT COALESCE(settled.token, held.value), tfidf_log.change
    FROM tfidf_log, json_each(tfidf_log.tokens) AS held
    LEFT JOIN tfidf_tokens AS settled ON held.type = 'integer' AND settled.number = held.value
)
WHERE token NOT GLOB '~*'
GROUP BY token
HAVING SUM(df) > 0""")
    op.execute("""CREATE VIEW tfidf_idf AS
SELECT token, df, ln(1.0 * n / df) AS idf, ln((1.0 + n) / (1 + df)) + 1 AS smooth_idf
FROM tfidf_frequencies, (SELECT COUNT(*) AS n FROM tfidf_documents)""")
