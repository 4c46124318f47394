"""The store's saved analyzer and ranking, as JSON."""

from typing import NamedTuple

from sqlalchemy import delete, select

from tfidf_store.errors import CorruptStoreError
from tfidf_store.storage import log
from tfidf_store.storage.schema import settings
from tfidf_store.storage.sql import Sql, Statement

_READ = Statement(lambda: select(settings))
_CLEAR = Statement(lambda: delete(settings))


class SavedSettings(NamedTuple):
    stamp: int
    analyzer: str
    ranking: str


def read(sql: Sql) -> SavedSettings:
    rows = sql.rows(_READ)
    if len(rows) != 1:
        raise CorruptStoreError("its settings are missing")
    return SavedSettings(*rows[0])


def write(sql: Sql, analyzer: str, ranking: str) -> None:
    sql.rows(_CLEAR)
    sql.insert_row(settings, SavedSettings(log.new_stamp(), analyzer, ranking))


def restamp(sql: Sql) -> None:
    """Make every process that has the store open look at its format and settings again."""
    saved, head = read(sql), log.head(sql)
    write(sql, saved.analyzer, saved.ranking)
    log.append(sql, [log.Entry(head.number + 1, log.new_stamp(), head.backlog)])
