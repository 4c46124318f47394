"""The vectors of texts that are in no store, made by the loops that index documents."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.tokenizer import Tokenizer
from tfidf_store.errors import InvalidInputError
from tfidf_store.kernel import Columns, Formula, SparseRows, Vectorizer, dfs_of, zeros
from tfidf_store.models import MAX_DOCUMENT_CHARACTERS
from tfidf_store.similarity.vocabulary import Vocabulary
from tfidf_store.thresholds import THRESHOLDS

_ROW_BYTES = 1 << 16


class TextVectors:
    """Each text's token counts, packed as a segment's are. Tokens are numbered for these texts alone."""

    def __init__(self, analyzer: Analyzer, texts: Iterable[str]) -> None:
        tokenizer, vectorizer = Tokenizer(analyzer), Vectorizer()
        vectorizer.start_segment(_ROW_BYTES)
        self.count = 0
        self.dfs = zeros("I", 1)
        self._packed: list[bytes] = []
        for batch in _batches(texts):
            nothing = [None] * len(batch)
            tokens = tokenizer.tokenize(batch, nothing, [""] * len(batch), nothing)
            self.dfs.extend(zeros("I", tokenizer.token_count - len(self.dfs)))
            vectorizer.add(tokens.stream, tokens.ends, self.dfs)
            self._packed += [bytes(row) for _, row in vectorizer.rows.take()]
            self.count += len(batch)
        numbers = list(range(len(self.dfs)))
        self.vocabulary = Vocabulary(tokenizer.names(0, len(numbers)), numbers, dfs_of(self.dfs, numbers))

    def rows(self, columns: Columns, formula: Formula) -> SparseRows:
        rows = SparseRows(columns, formula)
        for row in self._packed:
            rows.add_stored(row, 0, None)
        return rows

    def occurrences(self) -> list[float]:
        """Return how often each token occurs in all the texts, by its number."""
        weights, counts = zeros("d", len(self.dfs)), zeros("d", len(self.dfs))
        columns = Columns(self.vocabulary.numbers, weights)
        self.rows(columns, Formula("count", "none", 0)).add_to_totals(weights, counts)
        return counts.tolist()


def require_several(items: object, noun: str) -> Iterable[Any]:
    """Refuse what would iterate over its letters, keys or column names."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InvalidInputError(f"several {noun}s are expected; pass a list such as [{noun}]")
    if isinstance(items, Mapping) or hasattr(items, "columns"):
        raise InvalidInputError(
            f"{noun}s are expected, not a table or a mapping; pass one column, or the values"
        )
    return items


def _batches(texts: Iterable[str]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for place, text in enumerate(require_several(texts, "text")):
        if not isinstance(text, str):
            raise InvalidInputError(
                f"text {place} must be a string, not {text!r:.40}; use '' for a missing one"
            )
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise InvalidInputError(f"text {place} is over {MAX_DOCUMENT_CHARACTERS:,} characters; split it")
        batch.append(text.encode("utf-8", "replace"))
        size += len(text) + 1
        if size >= THRESHOLDS.batch_characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
