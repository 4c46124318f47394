"""Documents' squared norms: measuring them, and keeping them near the truth as idfs drift."""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import f32s, f64s, power, square_root, u32s, zeros
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f32, p_f64, p_u32, u32
from tfidf_store.kernel.indexer.df_delta import TouchedTokens
from tfidf_store.kernel.indexer.dfs import DF_BITS
from tfidf_store.kernel.indexer.log_index import Recent
from tfidf_store.kernel.postings.cursors import Cursor, cursor_on
from tfidf_store.kernel.postings.forward_index import VectorReader
from tfidf_store.kernel.postings.posting_list import PostingList
from tfidf_store.kernel.scoring.formulas import Formula

SHORT_LENGTHS = cython.declare(u32, 1024)
LEAST_SQUARE = cython.declare(f64, 1e-40)
"""Stands for the squared norm of a document that weighs nothing, so that it can be divided by."""
ROUND_UP = cython.declare(f64, 1 + 2e-7)
"""A number times this, stored in 32 bits, is still at least the number."""
SMALL_IDF = cython.declare(f64, 0.5)


def measure_squares(rows: list[bytes], doc: i64, formula: Formula, idfs: Array, squares: Array) -> int:
    """Measure the vectors in some rows under a table of idfs, from a doc id on. Return the next doc id."""
    idf_of: p_f64 = f64s(idfs)
    results: p_f64 = f64s(squares)
    doc_count: i64 = len(squares)
    reader: VectorReader = VectorReader(len(idfs))
    for row in rows:
        reader.open(row)
        while reader.next_vector():
            if not 0 <= doc < doc_count:
                raise CorruptStoreError("there are more vectors than documents")
            square: f64 = LEAST_SQUARE
            while reader.next_entry():
                weight: f64 = formula.tf_of(reader.count) * idf_of[reader.token]
                square += weight * weight
            results[doc] = square
            doc += 1
        reader.require_sound()
    return doc


def true_square(row: bytes, place: i64, formula: Formula, recent: Recent) -> float:
    """Return the squared norm, as of now, of one of a row's vectors."""
    reader: VectorReader = VectorReader(recent.touched.flushed_token_count)
    reader.find(row, place)
    square: f64 = LEAST_SQUARE
    while reader.next_entry():
        weight: f64 = formula.tf_of(reader.count) * formula.idf_of(recent.marked_df(reader.token))
        square += weight * weight
    reader.require_sound()
    return square


def recent_squares(formula: Formula, recent: Recent) -> Array:
    """Return the squared norms, as of now, of the recent documents."""
    idf_buffer = zeros("d", recent.touched.count)
    idfs: p_f64 = f64s(idf_buffer)
    row: i64
    for row in range(recent.touched.count):
        idfs[row] = formula.idf_of(recent.touched.dfs[row])
    square_buffer = zeros("d", recent.doc_count)
    squares: p_f64 = f64s(square_buffer)
    entries: p_u32 = u32s(recent.entry_buffer)
    ends: p_u32 = u32s(recent.entry_ends)
    place: i64
    entry: i64
    for place in range(recent.doc_count):
        square: f64 = LEAST_SQUARE
        for entry in range(ends[place - 1] if place else 0, ends[place]):
            weight: f64 = formula.tf_of(entries[2 * entry + 1]) * idfs[entries[2 * entry]]
            square += weight * weight
        squares[place] = square
    return square_buffer


def cosine_factors(squares: Array, lengths: Array, pivot: f64) -> Array:
    """Return what each document's dot product is multiplied by: length ^ pivot / norm."""
    count: i64 = len(squares)
    if pivot and len(lengths) != count:
        raise CorruptStoreError("the arrays of norms and lengths disagree")
    factor_buffer = zeros("d", count)
    factors: p_f64 = f64s(factor_buffer)
    values: p_f64 = f64s(squares)
    length_of: p_u32 = u32s(lengths)
    power_buffer = zeros("d", SHORT_LENGTHS)
    powers: p_f64 = f64s(power_buffer)  # Remembered, since few lengths are common.
    doc: i64
    with cython.nogil:
        for doc in range(count):
            length: u32 = length_of[doc] if pivot else 1
            place: u32 = length if length < SHORT_LENGTHS else 0
            if not (place and powers[place]):
                powers[place] = power(length, pivot)
            square: f64 = values[doc] if values[doc] > LEAST_SQUARE else LEAST_SQUARE
            factors[doc] = powers[place] / square_root(square)
    return factor_buffer


