"""The index as of one commit: a generation, and the log since. A snapshot never changes."""

import copy
from array import array

from tfidf_store.database.sql import Sql
from tfidf_store.index.generation import Generation
from tfidf_store.index.live_docs import LiveDocs
from tfidf_store.kernel import PostingList, Recent
from tfidf_store.tables import log
from tfidf_store.tables.generation import Saved


class Snapshot(LiveDocs):
    left_out: frozenset[str] = frozenset()
    """The ids of the followed rows whose changes could not be applied."""

    def __init__(self, sql: Sql, generation: Generation) -> None:
        """The snapshot just after the flush."""
        super().__init__(sql, generation)
        self.settings = generation.settings
        self.recent = Recent(generation.array(sql, Saved.DFS), self.flushed_count)
        """The recent documents' postings and vectors, and every token's df as of now."""
        self.recent_lists: dict[int, PostingList | None] = {}
        """The recent postings of the tokens that have been asked for. There is no more than the log holds."""
        self.new_tokens: dict[str, int] = {}
        """The numbers of the tokens that only the log has."""
        self.new_token_lines = ""
        """The same tokens, each after a line break, in which one with a prefix is found quickly."""
        self.has_changes = False
        """Whether any document has come or gone since the flush."""

    def without(self, sql: Sql, ids: frozenset[str], numbers: list[int], dfs: dict[int, int]) -> "Snapshot":
        """Return the state as if some documents had been removed, given their tokens' dfs among them."""
        rest = copy.copy(self)
        rest.left_out = ids
        if numbers:
            rest.stamp, rest.recent_lists, rest.has_changes = log.new_stamp(), {}, True
            rest.recent = self.recent.extended(
                list(dfs), [-df for df in dfs.values()], [], max(dfs, default=0) + 1
            )
            rest._remove(sql, numbers)
        return rest

    def _apply(self, sql: Sql, added: list[log.Entry], removed: list[log.Entry], next_token: int) -> None:
        numbered = [entry.new_tokens for entry in added if entry.new_tokens]
        if new := log.joined_tokens(numbered) if numbered else {}:
            self.new_tokens = self.new_tokens | new
            self.new_token_lines = "\n".join([self.new_token_lines, *new])
        self.generation.require_possible(new.values(), len(self.new_tokens), next_token)
        self.recent = self.recent.extended(
            *log.frequency_changes(sql, self.version),
            [array("I", entry.stream) for entry in added],
            max(next_token, self.generation.header.token_count),
        )
        self.recent_lists, self.has_changes = {}, True
        super()._apply(sql, added, removed, next_token)
