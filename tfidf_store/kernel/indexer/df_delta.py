"""Every token's df as of one commit: the flushed dfs, and a table of the tokens that the log has touched."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import first_bucket
from tfidf_store.kernel.base.buffers import u32s, zeros
from tfidf_store.kernel.base.types import Array, bint, i64, p_u32, u32, u64


@cython.final
@cython.cclass
class TouchedTokens:
    """A hash table that gives each touched token a row. Rows are only ever appended."""

    flushed_buffer: Array
    flushed_dfs: p_u32
    flushed_token_count: i64
    count: i64
    token_buffer: Array
    tokens: p_u32
    df_buffer: Array
    dfs: p_u32
    last_entry_buffer: Array
    last_entries: p_u32
    """For `Recent`: each row's newest entry plus 1, or 0 if no recent document holds the token."""
    bucket_buffer: Array
    buckets: p_u32
    """Each is a row plus 1. One that is 0, or above `count`, is empty."""
    bucket_mask: u64

    def __init__(self, flushed_dfs: Array) -> None:
        self.flushed_buffer = flushed_dfs
        self.flushed_dfs = u32s(flushed_dfs)
        self.flushed_token_count = len(flushed_dfs)
        self.count = 0
        self.token_buffer = self.df_buffer = self.last_entry_buffer = zeros("I", 0)
        self.bucket_buffer = zeros("I", 1)
        self._take_pointers()

    @cython.cfunc
    def copy(self, may_share: bint) -> "TouchedTokens":
        """Return a table to change. One copy may share the tokens and buckets, and append beyond `count`."""
        copy: TouchedTokens = TouchedTokens(self.flushed_buffer)
        copy.count = self.count
        copy.token_buffer = self.token_buffer
        copy.bucket_buffer = self.bucket_buffer
        copy.df_buffer = self.df_buffer[:]
        copy.last_entry_buffer = self.last_entry_buffer[:]
        copy._take_pointers()
        if not may_share:
            copy._make_room()
        return copy

    @cython.cfunc
    @cython.nogil
    def marked_df(self, token: u32) -> u32:
        row: i64 = self.row_of(token)
        return self.dfs[row] if row >= 0 else self.flushed_df(token)

    @cython.cfunc
    @cython.nogil
    def flushed_df(self, token: u32) -> u32:
        return self.flushed_dfs[token] if token < self.flushed_token_count else 0

    @cython.cfunc
    @cython.nogil
    def row_of(self, token: u32) -> i64:
        """Return a token's row, or -1."""
        bucket: u64 = first_bucket(token, self.bucket_mask)
        while True:
            row: i64 = cython.cast(i64, self.buckets[bucket]) - 1
            if not 0 <= row < self.count:
                return -1
            if self.tokens[row] == token:
                return row
            bucket = (bucket + 1) & self.bucket_mask

    @cython.cfunc
    def add(self, token: u32) -> i64:
        """Give a row to a token that has none, and return it."""
        if self.count == len(self.token_buffer):
            self._make_room()
        row: i64 = self.count
        self.tokens[row] = token
        self.dfs[row] = self.flushed_df(token)
        self._put_in_bucket(row)
        self.count += 1
        return row

    @cython.cfunc
    @cython.nogil
    def _put_in_bucket(self, row: i64) -> cython.void:
        bucket: u64 = first_bucket(self.tokens[row], self.bucket_mask)
        while self.buckets[bucket]:
            bucket = (bucket + 1) & self.bucket_mask
        self.buckets[bucket] = row + 1

    @cython.cfunc
    def _make_room(self) -> None:
        """Move to buffers of its own, with room for at least one more row."""
        capacity = 1 << int(self.count).bit_length()
        spare = zeros("I", capacity - self.count)
        self.token_buffer = self.token_buffer[: self.count] + spare
        self.df_buffer = self.df_buffer[: self.count] + spare
        self.last_entry_buffer = self.last_entry_buffer[: self.count] + spare
        self.bucket_buffer = zeros("I", 2 * capacity)
        self._take_pointers()
        row: i64
        for row in range(self.count):
            self._put_in_bucket(row)

    @cython.cfunc
    def _take_pointers(self) -> None:
        self.tokens = u32s(self.token_buffer)
        self.dfs = u32s(self.df_buffer)
        self.last_entries = u32s(self.last_entry_buffer)
        self.buckets = u32s(self.bucket_buffer)
        self.bucket_mask = len(self.bucket_buffer) - 1
