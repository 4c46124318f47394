"""What names this release's format in a database."""

PREFIX = "tfidf_"
REVISION = "0002"
VERSION_TABLE = "tfidf_alembic_version"

KEY_SPAN = 1 << 32
"""A row of a segment has the key segment × this + its first token or document; a page, array × this + page."""