def references_for(idfs: Array) -> Array:
    """Return idfs as references: in 32 bits, and rounded up so that a patch never takes too little away."""
    reference_buffer = zeros("f", len(idfs))
    references: p_f32 = f32s(reference_buffer)
    values: p_f64 = f64s(idfs)
    token: i64
    for token in range(len(idfs)):
        references[token] = values[token] * ROUND_UP
    return reference_buffer


def patch_squares(postings: PostingList, formula: Formula, old: f64, new: f64, squares: Array) -> None:
    """Change the squares of a token's documents for a new reference idf."""
    if postings.doc_stop > len(squares):
        raise CorruptStoreError("a segment lies beyond the documents")
    values: p_f64 = f64s(squares)
    change: f64 = new * new - old * old * (1 + 1e-12)  # Rounding must leave a square too low, never too high.
    cursor: Cursor = cursor_on(postings)
    block: i64
    index: i64
    for block in range(postings.block_count):
        cursor.enter(block)
        for index in range(cursor.size):
            tf: f64 = formula.tf_of(cursor.count_at(index))
            values[cursor.docs[index]] = max(values[cursor.docs[index]] + tf * tf * change, LEAST_SQUARE)
    postings.require_sound()


@cython.final
@cython.cclass
class Drift:
    """Compares tokens' idfs with their references."""

    formula: Formula
    reference_buffer: Array
    references: p_f32
    token_count: i64
    tolerance: f64
    targets = cython.declare(dict[int, float], visibility="readonly")
    """A new reference for each token that has drifted beyond the tolerance."""
    floor = cython.declare(f64, visibility="readonly")
    """The least ratio of idf to reference, once the targets are met."""
    least_reference = cython.declare(f64, visibility="readonly")

    def __init__(self, formula: Formula, references: Array, tolerance: f64) -> None:
        self.formula = formula
        self.reference_buffer = references
        self.references = f32s(references)
        self.token_count = len(references)
        self.tolerance = tolerance
        self.targets = {}
        self.floor = 1.0
        self.least_reference = 1e9

    def check_all(self, dfs: Array, may_raise: bint) -> None:
        """Check every token. Only a flush may raise a reference: a reader's must suit older snapshots too."""
        values: p_u32 = u32s(dfs)
        token: i64
        for token in range(min(len(dfs), self.token_count)):
            self._check(token, values[token], may_raise)

    def check_touched(self, recent: Recent, checked: Recent | None) -> None:
        """Check the log's tokens, except those that had the same df in a state already checked."""
        touched: TouchedTokens = recent.touched
        before: TouchedTokens = touched if checked is None else checked.touched
        known: i64 = 0 if checked is None else before.count
        row: i64
        for row in range(touched.count):
            token: u32 = touched.tokens[row]
            df: u32 = touched.dfs[row]
            is_known: bint = row < known and before.tokens[row] == token and before.dfs[row] == df
            if not is_known and token < self.token_count:
                self._check(token, df, False)

    @cython.cfunc
    def _check(self, token: i64, df: u32, may_raise: bint) -> None:
        if not df & DF_BITS:
            return
        idf: f64 = self.formula.idf_of(df)
        reference: f64 = self.references[token]
        target: f64 = target_for(idf)
        has_fallen: bint = idf < self.tolerance * reference
        if has_fallen or (may_raise and reference < self.tolerance * target):
            self.targets[token] = target
            reference = target * ROUND_UP
        if reference > 0:
            if idf < self.floor * reference:
                self.floor = idf / reference
            self.least_reference = min(self.least_reference, reference)


def carried_references(old: Array, old_dfs: Array, dfs: Array, formula: Formula) -> Array:
    """Return the references that a flush starts from. A token that is new gets a fresh one."""
    reference_buffer = old + zeros("f", len(dfs) - len(old))
    references: p_f32 = f32s(reference_buffer)
    before: p_u32 = u32s(old_dfs)
    after: p_u32 = u32s(dfs)
    old_count: i64 = len(old_dfs)
    token: i64
    for token in range(len(dfs)):
        if token >= old_count or not before[token]:
            references[token] = target_for(formula.idf_of(after[token]))
    return reference_buffer


def widened(references: Array) -> Array:
    """Return references as a table of idfs."""
    idf_buffer = zeros("d", len(references))
    idfs: p_f64 = f64s(idf_buffer)
    values: p_f32 = f32s(references)
    token: i64
    for token in range(len(references)):
        idfs[token] = values[token]
    return idf_buffer


@cython.cfunc
@cython.nogil
def target_for(idf: f64) -> f64:
    """Any write moves an idf near 0 by a large share of itself, so such a token counts for nothing."""
    return idf if idf >= SMALL_IDF else 0.0
