"""Labels that outlast a file's absence, and marks by which a renamed file or folder is known."""

import sqlalchemy as sa
from alembic.operations import Operations

revision = "0003"
down_revision = "0002"


def upgrade(op: Operations) -> None:
    # Release 0.2.0 reads this table before each write that skips the index, so a running one fails.
    op.rename_table("tfidf_files", "tfidf_source_files")
    add_marks(op)
    op.add_column("tfidf_documents", sa.Column("headings", sa.LargeBinary))


def add_marks(op: Operations) -> None:
    """An empty `recipe` makes the next sync read each file again, which fills in its marks and headings."""
    op.add_column("tfidf_folders", sa.Column("identity", sa.Text))
    op.add_column("tfidf_source_files", sa.Column("identity", sa.Text))
    op.add_column("tfidf_source_files", sa.Column("size", sa.Integer))
    op.add_column("tfidf_source_files", sa.Column("fingerprint", sa.LargeBinary))
    op.add_column("tfidf_source_files", sa.Column("labels", sa.Text))
    op.execute("UPDATE tfidf_source_files SET recipe = NULL")
