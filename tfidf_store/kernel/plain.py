"""The kernel's public names, and its uncompiled form. The build starts from the imports here."""

from tfidf_store.kernel.base.buffers import zeros
from tfidf_store.kernel.base.sorting import sort_further
from tfidf_store.kernel.check.digests import StreamDigester
from tfidf_store.kernel.check.stored_digests import ListBundle, VectorDigester
from tfidf_store.kernel.columns.column import Column
from tfidf_store.kernel.columns.column_reader import ColumnReader
from tfidf_store.kernel.columns.column_scans import leading_docs, put_factors, value_counts
from tfidf_store.kernel.columns.keys import KEY_KINDS, KeySet, meant_number, short_float32
from tfidf_store.kernel.columns.masks import allowed_count, allowed_docs, joined_masks, kept_values, mask_of
from tfidf_store.kernel.indexer.dfs import (
    changed_frequencies,
    dfs_of,
    next_free_token,
    places_between,
    scored_token_count,
    subtract_tokens,
    subtract_vector,
)
from tfidf_store.kernel.indexer.doc_ids import DocIds
from tfidf_store.kernel.indexer.forward_indexer import Vectorizer
from tfidf_store.kernel.indexer.inverter import Inverter
from tfidf_store.kernel.indexer.log_index import Recent
from tfidf_store.kernel.indexer.merger import Merger, SegmentScanner
from tfidf_store.kernel.indexer.token_numbers import (
    distinct_tokens,
    forget_free_numbers,
    highest_token,
    renumber,
    tokens_from_json,
    tokens_to_json,
    unnumbered_tokens,
)
from tfidf_store.kernel.postings.derived_lists import counts_at, decode_list, list_of, mask_of_any
from tfidf_store.kernel.postings.forward_index import VectorRows, copy_live_vectors, decode_vector
from tfidf_store.kernel.postings.posting_list import PostingList
from tfidf_store.kernel.postings.rows import find_list, find_positions, lists_in, rows_holding
from tfidf_store.kernel.postings.unions import ListUnion, subtracted
from tfidf_store.kernel.scoring.collector import (
    TIE,
    WEIGHTLESS,
    Collector,
    corrected_sums,
    in_order,
    sort_by_score,
)
from tfidf_store.kernel.scoring.formulas import Formula
from tfidf_store.kernel.scoring.max_score import collect
from tfidf_store.kernel.scoring.norms import (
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
from tfidf_store.kernel.scoring.phrases import PhraseMatcher
from tfidf_store.kernel.scoring.tally import Tally
from tfidf_store.kernel.scoring.terms import (
    FLAT_WEIGHTS,
    TYPED_SHARE,
    Term,
    WeightedTerm,
    can_match,
    flat_terms,
    flushed_terms,
    query_tfs,
    updated_terms,
    weigh_terms,
)
from tfidf_store.kernel.scoring.weights import Weights
from tfidf_store.kernel.similarity.nearest_rows import InvertedRows, NearestRows
from tfidf_store.kernel.similarity.neighbours import Neighbourhood
from tfidf_store.kernel.similarity.pairs import PairFinder, connected_rows
from tfidf_store.kernel.similarity.sparse_rows import Columns, SparseRows
from tfidf_store.kernel.similarity.tsne import Tsne
from tfidf_store.kernel.text.characters import GAP_BYTE, SECTION_END_BYTE, character_kinds
from tfidf_store.kernel.text.matches import STOP_WORD, MatchFinder, SoughtPhrase, SoughtWord
from tfidf_store.kernel.text.passages import PassageChooser, passage_end
from tfidf_store.kernel.text.sieve import Sieve
from tfidf_store.kernel.text.snippets import ELLIPSIS, first_word, marked_html, one_line
from tfidf_store.kernel.text.token_stream import TokenWriter
from tfidf_store.kernel.text.trie import Trie
from tfidf_store.kernel.text.word_boundaries import WordCutter
