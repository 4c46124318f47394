"""What a language brings: a Snowball stemmer and, for some, lists of function words and accented endings."""

import os
import threading
from functools import cache

from tfidf_store.analysis.accents import strip_accents
from tfidf_store.errors import InvalidInputError

_stemmers = threading.local()  # PyStemmer lets only one thread use a stemmer.


def known_language(name: object) -> str:
    """Return the language's name as Snowball spells it."""
    import Stemmer

    known: list[str] = Stemmer.algorithms()
    if not isinstance(name, str) or name.lower() not in known:
        raise InvalidInputError(f"unknown language {name!r}; choose one of {', '.join(known)}")
    return name.lower()


def stemmer_version() -> str:
    import Stemmer

    return str(Stemmer.version())


def stems(language: str, words: list[str]) -> list[str]:
    stemmer = getattr(_stemmers, language, None)
    if stemmer is None:
        import Stemmer

        stemmer = Stemmer.Stemmer(language, 0)
        setattr(_stemmers, language, stemmer)
    found: list[str] = stemmer.stemWords(words)
    return found if all(found) else [stem or word for word, stem in zip(words, found, strict=True)]


def unaccented_stems(language: str, words: list[str]) -> list[str]:
    """Stem words that have lost their accents.

    Snowball knows an ending only with its accents, so they are put back first. As that goes by the bare
    letters alone, a word has one stem however it was typed.
    """
    endings, longest = _accented_endings(language)
    if not endings:
        return stems(language, words)
    found = stems(language, [_with_accents(word, endings, longest) for word in words])
    return [stem if stem.isascii() else strip_accents(stem) or stem for stem in found]


def function_words(language: str) -> list[str]:
    """Return the language's function words, or none if we have no list."""
    return _word_list("function_words", language)


def stop_words(language: str) -> list[str]:
    known = _listed_languages("function_words")
    if language.lower() not in known:
        raise InvalidInputError(
            f"stop_words must be a list of strings or one of {', '.join(known)}; not {language!r}"
        )
    return function_words(language.lower())


def _with_accents(word: str, endings: dict[str, str], longest: int) -> str:
    for start in range(max(len(word) - longest, 1), len(word)):
        if ending := endings.get(word[start:]):
            return word[:start] + ending
    return word


@cache
def _accented_endings(language: str) -> tuple[dict[str, str], int]:
    endings = {strip_accents(ending): ending for ending in _word_list("endings", language)}
    return endings, max(map(len, endings), default=0)


def _listed_languages(folder: str) -> list[str]:
    return sorted(name.removesuffix(".txt") for name in os.listdir(_path(folder)))


def _word_list(folder: str, language: str) -> list[str]:
    if language not in _listed_languages(folder):
        return []
    with open(_path(folder, f"{language}.txt"), encoding="utf-8") as file:
        return file.read().split()


def _path(*names: str) -> str:
    return os.path.join(os.path.dirname(__file__), *names)
