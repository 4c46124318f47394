"""The kernel's public names, and its uncompiled form. The build starts from the imports here."""

from tfidf_store.kernel.buffers import zeros
from tfidf_store.kernel.characters import GAP_BYTE, SECTION_END_BYTE, character_kinds
from tfidf_store.kernel.collector import TIE, WEIGHTLESS, Collector, corrected_sums, in_order, sort_by_score
from tfidf_store.kernel.column_reader import ColumnReader
from tfidf_store.kernel.column_scans import leading_docs, put_factors, value_counts
from tfidf_store.kernel.columns import Column
from tfidf_store.kernel.combining import ListUnion, subtracted
from tfidf_store.kernel.cutting import WordCutter
from tfidf_store.kernel.derived import counts_at, decode_list, docs_in_any, list_of
from tfidf_store.kernel.digests import StreamDigester
from tfidf_store.kernel.doc_ids import DocIds
from tfidf_store.kernel.formulas import Formula
from tfidf_store.kernel.frequencies import (
    changed_frequencies,
    dfs_of,
    next_free_token,
    places_between,
    scored_token_count,
    subtract_tokens,
    subtract_vector,
)
from tfidf_store.kernel.invert import Inverter
from tfidf_store.kernel.keys import KEY_KINDS, KeySet, meant_number, short_float32
from tfidf_store.kernel.layout import Layout
from tfidf_store.kernel.masks import allowed_count, allowed_docs, joined_masks, kept_values, mask_of
from tfidf_store.kernel.merge import Merger, SegmentScanner
from tfidf_store.kernel.neighbours import Neighbourhood
from tfidf_store.kernel.norms import (
    Drift,
    carried_references,
    cosine_factors,
    measure_squares,
    patch_squares,
    recent_squares,
    references_for,
    true_square,
    widened,
)
from tfidf_store.kernel.numbering import (
    distinct_tokens,
    forget_free_numbers,
    highest_token,
    renumber,
    tokens_from_json,
    tokens_to_json,
    unnumbered_tokens,
)
from tfidf_store.kernel.pairs import PairFinder, connected_rows
from tfidf_store.kernel.phrases import PhraseMatcher
from tfidf_store.kernel.postings import PostingList
from tfidf_store.kernel.recent import Recent
from tfidf_store.kernel.rows import find_list, find_positions, lists_in, rows_holding
from tfidf_store.kernel.sieve import WordSieve
from tfidf_store.kernel.sorting import sort_further
from tfidf_store.kernel.sparse import Columns, SparseRows
from tfidf_store.kernel.spellings import Trie
from tfidf_store.kernel.stored_digests import ListBundle, VectorDigester
from tfidf_store.kernel.tally import Tally
from tfidf_store.kernel.terms import (
    FLAT_WEIGHTS,
    Addend,
    Term,
    addends_for,
    can_match,
    flat_addends,
    flushed_terms,
    query_tfs,
    updated_terms,
)
from tfidf_store.kernel.tokenize import TokenWriter
from tfidf_store.kernel.top import collect
from tfidf_store.kernel.vectorize import Vectorizer
from tfidf_store.kernel.vectors import VectorRows, copy_live_vectors, decode_vector
from tfidf_store.kernel.weights import Weights
