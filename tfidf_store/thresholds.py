"""The sizes at which the engine changes its ways. They decide how much work is done, and never a result."""


class Thresholds:
    # Writing
    batch_characters = 3_000_000
    """How much text is checked and tokenized at once."""
    log_tokens = 120_000
    """What a small store's log may hold, in its documents' distinct tokens. No larger batch is logged."""
    log_entry_tokens = 30
    """What an entry of the log counts for, besides its tokens."""
    kept_log_entries = 4096
    """How many entries outlast a flush, without their tokens, to tell readers whose metadata has changed."""
    segment_occurrences = 16_000_000
    sorted_occurrences = 4_000_000
    """How many of a segment's occurrences are put in order of token at once."""
    row_bytes = 1000

    # Merging
    merged_segments = 4
    """The fewest segments that are merged at once."""
    merged_bytes = 64 << 20
    """The largest segment that a merge makes, which bounds its pause."""
    dead_share = 1 / 3
    """A segment with more removed documents is rewritten."""

    # Norms
    flush_tolerance = 0.96
    """How far an idf may drift from its reference before a flush patches the norms."""
    reader_tolerance = 0.92
    """The same for a reader, which thus seldom has anything to patch."""
    patched_share = 0.25
    """All norms are measured afresh when a flush would otherwise go through this share of the postings."""
    lookup_postings = 150
    """How many postings can be read in the time of one lookup in a segment."""

    # Reading
    cache_bytes = 128 << 20
    rows_per_read = 256
    passages_per_block = 4096
    """How many vectors are read at once, and kept in one array."""
    directory_bytes = 8000
    """A call that wants a token for every so many bytes of a segment reads the keys of all its rows first."""
    tokens_per_read = 500_000
    """How long the documents that are read at once may be, together."""
    window_documents = 2048
    separate_terms = 1024
    """A longer query's terms are added up one list at a time. Half as many will do if they are common."""
    keeping_share = 1 / 4
    """A column or a filter's mask is made for all documents once calls have asked about this share."""
    dense_share = 1 / 200
    """The matches of lists that hold more than this share of the documents are marked, not merged."""
    leading_filter_share = 1 / 50
    """A filter that passes a smaller share of the documents leads a search, as a required word would."""


THRESHOLDS = Thresholds()
