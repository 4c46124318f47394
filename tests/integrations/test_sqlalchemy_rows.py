"""Pages of SQLAlchemy rows, against a store that is told the allowed ids by plain Python.

To try PostgreSQL too, set TFIDF_STORE_TEST_POSTGRES to the URL of an empty database, and install the
`postgres-tests` extra.
"""

import os
import random
import uuid

import pytest
from sqlalchemy import JSON, ForeignKey, LargeBinary, create_engine, event, select, text
from sqlalchemy.orm import (
    DeclarativeBase,
    Mapped,
    Session,
    aliased,
    joinedload,
    mapped_column,
    relationship,
    with_loader_criteria,
)

from tfidf_store import Document, InvalidInputError, Store
from tfidf_store.integrations import rows
from tfidf_store.integrations.sqlalchemy import search

POSTGRES = os.environ.get("TFIDF_STORE_TEST_POSTGRES")
WORDS = ["printer", "jams", "paper", "toner", "network", "drops", "screen", "flickers"]
PROJECTS_OF = {"ann": {0}, "bo": {0, 1, 2, 3, 4}, "cy": set()}
SECRET_PROJECT = 9


class Base(DeclarativeBase):
    pass


class Issue(Base):
    __tablename__ = "issues"
    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    project: Mapped[int]
    body: Mapped[str]
    code: Mapped[uuid.UUID] = mapped_column(default=uuid.uuid4)
    comments: Mapped[list["Comment"]] = relationship()


class Comment(Base):
    __tablename__ = "comments"
    id: Mapped[int] = mapped_column(primary_key=True)
    issue: Mapped[int] = mapped_column(ForeignKey("issues.id"))
    extra: Mapped[dict] = mapped_column(JSON, default={})


class Member(Base):
    __tablename__ = "members"
    name: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[int] = mapped_column(primary_key=True)
    role: Mapped[str] = mapped_column(primary_key=True)


def issues():
    chance = random.Random(0)
    bodies = {n: (n % 8, " ".join(chance.sample(WORDS, chance.randint(1, 4)))) for n in range(120)}
    return bodies | {200: (SECRET_PROJECT, "printer merger"), 201: (0, "keyboard")}


@pytest.fixture(params=["sqlite", "without json_each", *["postgresql"] * bool(POSTGRES)])
def session(request, tmp_path):
    engine = create_engine(POSTGRES if request.param == "postgresql" else f"sqlite:///{tmp_path}/app.db")
    Base.metadata.create_all(engine)
    if request.param == "without json_each":
        engine.dialect.name = "other"
    with Session(engine) as session:
        session.add_all(Issue(id=n, project=project, body=body) for n, (project, body) in issues().items())
        session.flush()
        session.add_all([Comment(issue=201), Comment(issue=201)])
        for role in ("reader", "writer"):  # So the join gives each issue twice.
            session.add_all(Member(name=n, project=p, role=role) for n in PROJECTS_OF for p in PROJECTS_OF[n])
        session.commit()
        yield session
    Base.metadata.drop_all(engine)
    engine.dispose()


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "search.db") as store:
        store.add_many(
            Document(body, id=str(n), metadata={"project": p}) for n, (p, body) in issues().items()
        )
        for stray in ("no row", "08", "8.0", "999", str(2**40), str(2**70)):
            store.add("printer", id=stray)
        yield store


@pytest.fixture(params=[0, 1000], ids=["the fewer of rows and matches", "matches first"], autouse=True)
def small_limits(request, monkeypatch):
    monkeypatch.setattr(rows, "_FEW_IDS", request.param)
    monkeypatch.setattr(rows, "_KEYS_PER_STATEMENT", 7)


def visible_to(name):
    return select(Issue).join(Member, Member.project == Issue.project).where(Member.name == name)


def test_a_page_equals_one_under_the_same_filter(store, session):
    chance = random.Random(1)
    choices = {
        "offset": 7,
        "limit": 25,
        "match": "all",
        "min_score": 0.3,
        "expand": True,
        "order_by": "-project",
        "where": {"project": {"$ne": 1}},
    }
    for _ in range(60):
        name = chance.choice(list(PROJECTS_OF))
        words = chance.sample([*WORDS, "keybaord", "-paper", "mergr", "merger"], chance.randint(0, 3))
        query, options = " ".join(words) or None, dict(chance.sample(list(choices.items()), 2))
        found = search(
            store, session, visible_to(name).order_by(Issue.id), query, facets="project", **options
        )
        options["where"] = {"project": {"$in": PROJECTS_OF[name] - ({1} if "where" in options else set())}}
        assert found == store.search_page(query, facets="project", **options), (name, query, options)
        assert [(hit.row.id, hit.row.body) for hit in found.hits] == [(int(h.id), h.text) for h in found.hits]


