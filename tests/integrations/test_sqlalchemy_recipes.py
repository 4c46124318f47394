"""The SQLAlchemy and Alembic recipes in docs/apps.md."""

import pytest

from tests.database.outside import query
from tests.integrations.projects import RECIPES, run, write

MODELS = """
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

class Base(DeclarativeBase):
    pass

class Issue(Base):
    __tablename__ = "issues"
    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int]
    title: Mapped[str]
    body: Mapped[str | None]

class Member(Base):
    __tablename__ = "members"
    user: Mapped[str] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(primary_key=True)
"""

ENV = """
from alembic import context
from sqlalchemy import create_engine
from tfidf_store import include_name
from tracker.models import Base

with create_engine("sqlite:///app.db").begin() as connection:
    context.configure(connection=connection, target_metadata=Base.metadata, include_name=include_name)
    context.run_migrations()
"""

FIRST = """
from alembic import op
from tracker.models import Base

revision, down_revision = "first", None

def upgrade():
    Base.metadata.create_all(op.get_bind())
    op.execute("INSERT INTO issues VALUES (1, 1, 'Printer', 'It jams'), (2, 2, 'Hidden', 'It jams too')")
    op.execute("INSERT INTO members VALUES ('ann', 1)")
"""

BATCH = """
from alembic import op

revision, down_revision = "batch", "search"

def upgrade():
    with op.batch_alter_table("issues", recreate="always") as batch:
        batch.create_check_constraint("has_title", "title != ''")
    op.execute("UPDATE issues SET body = 'It smokes' WHERE id = 1")

def downgrade():
    with op.batch_alter_table("issues", recreate="always") as batch:
        batch.drop_constraint("has_title")
"""

WRITES = """
from sqlalchemy import create_engine, delete, insert, update
from sqlalchemy.orm import Session
from tracker.models import Issue
from tracker.search import find, store

with Session(create_engine("sqlite:///app.db")) as session:
    def titles(query):
        return [issue.title for issue, _ in find(session, "ann", query)]

    assert [html for _, html in find(session, "ann", "jams")] == ["It <mark>jams</mark>"]
    assert not session.connection().connection.driver_connection.in_transaction
    session.add(Issue(project_id=1, title="Pending", body="jams jams"))
    assert sorted(titles("jams")) == ["Pending", "Printer"]
    session.rollback()
    assert titles("jams") == ["Printer"]
    session.execute(insert(Issue), [{"project_id": 1, "title": "Bulk", "body": None}])
    session.execute(update(Issue).where(Issue.id == 2).values(project_id=1, body="Fixed"))
    session.execute(delete(Issue).where(Issue.id == 1))
    session.commit()
    assert (titles("jams"), titles("bulk"), titles("fixed")) == ([], ["Bulk"], ["Hidden"])
assert store.check() == []
"""

ASYNC_WRITES = """
import asyncio
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from tracker.models import Issue
from tracker.search import store
from tracker.views import find_titles

async def request(engine, n):
    async with AsyncSession(engine) as session:
        session.add(Issue(project_id=1, title=f"word{n}"))
        assert await find_titles(session, "ann", f"word{n}") == [f"word{n}"]
        await (session.commit() if n % 2 else session.rollback())
        assert await find_titles(session, "ann", f"word{n}") == [f"word{n}"] * (n % 2), n

async def main():
    engine = create_async_engine("sqlite+aiosqlite:///app.db")
    try:
        await asyncio.gather(*(request(engine, n) for n in range(12)))
    finally:
        await engine.dispose()

asyncio.run(main())
assert (len(store), store.check()) == (8, [])
"""


def alembic(folder, *arguments):
    return run(folder, "-m", "alembic", *arguments)


@pytest.fixture
def project(tmp_path):
    files = {
        "alembic.ini": "[alembic]\nscript_location = tracker/migrations",
        "tracker/models.py": MODELS,
        "tracker/migrations/env.py": ENV,
        "tracker/migrations/versions/first.py": FIRST,
        "tracker/migrations/versions/batch.py": BATCH,
    }
    write(tmp_path, files | RECIPES)
    alembic(tmp_path, "upgrade", "first")
    return tmp_path


def test_every_recipe_is_under_15_lines():
    lengths = [len(list(filter(None, code.splitlines()))) for code in RECIPES.values()]
    assert len(lengths) == 6 and max(lengths) < 15


@pytest.mark.parametrize("mode", ["wal", "delete"])
@pytest.mark.parametrize("script", [WRITES, ASYNC_WRITES], ids=["sync", "async"])
def test_a_search_sees_every_write_and_no_hidden_row(project, mode, script):
    query(project / "app.db", f"PRAGMA journal_mode = {mode}")
    run(project, "-c", script)


def test_following_survives_a_batch_migration_and_a_downgrade_leaves_nothing(project):
    def found(word):
        code = f"from tfidf_store import Store; print(Store('app.db').matches({word!r}))"
        return run(project, "-c", code).strip()

    alembic(project, "upgrade", "head")
    assert found("smokes") == "['1']"
    query(project / "app.db", "UPDATE issues SET body = 'It smokes'")
    assert found("smokes") == "['1', '2']"
    assert "No new upgrade operations" in alembic(project, "check")
    alembic(project, "downgrade", "first")
    assert query(project / "app.db", "SELECT name FROM sqlite_master WHERE sql LIKE '%tfidf%'") == []
