"""What names this release's format in a database."""

PREFIX = "tfidf_"
REVISION = "0002"
VERSION_TABLE = "tfidf_alembic_version"

KEY_SPAN = 1 << 32
"""A row's key is its segment × this + its first token or document. An array's pages are keyed likewise."""
