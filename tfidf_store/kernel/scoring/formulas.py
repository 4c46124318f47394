"""The tf and idf of the rankings."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import f64s, log_of_one_plus, natural_log, u32s, zeros
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f64, p_u32, u32
from tfidf_store.kernel.indexer.dfs import UNSCORED_DF

TABULATED = cython.declare(u32, 256)
"""Counts and frequencies below this are looked up."""


@cython.final
@cython.cclass
class Formula:
    """One tf and one idf, in a store of so many documents.

    A relative tf is taken as the count: dividing a whole vector by its text's length changes no cosine.
    """

    is_logarithmic: bint
    is_binary: bint
    is_smooth: bint
    is_bm25: bint
    has_idf: bint
    documents: f64
    tf_buffer: Array
    idf_buffer: Array
    tfs: p_f64
    idfs: p_f64

    def __init__(self, tf: str, idf: str, documents: i64) -> None:
        self.is_logarithmic = tf == "log"
        self.is_binary = tf == "binary"
        self.is_smooth = idf == "smooth"
        self.is_bm25 = idf == "bm25"
        self.has_idf = idf != "none"
        self.documents = documents
        self.tf_buffer = zeros("d", TABULATED)
        self.idf_buffer = zeros("d", TABULATED)
        self.tfs = f64s(self.tf_buffer)
        self.idfs = f64s(self.idf_buffer)
        number: u32
        for number in range(1, TABULATED):
            self.tfs[number] = self._tf(number)
            self.idfs[number] = self._idf(number)

    def tf(self, count: u32) -> float:
        return self.tf_of(count)

    def idf(self, df: u32) -> float:
        return self.idf_of(df)

    def idf_table(self, dfs: Array) -> Array:
        """Return each token's idf, given the array of frequencies."""
        table = zeros("d", len(dfs))
        idfs: p_f64 = f64s(table)
        values: p_u32 = u32s(dfs)
        token: i64
        for token in range(len(dfs)):
            idfs[token] = self.idf_of(values[token])
        return table

    @cython.cfunc
    @cython.nogil
    def tf_of(self, count: u32) -> f64:
        return self.tfs[count] if count < TABULATED else self._tf(count)

    @cython.cfunc
    @cython.nogil
    def idf_of(self, df: u32) -> f64:
        """Return 0 for a token that no document holds, or whose df is marked as unscored."""
        if df < TABULATED:
            return self.idfs[df]
        return self._idf(df) if df < UNSCORED_DF else 0.0

    @cython.cfunc
    @cython.nogil
    def _tf(self, count: f64) -> f64:
        if self.is_logarithmic:
            return 1 + natural_log(count)
        return 1.0 if self.is_binary else count

    @cython.cfunc
    @cython.nogil
    def _idf(self, df: f64) -> f64:
        if not self.has_idf:
            return 1.0
        if self.is_bm25:
            return log_of_one_plus(max(self.documents - df + 0.5, 0.0) / (df + 0.5))
        if self.is_smooth:
            return natural_log(max((1 + self.documents) / (1 + df), 1.0)) + 1
        return natural_log(max(self.documents / df, 1.0))
