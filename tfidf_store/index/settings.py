"""A store's analyzer and default ranking."""

import json
from dataclasses import asdict
from typing import NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError, InvalidInputError
from tfidf_store.scoring.rankings import BM25, Ranking, TfIdf
from tfidf_store.tables import opening, settings


class Settings(NamedTuple):
    analyzer: Analyzer
    ranking: Ranking

    @property
    def cosine(self) -> TfIdf:
        """The ranking for work that needs vectors, and the one whose norms are saved."""
        return self.ranking if isinstance(self.ranking, TfIdf) else TfIdf()

    def require(self, analyzer: Analyzer | None, ranking: Ranking | None) -> None:
        """Refuse settings that differ from the saved ones."""
        for name, given, saved in (("analyzer", analyzer, self.analyzer), ("ranking", ranking, self.ranking)):
            if given is not None and given != saved:
                raise InvalidInputError(
                    f"the store was made with another {name}, {saved!r:.200}; "
                    "leave it out, or use reindex to change it"
                )


def read_settings(sql: Sql) -> Settings:
    opening.require_current(sql)
    saved = settings.read(sql)
    try:
        fields = json.loads(saved.ranking)
        ranking = BM25(**fields) if "k1" in fields else TfIdf(**fields)
        return Settings(Analyzer(**json.loads(saved.analyzer)), ranking)
    except (ValueError, TypeError) as error:
        raise CorruptStoreError(f"its settings cannot be read: {error}") from error


def write_settings(sql: Sql, analyzer: Analyzer, ranking: Ranking) -> None:
    settings.write(sql, json.dumps(asdict(analyzer)), json.dumps(asdict(ranking)))
