"""${message}"""

import sqlalchemy as sa
from alembic.operations import Operations
${imports if imports else ""}
revision = "${up_revision}"
down_revision = "${down_revision}"


# Set format.REVISION to this revision, and run scripts/make-fixture.
# batch_alter_table drops the table: drop the views on it first, and never use it on tfidf_documents,
# where it would cascade into the rows of an app that has a foreign key to it.
def upgrade(op: Operations) -> None:
    ${upgrades if upgrades else "pass"}
