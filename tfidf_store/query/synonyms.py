"""Which of a query's words have synonyms."""

from collections.abc import Collection, Mapping

from tfidf_store.analysis.analyzer import Analyzer, Word
from tfidf_store.errors import InvalidInputError


class Synonyms:
    """A key is one word or several, and is compared with the query by its stems."""

    def __init__(self, given: object, analyzer: Analyzer) -> None:
        if not isinstance(given, Mapping):
            raise InvalidInputError(f"synonyms must map words to lists of words, not {given!r:.80}")
        self._analyzer = analyzer
        self._table: dict[tuple[str, ...], list[str]] = {}
        for key, others in given.items():
            is_list = isinstance(others, Collection) and not isinstance(others, str)
            if not (isinstance(key, str) and is_list and all(isinstance(other, str) for other in others)):
                raise InvalidInputError(
                    f"synonyms must map words to lists of words, not {key!r:.80} to {others!r:.80}"
                )
            self._table.setdefault(tuple(analyzer.stems(analyzer.spellings(key))), []).extend(others)
        self._sizes = sorted({len(key) for key in self._table if key})

    def of(self, words: list[Word]) -> dict[int, list[str]]:
        """Return the synonyms for each place. Those of several words stand for every one of them."""
        stems = self._analyzer.stems([word.spelling for word in words])
        found: dict[int, list[str]] = {}
        for size in self._sizes:
            for start in range(len(stems) - size + 1):
                if others := self._table.get(tuple(stems[start : start + size])):
                    for place in range(start, start + size):
                        found.setdefault(place, []).extend(others)
        return found
