"""Search among the rows that a SQLAlchemy statement selects."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from sqlalchemy import (
    BINARY,
    VARBINARY,
    BigInteger,
    Integer,
    LargeBinary,
    Select,
    String,
    Uuid,
    bindparam,
    cast,
    column,
    func,
    inspect,
    literal_column,
    select,
    text,
    type_coerce,
)
from sqlalchemy.orm import Session
from sqlalchemy.sql.expression import Grouping

from tfidf_store import InvalidInputError, Page, Store
from tfidf_store.integrations.rows import Rows, in_transaction_of, search_rows


def search(
    store: Store,
    session: Session,
    statement: Select[Any],
    query: str | None,
    *,
    key: Any = None,
    **options: Any,
) -> Page:
    """Return what `Store.search_page` would if it held only the statement's rows. Each hit has its `row`.

    `key` is the column that holds the documents' ids. It is the first entity's primary key unless given.
    """
    if hasattr(session, "run_sync"):
        raise InvalidInputError("with an async session, call search inside session.run_sync")
    if not hasattr(session, "autoflush"):
        raise InvalidInputError(f"search takes a Session, not {type(session).__name__}")
    if not isinstance(statement, Select):
        raise InvalidInputError(f"search takes a select(), not {type(statement).__name__}")
    if not statement.compare(statement.limit(None).offset(None)):
        raise InvalidInputError("search takes a select() with no limit or offset; pass those as options")
    if session.autoflush:
        session.flush()
    connection = session.connection(bind_arguments={"clause": statement})
    as_session_sees_it = in_transaction_of(store, connection)
    if getattr(connection.connection.driver_connection, "in_transaction", False):
        store = as_session_sees_it
    else:
        # Any read applies a followed table's changes. On another connection, that would wait for the
        # session's open cursors, or fail its next write.
        len(as_session_sees_it)
    key = _primary_key(statement) if key is None else key
    if not hasattr(key, "type"):
        raise InvalidInputError(f"key takes a column, such as Issue.slug, not {key!r:.60}")
    return search_rows(store, _Rows(session, statement, key, connection.dialect.name), query, options)


class _Rows(Rows):
    """The statement is never made a subquery, which would lose options such as `with_loader_criteria`."""

    def __init__(self, session: Session, statement: Select[Any], key: Any, dialect: str) -> None:
        self._session, self._key, self.is_sqlite = session, key, dialect == "sqlite"
        stored = getattr(key.type, "impl_instance", key.type)
        if isinstance(stored, LargeBinary | BINARY | VARBINARY):
            raise InvalidInputError("a binary key is no text; give a column of text, numbers or Uuid as key=")
        self.key_type = int if isinstance(stored, Integer) else UUID if isinstance(stored, Uuid) else str
        self._statement, self._id = statement.order_by(None), cast(key, String).label("tfidf_id")
        if (conditions := statement.whereclause) is not None:  # `text("a OR b")` gets no parentheses.
            self._statement._where_criteria = (Grouping(conditions),)
        self._ids = self._statement.with_only_columns(self._id, maintain_column_froms=True)

    def has_more_than(self, count: int) -> bool:
        return self._session.scalar(self._ids.offset(count).limit(1)) is not None

    def key_in(self, keys: str | list[Any]) -> Any:
        if isinstance(keys, str):
            return self._key.in_(select(column("value")).select_from(func.json_each(keys)))
        bound_as: Any = {int: BigInteger, UUID: Uuid, str: String}[self.key_type]
        return type_coerce(self._key, bound_as).in_(keys)

    def select_ids(self, *conditions: Any) -> Iterable[str]:
        return self._session.scalars(self._ids.where(*conditions)).all()

    def select_around_ids(self, before: str, after: str, listed: str | None) -> str:
        statement, ending = self._ids.prefix_with(f"{before}SELECT"), text(after)
        if listed is not None:
            statement = statement.where(self._key == literal_column("listed.value"))
            ending = ending.bindparams(bindparam("ids", listed, unique=True))
        return str(self._session.scalar(statement.suffix_with(ending)))

    def select_rows(self, condition: Any) -> Iterable[tuple[str, Any]]:
        result = self._session.execute(self._statement.add_columns(self._id).where(condition))
        again = result.unique(lambda row: row[-1]).freeze()
        if not (rows := again().all()) or len(rows[0]) == 2:
            return [(id, row) for row, id in rows]
        return zip([row[-1] for row in rows], again().columns(*range(len(rows[0]) - 1)), strict=True)


def _primary_key(statement: Select[Any]) -> Any:
    first = statement.column_descriptions[0]
    if entity := first.get("entity"):
        mapper = inspect(entity).mapper
        keys = [getattr(entity, mapper.get_property_by_column(each).key) for each in mapper.primary_key]
    else:
        keys = list(getattr(getattr(first["expr"], "table", None), "primary_key", ()))
    if len(keys) != 1:
        raise InvalidInputError("the rows have no primary key of one column; name the ids' column with key=")
    return keys[0]
