"""The settings that turn text into tokens, and the rules that follow from them."""

import json
import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple

from tfidf_store.analysis import languages, option_checks, word_boundaries
from tfidf_store.analysis.accents import compose, strip_accents
from tfidf_store.analysis.characters import JOINERS
from tfidf_store.analysis.custom_tokenizer import (
    MissingTokenizer,
    TokenizerFunction,
    custom_spans,
    tokenizer_name,
)
from tfidf_store.analysis.unscored_tokens import UNSCORED_MARK
from tfidf_store.errors import InvalidInputError
from tfidf_store.models import whole_number

RULES_VERSION = 2
"""Goes up whenever some text gets other tokens, so that stores know to rebuild their index."""

_WORD_EDGE = "_"
_LONGEST_PLAIN_TEXT = 250  # No word in it is so long that it is cut.
_SAVED = ("language", "stop_words", "ngrams", "vocabulary", "fold_accents", "title_weight", "fields", "chars")


Place = tuple[str, int, int, bool]
"""A word's spelling, its start and end in the text, and whether it is joined to the word before."""
Places = tuple[list[Place], list[Place]]
"""Those of a text's words, and those of their parts."""


class Word(NamedTuple):
    """What stands at one position of a text."""

    spelling: str
    tokens: tuple[str, ...]
    """Its stem, or under `chars` its character n-grams, whether or not a fixed vocabulary has them."""
    start: int
    end: int
    is_joined: bool
    """Whether it is in one compound with the word before."""
    extras: tuple[str, ...]
    """The tokens of its parts, if it is in camel case."""


