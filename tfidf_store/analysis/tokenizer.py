"""Documents as a stream of numbered tokens, for the index."""

import json
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.characters import fold_block
from tfidf_store.analysis.custom_tokenizer import TokenizerFunction, custom_spans
from tfidf_store.analysis.unscored_tokens import HEADING_FIELD, NAME_FIELD, field_token
from tfidf_store.analysis.word_boundaries import SLICE_BYTES, slices
from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import GAP_BYTE, SECTION_END_BYTE, TokenWriter, WordCutter
from tfidf_store.values import value_at


class Tokens(NamedTuple):
    stream: "array[int]"
    """One item for each occurrence. kernel/postings/positions.py has their layout."""
    ends: "array[int]"
    """Where each document's items end in the stream."""
    lengths: "array[int]"
    """How many scored tokens each document has, counting those outside a fixed vocabulary."""


class Tokenizer:
    """Numbers tokens from 1, as it first meets them. One thread uses it at a time, and none after an error.

    A document's sections are its title and each field, as often as they weigh, its text, its name and
    its headings.
    """

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._weights = {"title": analyzer.title_weight, **(analyzer.fields or {})}
        sections = [
            ("" if repeat else field_token(field, ""), True)
            for field, weight in self._weights.items()
            for repeat in range(weight)
        ]
        sections += [
            ("", True),
            (field_token(NAME_FIELD, ""), False),
            (field_token(HEADING_FIELD, ""), False),
        ]
        mark = analyzer.word_mark

        def define(words: list[str]) -> list[tuple[str, tuple[str, ...]]]:
            return [(mark and mark + spelling, tokens) for spelling, tokens in analyzer.meanings(words)]

        asks_always = bool(mark or analyzer.stop_words)
        self._writer = TokenWriter(define, asks_always, analyzer.ngrams, sections, analyzer.fixed_tokens)
        self._cutter = WordCutter(fold_block)

    @property
    def token_count(self) -> int:
        """One more than the last token's number."""
        return self._writer.token_count()

    def names(self, start: int, stop: int) -> list[str]:
        """Return the tokens that have these numbers. Token 0 is ""."""
        return self._writer.names(start, stop)

    def tokenize(
        self,
        texts: Sequence[bytes],
        titles: Sequence[str | None],
        metadata: Sequence[str],
        names: Sequence[str | None],
        headings: Sequence[Sequence[str]] = (),
    ) -> Tokens:
        """Return the tokens of some documents. Texts are UTF-8, metadata is JSON or "", names are paths.

        `headings` has the titles of each document's, and may be empty if none has any.
        """
        columns = [_encoded(titles)] * self._analyzer.title_weight
        if fields := self._analyzer.fields:
            records: list[Any] = [json.loads(each) if each else {} for each in metadata]
            for key, weight in fields.items():
                columns += [[field_text(record, key) for record in records]] * weight
        outlines = [GAP_BYTE.join(_encoded(each)) for each in headings] or [b""] * len(texts)
        sections = list(chain.from_iterable(zip(*columns, texts, _encoded(names), outlines, strict=True)))

        tokens = Tokens(array("I"), array("I"), array("I"))
        self._writer.restart()
        if self._analyzer.tokenizer:
            self._write_custom(self._analyzer.tokenizer, sections, tokens)
        else:
            self._cutter.restart()
            for piece, is_last in _joined(sections):
                self._cutter.feed(piece, is_last, False)
                self._writer.take_cuts(self._cutter)
                self._writer.write(*tokens)
        if len(tokens.ends) != len(texts) or not self._writer.is_between_documents():
            raise CorruptStoreError("a document's text is not UTF-8")
        return tokens

    def _write_custom(self, function: TokenizerFunction, sections: list[bytes], tokens: Tokens) -> None:
        for section in sections:
            items = (item.decode(errors="replace") for item in section.split(GAP_BYTE))
            self._writer.take_section([[span[0] for span in custom_spans(function, item)] for item in items])
            self._writer.write(*tokens)


def _encoded(texts: Sequence[str | None]) -> list[bytes]:
    if not any(texts):
        return [b""] * len(texts)
    return [text.encode("utf-8", "replace") if text else b"" for text in texts]


def field_text(metadata: dict[str, Any], key: str) -> bytes:
    """Return as text the string, number or list of them at a key. Other values hold no words."""
    [value] = value_at(metadata, key) or [None]
    items = value if isinstance(value, list) else [value]
    return GAP_BYTE.join(_encoded([str(item) for item in items if type(item) in (str, int, float)]))


def _joined(sections: list[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Yield the sections, each with its end, in slices, and whether a slice is complete in itself."""
    offsets = list(accumulate(map(len, sections), initial=0))
    start = 0
    while start < len(sections):
        stop = bisect_right(offsets, offsets[start] + SLICE_BYTES) - 1
        if stop > start:
            yield SECTION_END_BYTE.join([*sections[start:stop], b""]), True
        else:
            yield from ((piece, False) for piece in slices(sections[start]))
            yield SECTION_END_BYTE, True
        start = max(stop, start + 1)
