"""A store's analyzer and default ranking, and the versions of what its tokens depend on."""

import json
import re
from typing import NamedTuple

from tfidf_store import rankings
from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.custom_tokenizer import TokenizerFunction
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError, InvalidInputError, StoreVersionError
from tfidf_store.rankings import BM25, Ranking, RankingChoice, TfIdf, ranking_from
from tfidf_store.tables import catalog
from tfidf_store.tables.lifecycle import revisions


class Settings(NamedTuple):
    analyzer: Analyzer
    ranking: Ranking
    dependencies: dict[str, str]
    """As they were when the index was built."""

    @property
    def cosine(self) -> TfIdf:
        """The ranking for work that needs vectors, and the one whose norms are saved."""
        return self.ranking.cosine if isinstance(self.ranking, TfIdf) else TfIdf()

    def chosen(self, choice: RankingChoice) -> Ranking:
        return self.ranking if choice is None else ranking_from(choice)

    def chosen_cosine(self, choice: RankingChoice) -> TfIdf:
        """Return the ranking for work that needs vectors, which no pivot applies to."""
        ranking = self.cosine if choice is None else ranking_from(choice)
        if isinstance(ranking, BM25):
            raise InvalidInputError("BM25 has no vectors to compare; choose a TfIdf ranking such as 'tfidf'")
        return ranking.cosine

    def suit(self, analyzer: Analyzer | None, ranking: Ranking | None) -> bool:
        return analyzer in (None, self.analyzer) and ranking in (None, self.ranking)

    def require(self, analyzer: Analyzer | None, ranking: Ranking | None) -> None:
        """Refuse settings that differ from the saved ones."""
        for name, given, saved in (("analyzer", analyzer, self.analyzer), ("ranking", ranking, self.ranking)):
            if given is not None and given != saved:
                raise InvalidInputError(
                    f"the store was made with another {name}, {saved!r:.200}; "
                    "leave it out, or use reindex to change it"
                )

    @property
    def is_outdated(self) -> bool:
        """Whether the index was built with older software than ours, and with none that is newer.

        Only then is it rebuilt unasked, so two processes that differ never rebuild in turns.
        """
        ours = self.analyzer.dependencies()
        pairs = [
            (_version(self.dependencies.get(name, "")), _version(ours.get(name, "")))
            for name in ours | self.dependencies
        ]
        return all(saved <= own for saved, own in pairs) and any(saved < own for saved, own in pairs)

    def require_same_dependencies(self) -> None:
        ours = self.analyzer.dependencies()
        if differing := [name for name in ours if ours[name] != self.dependencies.get(name)]:
            theirs = ", ".join(f"{name} {self.dependencies.get(name)}" for name in differing)
            own = ", ".join(f"{name} {ours[name]}" for name in differing)
            raise StoreVersionError(
                f"the index was built with {theirs}, and words would not match under this program's "
                f"{own}; use those versions, or run reindex"
            )


def read_settings(sql: Sql, tokenizer: TokenizerFunction | None = None) -> Settings:
    """A tokenizer is used only if it is the one that the store names."""
    revisions.require_current(sql)
    saved = catalog.read_settings(sql)
    try:
        ranking = rankings.from_json(saved.ranking)
        analyzer = Analyzer.from_json(saved.analyzer)
        if tokenizer and analyzer.tokenizer_name:
            analyzer = Analyzer.from_json(saved.analyzer, tokenizer)
        versions = json.loads(saved.dependencies or "{}")
        return Settings(analyzer, ranking, {name: str(version) for name, version in dict(versions).items()})
    except (ValueError, TypeError, RecursionError) as error:
        raise CorruptStoreError(f"its settings cannot be read: {error}") from error


def write_settings(sql: Sql, name: str, analyzer: Analyzer, ranking: Ranking) -> None:
    saved = analyzer.to_json(), rankings.to_json(ranking), json.dumps(analyzer.dependencies())
    catalog.write_settings(sql, catalog.SavedSettings(*saved, name))


def _version(text: str) -> list[int]:
    return list(map(int, re.findall(r"\d{1,9}", text)))
