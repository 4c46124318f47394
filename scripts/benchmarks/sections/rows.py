"""A page of an app's rows under a permission join, with its total. Both sides go through SQLAlchemy."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sqlalchemy import Select, column, create_engine, func, insert, literal_column, select, table, text
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from tfidf_store import Store
from tfidf_store.integrations.sqlalchemy import search

from ..bench import Bench
from ..engines.base import TOP
from ..race import lap_row, race
from ..report import OURS, Row
from ..workload import Query

PROJECTS = 100
SHARES = {"1%": 1, "50%": 50}
"""How many of the projects each user may see."""
_FTS = table("issues_fts", column("rowid"), column("rank"))


class Base(DeclarativeBase):
    pass


class Issue(Base):
    __tablename__ = "issues"
    id: Mapped[int] = mapped_column(primary_key=True)
    project: Mapped[int] = mapped_column(index=True)
    body: Mapped[str]


class Member(Base):
    __tablename__ = "members"
    user: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[int] = mapped_column(primary_key=True)


class Ours:
    slow = False

    def __init__(self, session: Session, store: Store) -> None:
        self._session, self._store = session, store

    def page(self, visible: Select, query: Query) -> int:
        return len(search(self._store, self._session, visible, query.typed, limit=TOP).hits)


class Fts5:
    """An external-content table. The total is a window over the matches, so they are found only once."""

    slow = True

    def __init__(self, session: Session) -> None:
        self._session = session

    def page(self, visible: Select, query: Query) -> int:
        expression = " OR ".join(f'"{word}"' for word in query.words)
        matching = visible.join(_FTS, _FTS.c.rowid == Issue.id).where(
            literal_column("issues_fts").match(expression)
        )
        ranked = matching.with_only_columns(Issue.id, func.count().over()).order_by(_FTS.c.rank).limit(TOP)
        ids = self._session.scalars(ranked).all()
        return len(self._session.scalars(select(Issue).where(Issue.id.in_(ids))).all()) if ids else 0


def rows(bench: Bench) -> Iterator[Row]:
    with bench.scratch() as folder:
        engine = create_engine(f"sqlite:///{folder / 'app.db'}")
        with Session(engine) as session, _filled(bench, session, folder / "app.db") as store:
            rivals = {OURS: Ours(session, store), "fts5": Fts5(session)}
            for user in SHARES:
                visible = (
                    select(Issue).join(Member, Member.project == Issue.project).where(Member.user == user)
                )
                for name, queries in bench.query_sets.items():
                    passes = [queries] * (1 + bench.options.passes)
                    yield lap_row(f"{user} allowed, {name}", race(rivals, partial(_ask, visible), passes))
        engine.dispose()


def _ask(visible: Select, rival: Ours | Fts5, query: Query) -> int:
    return rival.page(visible, query)


def _filled(bench: Bench, session: Session, path: Path) -> Store:
    session.execute(text("PRAGMA journal_mode = WAL"))
    Base.metadata.create_all(session.connection())
    issues = [{"id": r.number, "project": r.number * 37 % PROJECTS, "body": r.text} for r in bench.records]
    session.execute(insert(Issue), issues)
    session.add_all(Member(user=user, project=n) for user, count in SHARES.items() for n in range(count))
    options = "body, content=issues, content_rowid=id, tokenize='porter unicode61'"
    session.execute(text(f"CREATE VIRTUAL TABLE issues_fts USING fts5({options})"))
    session.execute(text("INSERT INTO issues_fts (issues_fts) VALUES ('rebuild')"))
    Store(session.connection()).follow("issues", text="body")
    session.commit()
    return Store(path)
