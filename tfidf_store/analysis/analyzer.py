"""The settings that turn text into tokens, and the rules that follow from them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from operator import and_, gt, not_
from typing import NamedTuple

from tfidf_store.analysis import languages
from tfidf_store.analysis.words import Span, piece_words, split_words, word_spans
from tfidf_store.errors import InvalidInputError
from tfidf_store.models import whole_number

SPELLING_MARK = "~"
"""Begins the unscored tokens by which a stemming store knows its real words. No word holds it."""

MAX_NGRAMS = 5
MAX_TITLE_WEIGHT = 100


class Analysis(NamedTuple):
    """What the index holds of one document."""

    tokens: list[str]
    """One for each occurrence."""
    positions: list[range]
    """The occurrences' positions, in stretches."""
    length: int


@dataclass(frozen=True)
class Analyzer:
    """How a store turns text into tokens. It is plain data, saved in the store."""

    language: str | None = None
    stop_words: Collection[str] | None = None
    ngrams: int = 1
    vocabulary: Collection[str] | None = None
    fold_accents: bool = True
    title_weight: int = 1

    def __post_init__(self) -> None:
        settled = {
            "language": None if self.language is None else languages.known_language(self.language),
            "stop_words": _sorted_words("stop_words", self.stop_words) or None,
            "ngrams": whole_number("ngrams", self.ngrams, 1, MAX_NGRAMS),
            "vocabulary": _sorted_words("vocabulary", self.vocabulary),
            "fold_accents": bool(self.fold_accents),
            "title_weight": whole_number("title_weight", self.title_weight, 1, MAX_TITLE_WEIGHT),
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)
        if self._allowed is not None and not self._allowed:
            raise InvalidInputError("the vocabulary holds no word; leave it out to index every word")
        for token in self._allowed or ():
            if token.count(" ") >= self.ngrams:
                size = token.count(" ") + 1
                raise InvalidInputError(f"the vocabulary's {token!r} is {size} words; pass ngrams={size}")

    def tokens(self, text: str) -> list[str]:
        """Return the text's tokens: its words in order, then its n-grams."""
        if not isinstance(text, str):
            raise InvalidInputError(f"text must be a string, not {type(text).__name__}")
        stems = self.stems(self.words(text))
        return self.allowed(stems + self.ngrams_of(stems))

    def words(self, text: str) -> list[str]:
        """Return the text's folded words, without `stop_words`."""
        words = split_words(text, self.fold_accents)
        return self._unstopped(words) if self.stop_words else words

    def words_of_pieces(self, pieces: list[str]) -> tuple[list[str], list[int]]:
        """Return the words of many pieces in lower case, and how many come from each."""
        is_own_word = map(and_, map(str.isascii, pieces), map(str.isalnum, pieces))
        if self.stop_words:
            is_own_word = map(gt, is_own_word, map(self._stopped.__contains__, pieces))
        words: list[str] = []
        counts, done = [1] * len(pieces), 0
        for place in compress(count(), map(not_, is_own_word)):
            found = piece_words(pieces[place], self.fold_accents)
            found = self._unstopped(found) if self.stop_words else found
            words += pieces[done:place]
            words += found
            counts[place], done = len(found), place + 1
        return words + pieces[done:], counts

    def last_word(self, text: str) -> Span | None:
        """Return the longest word that ends the text, even a stop word: it may be the start of another."""
        spans = word_spans(text, self.fold_accents)[-2:]
        return next((span for span in spans if span.end == spans[-1].end), None)

    def spans(self, text: str) -> list[Span]:
        """Return `words`, each with its place in the text."""
        return [span for span in word_spans(text, self.fold_accents) if span.word not in self._stopped]

    def stems(self, words: list[str]) -> list[str]:
        """Return the token for each word."""
        return languages.stemmer(self.language)(words) if self.language else words

    def ngrams_of(self, stems: list[str]) -> list[str]:
        """Return the tokens made of neighbouring words."""
        return [ngram for size in range(2, self.ngrams + 1) for ngram in _joined(stems, size)]

    def allowed(self, tokens: list[str]) -> list[str]:
        """Return those of the tokens that the fixed vocabulary, if any, lets in."""
        return tokens if self._allowed is None else [token for token in tokens if token in self._allowed]

    def fields(self, title: str | None, text: str) -> list[str]:
        """Return the texts that make up a document. No phrase or n-gram spans two of them."""
        return [title] * self.title_weight + [text] if title else [text]

    def index_words(self, words: list[str]) -> tuple[list[str], Sequence[int]]:
        """Return the tokens that the index holds for these words, and the places of the words that have any.

        If the store stems, the stems come first and then as many spellings.
        """
        stems = self.stems(words)
        kept = self._allowed_places(stems)
        if len(kept) < len(words):
            words, stems = [words[place] for place in kept], [stems[place] for place in kept]
        if self.language:
            return stems + [SPELLING_MARK + word for word in words], kept
        return stems, kept

    def analyze(self, title: str | None, text: str) -> Analysis:
        """Return what the index holds of a document."""
        tokens: list[str] = []
        positions: list[range] = []
        start = length = 0
        for field in self.fields(title, text):
            words = self.words(field)
            word_tokens, places = self.index_words(words)
            tokens += word_tokens
            positions += _stretches(places, start) * (2 if self.language else 1)
            length += len(words)
            for size in range(2, self.ngrams + 1):
                ngrams = _joined(self.stems(words), size)
                tokens += self.allowed(ngrams)
                positions += _stretches(self._allowed_places(ngrams), start)
                length += len(ngrams)
            start += len(words) + 1
        return Analysis(tokens, positions, length)

    @property
    def word_mark(self) -> str:
        """What stands before a real word in the index."""
        return SPELLING_MARK if self.language else ""

    @cached_property
    def function_words(self) -> frozenset[str]:
        """The words that a query can do without."""
        return frozenset(self.words(languages.function_words(self.language)) if self.language else ())

    @cached_property
    def _stopped(self) -> frozenset[str]:
        return frozenset(split_words(" ".join(self.stop_words or ()), self.fold_accents))

    @cached_property
    def _allowed(self) -> frozenset[str] | None:
        if self.vocabulary is None:
            return None
        return frozenset(token for entry in self.vocabulary for token in self._tokens_of_entry(entry))

    def _unstopped(self, words: list[str]) -> list[str]:
        return [word for word in words if word not in self._stopped]

    def _allowed_places(self, tokens: list[str]) -> Sequence[int]:
        if self._allowed is None:
            return range(len(tokens))
        return [place for place, token in enumerate(tokens) if token in self._allowed]

    def _tokens_of_entry(self, entry: str) -> list[str]:
        """An entry typed with spaces is an n-gram. Any other lets in all that it is cut into."""
        stems = self.stems(self.words(entry))
        return [" ".join(stems)] if stems and len(entry.split()) > 1 else stems


def _stretches(places: Sequence[int], start: int) -> list[range]:
    if isinstance(places, range):
        return [range(start, start + len(places))]
    return [range(start + place, start + place + 1) for place in places]


def _joined(stems: list[str], size: int) -> list[str]:
    return [" ".join(stems[start : start + size]) for start in range(len(stems) - size + 1)]


def _sorted_words(name: str, words: Iterable[str] | None) -> tuple[str, ...] | None:
    if words is None:
        return None
    listed = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else None
    if listed is None or not all(isinstance(word, str) for word in listed):
        raise InvalidInputError(f"{name} must be a list of strings, such as ['the', 'of']")
    return tuple(sorted(set(listed)))
