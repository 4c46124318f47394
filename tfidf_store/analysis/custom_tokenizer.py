"""A tokenizer of the user's own: its name, and what we take from it."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from operator import index

from tfidf_store.analysis.characters import fold_character, is_in_tokens
from tfidf_store.analysis.unscored_tokens import UNSCORED_MARK
from tfidf_store.analysis.word_boundaries import Span
from tfidf_store.errors import InvalidInputError

TokenizerFunction = Callable[[str], Iterable[tuple[str, int, int]]]

_LONGEST_WORD = 512


class MissingTokenizer:
    """Stands for the function that a store was made with, when it is opened without it."""

    def __init__(self, name: str, given: str | None) -> None:
        self.name = name
        self.given = given

    def __repr__(self) -> str:
        return self.name

    def __call__(self, text: str) -> Iterable[tuple[str, int, int]]:
        instead = f", not {self.given!r}" if self.given else ""
        raise InvalidInputError(
            f"this store's words come from the tokenizer {self.name!r}{instead}; open it from Python "
            "with that function as the analyzer's tokenizer, or reindex with another analyzer"
        )


def tokenizer_name(function: object) -> str:
    """Return the name to save. It leaves out the module, which differs when a script is imported."""
    if isinstance(function, MissingTokenizer):
        return function.name
    if not callable(function):
        raise InvalidInputError(f"tokenizer must be a function, not {type(function).__name__}")
    name: str = getattr(function, "__qualname__", type(function).__qualname__).rpartition("<locals>.")[2]
    if name.endswith("<lambda>") or isinstance(function, partial):
        raise InvalidInputError("the tokenizer needs a name for the store to know it by; define it with def")
    return name


def custom_spans(function: TokenizerFunction, text: str) -> list[Span]:
    """Return the function's words, folded, without those that are only spaces or punctuation."""
    if not text:
        return []
    try:
        found = list(function(text))
    except Exception as error:
        if isinstance(function, MissingTokenizer):
            raise
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InvalidInputError(f"the tokenizer {tokenizer_name(function)!r} raised {cause}") from error
    spans = []
    for item in found:
        try:
            word, start, end = item
            is_possible = isinstance(word, str) and 0 <= index(start) < index(end) <= len(text)
        except (TypeError, ValueError):
            is_possible = False
        if not is_possible:
            raise InvalidInputError(
                f"the tokenizer {tokenizer_name(function)!r} gave {item!r:.80}; "
                f"it must give (word, start, end) with 0 <= start < end <= {len(text)}, the text's length"
            )
        if folded := _folded(word[:_LONGEST_WORD]):
            spans.append((folded, index(start), index(end), False, False))
    return spans


@lru_cache(maxsize=1 << 14)
def _folded(word: str) -> str:
    """A space would make the word an n-gram, and the mark an unscored token."""
    folded = "".join(each if each.isprintable() else " " for each in "".join(map(fold_character, word)))
    return "_".join(folded.split()).lstrip(UNSCORED_MARK) if any(map(is_in_tokens, folded)) else ""
