"""Labels that outlast a file's absence.

Whoever opens the store builds the index again from the text, in the same transaction.
"""

from alembic.operations import Operations

revision = "0003"
down_revision = "0002"


def upgrade(op: Operations) -> None:
    pass
