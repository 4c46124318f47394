"""What the log holds, indexed in memory: the documents added since the last flush, and the changes in df."""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.buffers import u32s, u64s, zeros
from tfidf_store.kernel.frequencies import DF_BITS, UNSCORED_DF
from tfidf_store.kernel.positions import TOKEN_SHIFT, UNSCORED_BIT, next_position
from tfidf_store.kernel.postings import PostingList, list_of_items
from tfidf_store.kernel.types import Array, bint, i64, p_u32, p_u64, u32, u64

# The columns of the table of touched tokens. A link is an index plus 1, or 0 for none.
TOKEN = cython.declare(i64, 0)
DF = cython.declare(i64, 1)
LAST_OCCURRENCE = cython.declare(i64, 2)
LAST_ENTRY = cython.declare(i64, 3)
TOKEN_COLUMNS = cython.declare(i64, 4)


@cython.final
@cython.cclass
class Recent:
    """It never changes once made: `extended` returns a copy with more in it.

    Occurrences and entries are only ever appended, so the first such copy goes on in the same buffers.
    """

    flushed_buffer: Array
    flushed_dfs: p_u32
    flushed_token_count: i64
    first_doc: i64
    doc_count = cython.declare(i64, visibility="readonly")
    touched_count = cython.declare(i64, visibility="readonly")
    touched_buffer: Array
    touched: p_u32
    bucket_buffer: Array
    buckets: p_u32
    """A hash table of links to the touched tokens."""
    bucket_mask: u64
    occurrence_count: i64
    item_buffer: Array
    link_buffer: Array
    """For each occurrence, a link to the same token's occurrence before."""
    entry_count: i64
    entry_buffer: Array
    """The documents' vectors, joined: pairs of a row of the touched tokens and a count."""
    entry_ends: Array
    is_extended: bint

    def __init__(self, flushed_dfs: Array, first_doc: i64) -> None:
        self.flushed_buffer = flushed_dfs
        self.flushed_dfs = u32s(flushed_dfs)
        self.flushed_token_count = len(flushed_dfs)
        self.first_doc = first_doc
        self.doc_count = self.touched_count = self.occurrence_count = self.entry_count = 0
        self.touched_buffer = self.link_buffer = self.entry_buffer = self.entry_ends = zeros("I", 0)
        self.item_buffer = zeros("Q", 0)
        self.is_extended = False
        self.touched = u32s(self.touched_buffer)
        self._set_buckets(zeros("I", 1))

    def extended(self, tokens: list[int], changes: list[int], streams: list[Array]) -> "Recent":
        """Return the state after some tokens' df has changed, and some documents have been added."""
        more: i64 = sum(map(len, streams))
        copy: Recent = Recent(self.flushed_buffer, self.first_doc)
        copy.doc_count = self.doc_count
        copy.touched_count = self.touched_count
        copy.occurrence_count = self.occurrence_count
        copy.entry_count = self.entry_count
        copy.touched_buffer = self.touched_buffer + zeros("I", TOKEN_COLUMNS * len(tokens))
        copy.touched = u32s(copy.touched_buffer)
        may_share, self.is_extended = not self.is_extended, True
        copy.item_buffer = _with_room(self.item_buffer, self.occurrence_count, more, may_share)
        copy.link_buffer = _with_room(self.link_buffer, self.occurrence_count, more, may_share)
        copy.entry_buffer = _with_room(self.entry_buffer, 2 * self.entry_count, 2 * more, may_share)
        copy.entry_ends = self.entry_ends[:]
        copy._copy_buckets(self.bucket_buffer, self.touched_count + len(tokens))
        for token, change in zip(tokens, changes):  # noqa: B905 (Cython unrolls only the plain form.)
            copy._change_df(token, change)
        for stream in streams:
            copy._add_document(u32s(stream), len(stream))
        del copy.touched_buffer[TOKEN_COLUMNS * copy.touched_count :]
        copy.touched = u32s(copy.touched_buffer)
        return copy

    def touches(self, token: u32) -> bool:
        return self.row_of(token) >= 0

    def df(self, token: u32) -> int:
        return self.marked_df(token) & DF_BITS

    def flushed_df(self, token: u32) -> int:
        return self.flushed_dfs[token] & DF_BITS if token < self.flushed_token_count else 0

    def is_scored(self, token: u32) -> bool:
        return self.marked_df(token) < UNSCORED_DF

    def all_dfs(self) -> Array:
        """Return the whole array of frequencies as it is now."""
        dfs = self.flushed_buffer[:]
        row: i64
        for row in range(self.touched_count):
            token: u32 = self.touched[TOKEN_COLUMNS * row + TOKEN]
            if token >= len(dfs):
                dfs.extend(zeros("I", token + 1 - len(dfs)))
            dfs[token] = self.touched[TOKEN_COLUMNS * row + DF]
        return dfs

    def postings(self, token: u32) -> PostingList | None:
        """Return a token's list in the recent documents, with positions, if they have it."""
        row: i64 = self.row_of(token)
        if row < 0 or not self.touched[row + LAST_OCCURRENCE]:
            return None
        items: p_u64 = u64s(self.item_buffer)
        links: p_u32 = u32s(self.link_buffer)
        found = zeros("Q", 0)
        link: u32 = self.touched[row + LAST_OCCURRENCE]
        while link:
            found.append(items[link - 1])
            link = links[link - 1]
        found.reverse()
        return list_of_items(found, len(found), True)

    def vector(self, doc: int) -> tuple[Array, Array]:
        """Return a recent document's tokens, in ascending order, and their counts."""
        place = doc - self.first_doc
        entries: p_u32 = u32s(self.entry_buffer)
        tokens, counts = zeros("I", 0), zeros("I", 0)
        span = range(self.entry_ends[place - 1] if place else 0, self.entry_ends[place])
        pairs = [(self.touched[entries[2 * entry] + TOKEN], entries[2 * entry + 1]) for entry in span]
        for token, count in sorted(pairs):
            tokens.append(token)
            counts.append(count)
        return tokens, counts

    @cython.cfunc
    @cython.nogil
    def marked_df(self, token: u32) -> u32:
        row: i64 = self.row_of(token)
        if row >= 0:
            return self.touched[row + DF]
        return self.flushed_dfs[token] if token < self.flushed_token_count else 0

    @cython.cfunc
    @cython.nogil
    def row_of(self, token: u32) -> i64:
        """Return where a token's row starts in the table of touched tokens, or a negative number."""
        link: i64 = self.buckets[self._bucket_of(token)]
        return TOKEN_COLUMNS * (link - 1)

    @cython.cfunc
    @cython.nogil
    def _bucket_of(self, token: u32) -> u64:
        bucket: u64 = (cython.cast(u64, token) * 0x61C88647 >> 12) & self.bucket_mask
        while self.buckets[bucket] and self.touched[TOKEN_COLUMNS * (self.buckets[bucket] - 1)] != token:
            bucket = (bucket + 1) & self.bucket_mask
        return bucket

    @cython.cfunc
    def _set_buckets(self, buckets: Array) -> None:
        self.bucket_buffer = buckets
        self.buckets = u32s(buckets)
        self.bucket_mask = len(buckets) - 1

    @cython.cfunc
    def _copy_buckets(self, buckets: Array, token_count: int) -> None:
        if 2 * token_count < len(buckets):
            self._set_buckets(buckets[:])
            return
        self._set_buckets(zeros("I", 2 << token_count.bit_length()))
        row: i64
        for row in range(self.touched_count):
            self.buckets[self._bucket_of(self.touched[TOKEN_COLUMNS * row + TOKEN])] = row + 1

    @cython.cfunc
    def _change_df(self, token: u32, change: i64) -> None:
        marked: u32 = self.marked_df(token)
        df: i64 = (marked & DF_BITS) + change
        if not 0 <= df <= DF_BITS:
            raise CorruptStoreError("the log removes a token more often than it was added")
        if self.row_of(token) < 0:
            self.touched[TOKEN_COLUMNS * self.touched_count + TOKEN] = token
            self.touched_count += 1
            self.buckets[self._bucket_of(token)] = self.touched_count
        self.touched[self.row_of(token) + DF] = marked & UNSCORED_DF | df

    @cython.cfunc
    def _add_document(self, stream: p_u32, size: i64) -> None:
        items: p_u64 = u64s(self.item_buffer)
        links: p_u32 = u32s(self.link_buffer)
        entries: p_u32 = u32s(self.entry_buffer)
        first_entry: i64 = self.entry_count
        high_half: u64 = (self.first_doc + self.doc_count) << 32
        position: u64 = 0
        at: i64
        for at in range(size):
            position = next_position(position, stream[at]) if at else 0
            if not stream[at] >> TOKEN_SHIFT:
                continue
            row: i64 = self.row_of(stream[at] >> TOKEN_SHIFT)
            if row < 0:
                raise CorruptStoreError("the log holds an unknown token")
            if stream[at] & UNSCORED_BIT:
                self.touched[row + DF] |= UNSCORED_DF
            items[self.occurrence_count] = high_half | position
            links[self.occurrence_count] = self.touched[row + LAST_OCCURRENCE]
            self.occurrence_count += 1
            self.touched[row + LAST_OCCURRENCE] = self.occurrence_count
            if self.touched[row + LAST_ENTRY] <= first_entry:
                entries[2 * self.entry_count] = row
                self.entry_count += 1
                self.touched[row + LAST_ENTRY] = self.entry_count
            entries[2 * self.touched[row + LAST_ENTRY] - 1] += 1
        self.entry_ends.append(self.entry_count)
        self.doc_count += 1


@cython.cfunc
def _with_room(buffer: Array, used: i64, more: i64, may_share: bint) -> Array:
    """Return a buffer that begins as this one does, and then has at least `more` zeros."""
    if may_share and used + more <= len(buffer):
        return buffer
    return buffer[:used] + zeros(buffer.typecode, more + used // 4)
