"""What the log holds, indexed in memory: the documents added since the last flush, and the changes in df."""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u32s, u64s, zeros
from tfidf_store.kernel.base.types import Array, bint, i64, p_u32, p_u64, u32, u64
from tfidf_store.kernel.indexer.df_delta import TouchedTokens
from tfidf_store.kernel.indexer.dfs import DF_BITS, UNSCORED_DF
from tfidf_store.kernel.postings.positions import TOKEN_SHIFT, UNSCORED_BIT, next_position
from tfidf_store.kernel.postings.posting_list import PostingList, list_of_items

# The columns of the table of links.
LINK_EARLIER = cython.declare(i64, 0)
"""The same token's entry before this one plus 1, or 0 for none."""
LINK_DOC = cython.declare(i64, 1)
LINK_POSITIONS_END = cython.declare(i64, 2)
LINK_COLUMNS = cython.declare(i64, 3)


@cython.final
@cython.cclass
class Recent:
    """It never changes once made: `extended` returns a copy with more in it.

    An *entry* is one token in one document. Entries and positions are only ever appended, so the first such
    copy goes on in the same buffers. These move as they grow, so they are only read under the GIL.
    """

    touched: TouchedTokens
    first_doc: i64
    doc_count = cython.declare(i64, visibility="readonly")
    entry_count: i64
    entry_buffer: Array
    """The documents' vectors, joined: pairs of a row of the touched tokens and a count."""
    entry_ends: Array
    link_buffer: Array
    """A row for each entry."""
    position_count: i64
    position_buffer: Array
    is_extended: bint

    def __init__(self, flushed_dfs: Array, first_doc: i64) -> None:
        self.touched = TouchedTokens(flushed_dfs)
        self.first_doc = first_doc
        self.doc_count = self.entry_count = self.position_count = 0
        self.entry_buffer = zeros("I", 0)
        self.entry_ends = zeros("I", 0)
        self.link_buffer = zeros("I", 0)
        self.position_buffer = zeros("I", 0)
        self.is_extended = False

    def extended(
        self, tokens: list[int], changes: list[int], streams: list[Array], token_count: i64
    ) -> "Recent":
        """Return the state after some tokens' dfs have changed, and some documents have been added."""
        is_first, self.is_extended = not self.is_extended, True
        copy: Recent = Recent.__new__(Recent)
        copy.touched = self.touched.copy(is_first)
        copy.first_doc = self.first_doc
        copy.doc_count = self.doc_count
        copy.entry_count = self.entry_count
        copy.position_count = self.position_count
        copy.entry_ends = self.entry_ends[:]
        copy.entry_buffer = _continued(self.entry_buffer, 2 * self.entry_count, is_first)
        copy.link_buffer = _continued(self.link_buffer, LINK_COLUMNS * self.entry_count, is_first)
        copy.position_buffer = _continued(self.position_buffer, self.position_count, is_first)
        copy.is_extended = False
        for token, change in zip(tokens, changes):  # noqa: B905
            copy._change_df(token, change, token_count)
        for stream in streams:
            copy._add_document(u32s(stream), len(stream))
        return copy

    def touches(self, token: u32) -> bool:
        return self.row_of(token) >= 0

    def df(self, token: u32) -> int:
        return self.marked_df(token) & DF_BITS

    def flushed_df(self, token: u32) -> int:
        return self.touched.flushed_df(token) & DF_BITS

    def is_scored(self, token: u32) -> bool:
        return self.marked_df(token) < UNSCORED_DF

    def all_dfs(self) -> Array:
        """Return the whole array of frequencies as it is now."""
        touched: TouchedTokens = self.touched
        token_count: i64 = touched.flushed_token_count
        row: i64
        for row in range(touched.count):
            token_count = max(token_count, touched.tokens[row] + 1)
        df_buffer = touched.flushed_buffer + zeros("I", token_count - touched.flushed_token_count)
        dfs: p_u32 = u32s(df_buffer)
        for row in range(touched.count):
            dfs[touched.tokens[row]] = touched.dfs[row]
        return df_buffer

    def postings(self, token: u32) -> PostingList | None:
        """Return a token's list in the recent documents, with positions, if they have it."""
        row: i64 = self.row_of(token)
        link: i64 = self.touched.last_entries[row] if row >= 0 else 0
        if not link:
            return None
        size: i64 = self._occurrences(link)
        item_buffer = zeros("Q", size)
        items: p_u64 = u64s(item_buffer)
        entries: p_u32 = u32s(self.entry_buffer)
        links: p_u32 = u32s(self.link_buffer)
        positions: p_u32 = u32s(self.position_buffer)
        back: i64
        while link:
            entry: i64 = link - 1
            doc: u64 = links[LINK_COLUMNS * entry + LINK_DOC]
            last: i64 = links[LINK_COLUMNS * entry + LINK_POSITIONS_END] - 1
            for back in range(entries[2 * entry + 1]):
                size -= 1
                items[size] = doc << 32 | positions[last - back]
            link = links[LINK_COLUMNS * entry + LINK_EARLIER]
        return list_of_items(item_buffer, len(item_buffer), True)

    def vector(self, doc: int) -> tuple[Array, Array]:
        """Return a recent document's tokens, in ascending order, and their counts."""
        place, entries = doc - self.first_doc, self.entry_buffer
        tokens, counts = zeros("I", 0), zeros("I", 0)
        span = range(self.entry_ends[place - 1] if place else 0, self.entry_ends[place])
        pairs = [(self.touched.tokens[entries[2 * entry]], entries[2 * entry + 1]) for entry in span]
        for token, count in sorted(pairs):
            tokens.append(token)
            counts.append(count)
        return tokens, counts

    @cython.cfunc
    @cython.nogil
    def marked_df(self, token: u32) -> u32:
        return self.touched.marked_df(token)

    @cython.cfunc
    @cython.nogil
    def row_of(self, token: u32) -> i64:
        return self.touched.row_of(token)

    @cython.cfunc
    def _occurrences(self, link: i64) -> i64:
        """Return the sum of the counts of an entry and of its token's earlier ones."""
        entries: p_u32 = u32s(self.entry_buffer)
        links: p_u32 = u32s(self.link_buffer)
        total: i64 = 0
        while link:
            total += entries[2 * link - 1]
            link = links[LINK_COLUMNS * (link - 1) + LINK_EARLIER]
        return total

    @cython.cfunc
    def _change_df(self, token: i64, change: i64, token_count: i64) -> None:
        if not 0 < token < token_count:
            raise CorruptStoreError("the log holds an unknown token")
        row: i64 = self.touched.row_of(token)
        if row < 0:
            row = self.touched.add(token)
        df: i64 = (self.touched.dfs[row] & DF_BITS) + change
        if not 0 <= df <= DF_BITS:
            raise CorruptStoreError("the log removes a token more often than it was added")
        self.touched.dfs[row] = self.touched.dfs[row] & UNSCORED_DF | df

    @cython.cfunc
    def _add_document(self, stream: p_u32, size: i64) -> None:
        _lengthen(self.entry_buffer, 2 * (self.entry_count + size))
        _lengthen(self.link_buffer, LINK_COLUMNS * (self.entry_count + size))
        _lengthen(self.position_buffer, self.position_count + size)
        item_entries = zeros("I", size)
        first_entry: i64 = self.entry_count
        self._add_entries(stream, size, u32s(item_entries))
        self._add_positions(stream, size, first_entry, u32s(item_entries))
        self.entry_ends.append(self.entry_count)
        self.doc_count += 1

    @cython.cfunc
    def _add_entries(self, stream: p_u32, size: i64, entry_of: p_u32) -> None:
        """Count a document's tokens, and note the entry of each of its stream's items."""
        touched: TouchedTokens = self.touched
        entries: p_u32 = u32s(self.entry_buffer)
        links: p_u32 = u32s(self.link_buffer)
        first_entry: i64 = self.entry_count
        at: i64
        for at in range(size):
            token: u32 = stream[at] >> TOKEN_SHIFT
            if not token:
                continue
            row: i64 = touched.row_of(token)
            if row < 0:
                raise CorruptStoreError("the log holds an unknown token")
            if touched.last_entries[row] <= first_entry:
                entries[2 * self.entry_count] = row
                links[LINK_COLUMNS * self.entry_count + LINK_EARLIER] = touched.last_entries[row]
                links[LINK_COLUMNS * self.entry_count + LINK_DOC] = self.first_doc + self.doc_count
                self.entry_count += 1
                touched.last_entries[row] = self.entry_count
                touched.dfs[row] |= UNSCORED_DF if stream[at] & UNSCORED_BIT else 0
            entry_of[at] = touched.last_entries[row] - 1
            entries[2 * entry_of[at] + 1] += 1

    @cython.cfunc
    def _add_positions(self, stream: p_u32, size: i64, first_entry: i64, entry_of: p_u32) -> None:
        """Sort a document's positions by entry, by counting."""
        entries: p_u32 = u32s(self.entry_buffer)
        links: p_u32 = u32s(self.link_buffer)
        positions: p_u32 = u32s(self.position_buffer)
        entry: i64
        for entry in range(first_entry, self.entry_count):
            links[LINK_COLUMNS * entry + LINK_POSITIONS_END] = self.position_count
            self.position_count += entries[2 * entry + 1]
        position: u64 = 0
        at: i64
        for at in range(size):
            position = next_position(position, stream[at]) if at else 0
            if stream[at] >> TOKEN_SHIFT:
                end_at: i64 = LINK_COLUMNS * entry_of[at] + LINK_POSITIONS_END
                positions[links[end_at]] = position
                links[end_at] += 1


@cython.cfunc
def _continued(buffer: Array, used: i64, may_share: bint) -> Array:
    """Return a buffer that begins as this one does, and has only zeros after that."""
    return buffer if may_share else buffer[:used]


@cython.cfunc
def _lengthen(buffer: Array, size: i64) -> None:
    if len(buffer) < size:
        buffer.extend(zeros("I", size - len(buffer) + len(buffer) // 16))
