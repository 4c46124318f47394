"""What all of a collection's threads and connections share: its latest snapshots, and the cache."""

from tfidf_store.analysis.custom_tokenizer import TokenizerFunction
from tfidf_store.database.sql import Sql
from tfidf_store.index.cache import Cache
from tfidf_store.index.damage import reporting_damage
from tfidf_store.index.generation import Generation
from tfidf_store.index.settings import read_settings
from tfidf_store.index.snapshot import Snapshot
from tfidf_store.tables import log
from tfidf_store.tables.generation import read_header

# An app's open transaction sees other states than the rest of the process, so a few of each are kept.
_KEPT_SNAPSHOTS = 4
_KEPT_GENERATIONS = 2


class Reader:
    """It takes no lock. Its lists are only ever replaced, and threads that race merely do some work twice."""

    def __init__(self, tokenizer: TokenizerFunction | None, cache: Cache) -> None:
        self.tokenizer = tokenizer
        self.cache = cache
        self._snapshots: list[Snapshot] = []
        """The most recently used first."""
        self._generations: list[Generation] = []

    def use_tokenizer(self, tokenizer: TokenizerFunction | None) -> None:
        """Take a user's tokenizer that was not at hand before."""
        if tokenizer and tokenizer is not self.tokenizer:
            self.tokenizer, self._snapshots, self._generations = tokenizer, [], []

    def forget(self) -> None:
        self._snapshots, self._generations = [], []
        self.cache.clear()

    def snapshot(self, sql: Sql, stamp: int | None) -> Snapshot:
        """Return the snapshot that a connection sees, given the newest stamp in its log."""
        held = self._snapshots
        if held and held[0].stamp == stamp:
            return held[0]
        found = next((each for each in held if each.stamp == stamp), None) or self._derive(sql, stamp)
        others = [each for each in self._snapshots if each is not found]
        others = [each for each in others if each.generation in self._generations]
        self._snapshots = [found, *others[: _KEPT_SNAPSHOTS - 1]]
        return found

    def generation(self, sql: Sql) -> Generation:
        """Return the generation that a connection sees."""
        header = read_header(sql)
        found = next((each for each in self._generations if each.stamp == header.stamp), None)
        if found is None:
            settings = read_settings(sql, self.tokenizer)
            settings.require_same_dependencies()
            found = Generation(sql, header, settings)
        others = [each for each in self._generations if each is not found]
        # An older one is of no more use once the flush that followed it is known to be committed.
        kept = others[: _KEPT_GENERATIONS - 1] if sql.driver.in_transaction else []
        self._generations = [found, *kept]
        for each in others[len(kept) :]:
            self.cache.drop_generation(each.stamp)
        return found

    def _derive(self, sql: Sql, stamp: int | None) -> Snapshot:
        with reporting_damage():
            generation = self.generation(sql)
            relatives = [each for each in self._snapshots if each.generation is generation]
            relatives.sort(key=lambda each: -each.version)
            ancestor = next((each for each in relatives if log.holds(sql, each.version, each.stamp)), None)
            start = ancestor or Snapshot(sql, generation)
            snapshot = start.after(sql, log.entries_after(sql, start.version))
        snapshot.require_stamp(stamp)
        return snapshot