@dataclass(frozen=True, eq=False)
class Analyzer:
    """How a store turns text into tokens. It is saved in the store; of a tokenizer, only the name is."""

    language: str | None = None
    stop_words: Collection[str] | None = None
    ngrams: int = 1
    vocabulary: Collection[str] | None = None
    fold_accents: bool = True
    title_weight: int = 1
    fields: Mapping[str, int] | None = None
    chars: int | None = None
    tokenizer: TokenizerFunction | None = None

    def __post_init__(self) -> None:
        settled = {
            "language": None if self.language is None else languages.known_language(self.language),
            "stop_words": option_checks.sorted_stop_words(self.stop_words),
            "ngrams": whole_number("ngrams", self.ngrams, 1, option_checks.MAX_NGRAMS),
            "vocabulary": option_checks.sorted_words("vocabulary", self.vocabulary),
            "fold_accents": bool(self.fold_accents),
            "title_weight": whole_number("title_weight", self.title_weight, 1, option_checks.MAX_WEIGHT),
            "fields": option_checks.sorted_fields(self.fields),
            "chars": None
            if self.chars is None
            else whole_number("chars", self.chars, 2, option_checks.MAX_CHARS),
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)
        if self.tokenizer is not None:
            tokenizer_name(self.tokenizer)
        if self.chars and self.ngrams > 1:
            raise InvalidInputError("chars and ngrams cannot be combined; leave one out")
        if self.vocabulary is not None and not isinstance(self.tokenizer, MissingTokenizer):
            self._check_vocabulary()

    def __eq__(self, other: object) -> bool:
        return self._saved == other._saved if isinstance(other, Analyzer) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._saved)

    @property
    def tokenizer_name(self) -> str | None:
        return None if self.tokenizer is None else tokenizer_name(self.tokenizer)

    def to_json(self) -> str:
        return self._saved

    @classmethod
    def from_json(cls, saved: str, tokenizer: TokenizerFunction | None = None) -> "Analyzer":
        """Load saved settings. Without the tokenizer that they name, the analyzer raises when it is used."""
        options = json.loads(saved)
        if not isinstance(options, dict):
            raise InvalidInputError("the analyzer's settings are not a JSON object")
        name, given = options.pop("tokenizer", None), None if tokenizer is None else tokenizer_name(tokenizer)
        if unknown := options.keys() - _SAVED:
            raise InvalidInputError(f"unknown analyzer setting {min(unknown)!r}")
        if given and not name:
            raise InvalidInputError(f"this store was made without the tokenizer {given!r}; reindex to use it")
        return cls(**options, tokenizer=tokenizer if name == given else MissingTokenizer(name, given))

    def dependencies(self) -> dict[str, str]:
        """Return the versions of all that the tokens depend on."""
        versions = {"rules": str(RULES_VERSION), "unicode": unicodedata.unidata_version}
        return {**versions, "pystemmer": languages.stemmer_version()} if self.language else versions

    def tokens(self, text: str) -> list[str]:
        """Return the text's tokens: its words in order, then its n-grams, then its words' parts."""
        if not isinstance(text, str):
            raise InvalidInputError(f"text must be a string, not {type(text).__name__}")
        if self._keeps_ascii and text.isascii():
            words, pairs = word_boundaries.cut(text)
            return words + [part for _, part in pairs] if pairs else words
        words, parts = self.spellings_and_parts(text)
        stems = self.stems(words)
        tokens = stems + self.ngrams_of(stems) + self.stems(parts) if parts or self.ngrams > 1 else stems
        if self.chars:
            tokens = [token for stem in tokens for token in _character_ngrams(stem, self.chars)]
        return self.allowed(tokens)

    def spellings(self, text: str) -> list[str]:
        """Return the text's folded words, without `stop_words`."""
        return self.spellings_and_parts(text)[0]

    def spellings_and_parts(self, text: str) -> tuple[list[str], list[str]]:
        """Return `spellings`, and those of the words' parts."""
        words, pairs = self._cut(text)
        if text.isascii() and not (self.stop_words or self.tokenizer):
            return words, [part for _, part in pairs]
        parts = [part for word, part in pairs if self._normal(word) not in self._dropped]
        return self._kept(words), self._kept(parts)

    def places(self, text: str) -> Places:
        """Return where `spellings_and_parts` stand. The parts of one word are joined to each other."""
        words: list[Place] = []
        parts: list[Place] = []
        dropped = self._dropped
        may_join = was_kept = has_part = False
        for word, start, end, is_joined, is_part in self._spans(text):
            spelling = word if word.isascii() else self._normal(word)
            if not is_part:
                is_joined, was_kept, has_part = may_join and is_joined, spelling not in dropped, False
                if was_kept:
                    words.append((spelling, start, end, is_joined))
                may_join = was_kept or is_joined
            elif was_kept and spelling not in dropped:
                parts.append((spelling, start, end, has_part))
                has_part = True
        return words, parts

    def words(self, text: str) -> list[Word]:
        """Return what stands at each position of the text."""
        places, parts = self.places(text)
        tokens = self.tokens_of([place[0] for place in places + parts])
        starts = [place[1] for place in places]
        extras: list[tuple[str, ...]] = [()] * len(places)
        for part, part_tokens in zip(parts, tokens[len(places) :], strict=True):
            extras[bisect_right(starts, part[1]) - 1] += part_tokens
        return [
            Word(spelling, tokens[at], start, end, is_joined, extras[at])
            for at, (spelling, start, end, is_joined) in enumerate(places)
        ]

    def last_word(self, text: str) -> Word | None:
        """Return the longest word that ends the text, even a stop word: it may be the start of another."""
        spans = [span for span in self._spans(text) if not span[4] and self._normal(span[0])][-2:]
        for word, start, end, is_joined, _ in spans:
            if end == spans[-1][2]:
                [(_, tokens)] = self.meanings([word])
                return Word(self._normal(word), tokens, start, end, is_joined, ())
        return None

    def is_plain(self, text: str) -> bool:
        """Tell cheaply that the text holds no compound and no word with parts. False means that it may."""
        rest = text[1:]
        if len(text) > _LONGEST_PLAIN_TEXT or rest != rest.lower():
            return False
        return JOINERS.isdisjoint(text) and (text.isascii() or unicodedata.is_normalized("NFKC", text))

    def meanings(self, words: list[str]) -> list[tuple[str, tuple[str, ...]]]:
        """Return the spelling and the tokens of each word as it was cut. A stop word has no tokens."""
        spellings, dropped = self._all_normal(words), self._dropped
        return [
            (spelling, () if spelling in dropped else tokens)
            for spelling, tokens in zip(spellings, self.tokens_of(spellings), strict=True)
        ]

    def tokens_of(self, spellings: list[str]) -> list[tuple[str, ...]]:
        """Return each word's tokens."""
        stems = self.stems(spellings)
        return [_character_ngrams(stem, self.chars) for stem in stems] if self.chars else list(zip(stems))

    def stems(self, spellings: list[str]) -> list[str]:
        """Return each word's stem. That is its token, unless `chars` cuts it further."""
        if not self.language:
            return spellings
        return (languages.unaccented_stems if self.fold_accents else languages.stems)(
            self.language, spellings
        )

    def ngrams_of(self, stems: list[str]) -> list[str]:
        """Return the tokens made of neighbouring words."""
        sizes = range(2, self.ngrams + 1)
        return [" ".join(stems[at : at + size]) for size in sizes for at in range(len(stems) - size + 1)]

    def allowed(self, tokens: list[str]) -> list[str]:
        """Return those of the tokens that the fixed vocabulary, if any, lets in."""
        return tokens if self.vocabulary is None else [each for each in tokens if each in self.fixed_tokens]

    @property
    def word_mark(self) -> str:
        """What stands before a real word in the index."""
        return UNSCORED_MARK if self.language or self.chars else ""

    @cached_property
    def has_one_token_per_word(self) -> bool:
        """Whether `tokens` gives just each word's stem, for ASCII words that have no parts."""
        return not (self.chars or self.vocabulary or self.tokenizer or self.ngrams > 1)

    @cached_property
    def function_words(self) -> frozenset[str]:
        """The words that a query can do without."""
        return frozenset(
            self.spellings(" ".join(languages.function_words(self.language))) if self.language else ()
        )

    @cached_property
    def usual_function_words(self) -> frozenset[str]:
        """Without a language, English ones stand in, except where words are cut into characters."""
        return (
            self.function_words
            if self.language or self.chars
            else frozenset(languages.function_words("english"))
        )

    @cached_property
    def fixed_tokens(self) -> frozenset[str]:
        """The tokens of the fixed vocabulary, or none."""
        return frozenset(token for entry in self.vocabulary or () for token in self._tokens_of_entry(entry))

    @cached_property
    def _saved(self) -> str:
        options = {name: getattr(self, name) for name in _SAVED}
        return json.dumps({**options, "tokenizer": self.tokenizer_name})

    @cached_property
    def _keeps_ascii(self) -> bool:
        return not (self.word_mark or self.stop_words or self.vocabulary or self.tokenizer or self.ngrams > 1)

    @cached_property
    def _dropped(self) -> frozenset[str]:
        """The stop words, and what is left of a word that was only accents."""
        return frozenset(["", *map(self._normal, self._cut(" ".join(self.stop_words or ()))[0])])

    def _cut(self, text: str) -> tuple[list[str], list[tuple[str, str]]]:
        return ([span[0] for span in self._spans(text)], []) if self.tokenizer else word_boundaries.cut(text)

    def _spans(self, text: str) -> list[word_boundaries.Span]:
        return custom_spans(self.tokenizer, text) if self.tokenizer else word_boundaries.spans(text)

    def _kept(self, words: list[str]) -> list[str]:
        return list(filterfalse(self._dropped.__contains__, self._all_normal(words)))

    def _all_normal(self, words: list[str]) -> list[str]:
        """Most words are normal as they come, and one look at all of them tells."""
        joined = " ".join(words)
        is_normal = UNSCORED_MARK not in joined and self._normal(joined) == joined
        return words if is_normal else [word if word.isascii() else self._normal(word) for word in words]

    def _normal(self, word: str) -> str:
        if word.isascii():
            return word
        return (strip_accents(word) if self.fold_accents else compose(word)).lstrip(UNSCORED_MARK)

    def _tokens_of_entry(self, entry: str) -> list[str]:
        """An entry typed with spaces is an n-gram. Any other lets in all that it is cut into."""
        tokens = [token for _, each in self.meanings(self._cut(entry)[0]) for token in each]
        return [" ".join(tokens)] if tokens and len(entry.split()) > 1 and not self.chars else tokens

    def _check_vocabulary(self) -> None:
        if not self.fixed_tokens:
            raise InvalidInputError("the vocabulary holds no word; leave it out to index every word")
        for token in self.fixed_tokens:
            if (size := token.count(" ") + 1) > self.ngrams:
                raise InvalidInputError(f"the vocabulary's {token!r} is {size} words; pass ngrams={size}")


def _character_ngrams(word: str, size: int) -> tuple[str, ...]:
    """Return each distinct run of so many characters, the word's two edges counting as characters."""
    edged = _WORD_EDGE + word + _WORD_EDGE
    return tuple(dict.fromkeys(edged[at : at + size] for at in range(max(len(edged) - size, 0) + 1)))
