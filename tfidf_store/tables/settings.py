"""The store's saved analyzer and ranking, as JSON."""

from typing import NamedTuple

from sqlalchemy import delete, select

from tfidf_store.database.sql import Sql, Statement
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables import log, snapshot
from tfidf_store.tables.schema import settings

_READ = Statement(lambda: select(settings))
_CLEAR = Statement(lambda: delete(settings))


class SavedSettings(NamedTuple):
    analyzer: str
    ranking: str


def read(sql: Sql) -> SavedSettings:
    rows = sql.rows(_READ)
    if len(rows) != 1:
        raise CorruptStoreError("its settings are missing")
    return SavedSettings(*rows[0])


def write(sql: Sql, analyzer: str, ranking: str) -> None:
    sql.rows(_CLEAR)
    sql.insert_row(settings, SavedSettings(analyzer, ranking))


def restamp(sql: Sql) -> None:
    """Make every process that has the store open look at its format and settings again."""
    head, stamp = log.head(sql), log.new_stamp()
    snapshot.write(sql, snapshot.read(sql)._replace(stamp=stamp, epoch=stamp))
    log.append(sql, [log.Entry(head.number + 1, stamp, head.backlog)])
