"""The caches that go with one Index, and the sharing of them between threads."""

from types import TracebackType

from tfidf_store.database import forks, reentry
from tfidf_store.database.database import Database
from tfidf_store.errors import DocumentNotFoundError, InvalidInputError
from tfidf_store.index.damage import as_damage
from tfidf_store.index.state import Index
from tfidf_store.index.terms import TermCache
from tfidf_store.query.parser import PREFIX_MARK
from tfidf_store.scoring.rankings import BM25, Ranking, TfIdf, ranking_from
from tfidf_store.search.filtering import Filters
from tfidf_store.search.scorers import Bm25Scorer, CosineScorer, Scorer
from tfidf_store.search.weighted import QueryVector
from tfidf_store.tables import documents, log

RankingChoice = Ranking | str | None

_CHOICES = (type(None), str, TfIdf, BM25)
_MAX_SCORERS = 8


class Searcher:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.analyzer = index.settings.analyzer
        self.terms = TermCache(index)
        self.filters = Filters(index)
        self._scorers: dict[Ranking, Scorer] = {}
        self._by_choice: dict[RankingChoice, Scorer] = {}

    def __del__(self) -> None:
        self.terms.clear()

    def ranking(self, choice: RankingChoice) -> Ranking:
        return self.index.settings.ranking if choice is None else ranking_from(choice)

    def cosine(self, choice: RankingChoice) -> TfIdf:
        """Return the ranking for work that needs vectors."""
        ranking = self.index.settings.cosine if choice is None else ranking_from(choice)
        if isinstance(ranking, BM25):
            raise InvalidInputError("BM25 has no vectors to compare; choose a TfIdf ranking such as 'tfidf'")
        return ranking

    def scorer(self, choice: RankingChoice) -> Scorer:
        """Return the scorer for a ranking. It is not brought up to date until a vector needs it."""
        scorer = self._by_choice.get(choice) if isinstance(choice, _CHOICES) else None
        if scorer is None:
            ranking, index = self.ranking(choice), self.index
            if ranking not in self._scorers:
                if len(self._scorers) >= _MAX_SCORERS:
                    self._scorers, self._by_choice = {}, {}
                    self.terms.clear()
                new = (
                    CosineScorer(index, ranking) if isinstance(ranking, TfIdf) else Bm25Scorer(index, ranking)
                )
                self._scorers[ranking] = new
            scorer = self._by_choice[choice] = self._scorers[ranking]
        return scorer

    def query_vector(self, scorer: Scorer, tokens: list[str]) -> QueryVector:
        """Return the vector of tokens as they were typed."""
        tfs = dict.fromkeys(tokens, 1.0)
        if len(tfs) < len(tokens):
            counts = dict.fromkeys(tokens, 0)
            for token in tokens:
                counts[token] += 1
            tfs = scorer.query_tfs(counts)
        return self.weighted_vector(scorer, tfs)

    def weighted_vector(self, scorer: Scorer, tfs: dict[str, float]) -> QueryVector:
        if scorer.version != self.index.version:
            scorer.refresh()
        return QueryVector(scorer, self.terms.get(tfs), tfs, PREFIX_MARK in "".join(tfs))

    def slot_of(self, id: str) -> int:
        number = documents.number_of(self.index.sql, id)
        if number is None:
            raise DocumentNotFoundError(id)
        return int(self.index.slots_of([number])[0])


class SharedSearcher:
    """One Searcher for all of a store's threads and connections, which take turns with it."""

    def __init__(self) -> None:
        self.lock = forks.Lock()
        self.searcher: Searcher | None = None


class Reading:
    """A read transaction, and a Searcher that matches what it sees."""

    __slots__ = ("_database", "_pin", "_shared", "_sql")

    def __init__(self, database: Database, shared: SharedSearcher) -> None:
        self._database = database
        self._shared = shared

    def __enter__(self) -> Searcher:
        sql = self._sql = self._database.borrow()
        shared = self._shared
        try:
            if reentry.under_way:  # Seldom so, and every search would feel the call.
                reentry.before_reading_index(sql)
            self._pin = sql.cursor()
            shared.lock.acquire()
        except BaseException:
            self._database.give_back(sql)
            raise
        try:
            # The snapshot is taken under the lock, so it is never older than the caches.
            stamp, searcher = log.pin_newest(sql, self._pin), shared.searcher
            if searcher is not None and not shared.lock.was_broken:
                searcher.index.sql = sql
                if stamp == searcher.index.stamp or searcher.index.catch_up():
                    return searcher
            searcher = shared.searcher = None  # The old caches go before the new ones come.
            shared.lock.was_broken = False
            shared.searcher = Searcher(Index(sql))
            return shared.searcher
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            self._pin.close()
            if error is not None and not isinstance(error, InvalidInputError | DocumentNotFoundError):
                self._shared.searcher = None  # A cache may be half changed.
                if damage := as_damage(error):
                    raise damage from error
        finally:
            self._shared.lock.release()
            self._database.give_back(self._sql)