def test_suggestions_and_facets_come_from_allowed_rows_alone(store, session):
    assert search(store, session, select(Issue), "printer mergr").suggestion == "printer merger"
    page = search(store, session, visible_to("ann"), "printer mergr", facets="project")
    assert (page.suggestion, list(page.facets["project"])) == (None, [0])
    assert search(store, session, visible_to("ann"), "keybaord").suggestion == "keyboard"


def test_a_long_query_of_unknown_words_is_answered(store, session):
    query = " ".join(["keyboard", *(f"unknown{n}" for n in range(2000))])
    assert search(store, session, visible_to("ann"), query).total == 1


def test_a_condition_in_text_keeps_its_or_to_itself(store, session):
    found = search(store, session, select(Issue).where(text("project = 0 OR project = 1")), "printer")
    assert found == store.search_page("printer", where={"project": {"$in": [0, 1]}})
    assert found.total > 1


def test_criteria_apply_to_a_table_that_only_the_conditions_name(store, session):
    statement = select(Issue).where(Member.project == Issue.project)
    only_ann = statement.options(with_loader_criteria(Member, Member.name == "ann"))
    expected = {str(issue.id) for issue in session.scalars(only_ann)}
    assert {hit.id for hit in search(store, session, only_ann, None, limit=200).hits} == expected


def test_criteria_in_options_and_events_apply(store, session):
    only_secret = with_loader_criteria(Issue, Issue.project == SECRET_PROJECT)
    assert search(store, session, select(Issue).options(only_secret), "printer").total == 1
    assert search(store, session, select(Issue).options(only_secret), None).total == 1

    @event.listens_for(session, "do_orm_execute")
    def restrict(state):
        state.statement = state.statement.options(only_secret)

    assert search(store, session, select(Issue), "printer").total == 1


def test_a_row_is_what_the_statement_selects(store, session):
    def row(statement, **options):
        [hit] = search(store, session, statement, "keyboard", **options).hits
        return hit.row

    assert len(vars(row(select(Issue).options(joinedload(Issue.comments))))["comments"]) == 2
    assert row(select(aliased(Issue))).id == row(select(Issue.__table__)).id == 201
    assert row(select(Issue.body)) == "keyboard"
    issue, extra = row(select(Issue, Comment.extra).join(Comment))
    assert (issue.id, extra) == (201, {})
    assert row(select(Comment), key=Comment.issue).issue == 201
    assert row(select(Issue).join(Comment).group_by(Issue.id)).id == 201


def test_a_uuid_is_a_key_with_or_without_hyphens(store, session):
    first, second = session.get(Issue, 1), session.get(Issue, 2)
    store.add_many([Document("zebra", id=id) for id in (str(first.code), second.code.hex, "no uuid")])
    for query in ("zebra", None):
        page = search(store, session, select(Issue), query, key=Issue.code)
        assert [hit.row for hit in page.hits] == [first, second]


def test_pending_changes_count(store, session):
    session.get(Issue, 201).project = SECRET_PROJECT
    assert search(store, session, visible_to("ann"), "keyboard").total == 0


def test_what_cannot_be_searched_is_refused(store, session):
    for statement, cause in [
        (select(Issue).limit(5), "no limit or offset"),
        (select(Issue).union(select(Issue)), "takes a select"),
        (select(Member), "key="),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            search(store, session, statement, "printer")


def test_an_eager_join_that_hides_rows_is_refused(store, session):
    commented = select(Issue).options(joinedload(Issue.comments, innerjoin=True))
    assert search(store, session, commented, "keyboard").total == 1
    with pytest.raises(InvalidInputError, match="eager join"):
        search(store, session, commented, "merger")


def test_a_wrong_argument_is_named(store, session):
    for given, statement, key, cause in [
        (session.connection(), select(Issue), None, "a Session, not Connection"),
        (session, session.query(Issue), None, "not Query"),
        (session, select(Issue), "id", "key takes a column"),
        (session, select(Issue), Issue.body.cast(LargeBinary), "binary key"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            search(store, given, statement, "printer", key=key)


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_a_search_among_streamed_rows_is_in_step_and_spares_the_next_write(tmp_path, journal):
    path = tmp_path / "app.db"
    engine, reading = (
        create_engine(f"sqlite:///{path}"),
        create_engine(f"sqlite:///file:{path}?mode=ro&uri=true"),
    )
    with Session(engine) as session, Session(reading) as reader:
        session.execute(text(f"PRAGMA journal_mode = {journal}"))
        Base.metadata.create_all(session.connection())
        with Store(path, install=True) as store:
            store.follow("issues", text="body")
            session.add_all(Issue(id=n, project=0, body="printer") for n in range(6))
            session.commit()
            for issue in session.scalars(select(Issue).execution_options(yield_per=2)):
                issue.project = search(store, session, select(Issue), "printer").total
            session.add(Issue(id=6, project=6, body="printer"))
            session.commit()
            assert search(store, reader, select(Issue).where(Issue.project == 6), "printer").total == 7
    engine.dispose()
    reading.dispose()
