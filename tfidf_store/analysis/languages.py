"""What a language brings: a Snowball stemmer and, for some, a list of function words."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from tfidf_store.errors import InvalidInputError

_FUNCTION_WORDS = Path(__file__).with_name("function_words")


def known_language(name: object) -> str:
    """Return the language's name as Snowball spells it."""
    import Stemmer

    known: list[str] = Stemmer.algorithms()
    if not isinstance(name, str) or name.lower() not in known:
        raise InvalidInputError(f"unknown language {name!r}; choose one of {', '.join(known)}")
    return name.lower()


@cache
def stemmer(language: str) -> Callable[[list[str]], list[str]]:
    """Return a function from words to their stems."""
    import Stemmer

    # Without its cache a stemmer keeps no state between calls, so threads can share it.
    stem_words = Stemmer.Stemmer(language, 0).stemWords
    return lambda words: [stem or word for word, stem in zip(words, stem_words(words), strict=True)]


def function_words(language: str) -> str:
    """Return the language's function words as one text, which is empty if we have no list."""
    path = _FUNCTION_WORDS / f"{language}.txt"
    return path.read_text(encoding="utf-8") if path.exists() else ""
