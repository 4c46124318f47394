"""What a query's words stand for, under one analyzer and one search's options."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from tfidf_store.analysis.analyzer import Analyzer, Word
from tfidf_store.errors import InvalidInputError
from tfidf_store.query.grammar import PREFIX_MARK, TYPO_MARK, Text
from tfidf_store.query.tree import Compound, Near, Node, Phrase, Prefix, grouped

MAX_EXPANSIONS = 1024
"""How many different prefixes, respelled words, synonyms and groups a query may hold in all."""

_SHORTEST_WITH_TILDE = 3
_SHORTEST_WITH_TYPOS = 4
_SHORTEST_FOR_TWO_EDITS = 8
_NAME_JOINERS = tuple("._@/:\\")
_NEGATED_VERB = r"(?<!\w)\w++(?<=[nN])['’][tT](?![\w*~])"


class QueryWord(NamedTuple):
    """One typed word, with the nodes that it stands for."""

    word: Word
    scored: list[Node]
    condition: Node
    """What a document must have, to count as holding the word."""
    is_prefix: bool = False


class Interpreter:
    """Turns one query's words into nodes."""

    def __init__(self, analyzer: Analyzer, typos: bool = False, synonyms: object = None) -> None:
        self.analyzer = analyzer
        self._typos = typos
        self._synonyms = None if synonyms is None else _Synonyms(synonyms, analyzer)
        self._expansions: set[Node] = set()

    def query_words(self, text: Text, is_strict: bool = False) -> list[QueryWord]:
        """If strict, no synonym or part stands in for a word, and only a tilde allows typos."""
        words = self.analyzer.words(text.text)
        last = self.analyzer.last_word(text.text) if text.mark else None
        if last and " " in text.text[last.end :]:  # The mark stands by itself, or after other signs.
            last = None
        if last:
            words = [word for word in words if word.start < last.start] + [
                next((word for word in words[-3:] if word[:4] == last[:4]), last)
            ]
        synonyms = self._synonyms.of(words) if self._synonyms and not is_strict else {}
        query_words = []
        for place, word in enumerate(words):
            mark = text.mark if last and place == len(words) - 1 else ""
            prefix = Prefix(start_of(word, text.text)) if mark == PREFIX_MARK else None
            if word.tokens or prefix:
                edits = _edits(word.spelling, mark == TYPO_MARK, self._typos and not is_strict)
                query_words.append(self._query_word(word, prefix, edits, synonyms.get(place, ()), is_strict))
        return query_words

    def in_a_row(self, words: list[Word], slop: int | None = None) -> Node | None:
        tokens = tuple(map(self._token, words))
        if len(tokens) < 2:
            return tokens[0] if tokens else None
        # A fixed vocabulary may hold a phrase as one token, and not its words.
        if self.analyzer.vocabulary and slop is None and self.analyzer.allowed([" ".join(tokens)]):
            return " ".join(tokens)
        return Phrase(tokens, slop)

    def compounds(self, text: str, query_words: list[QueryWord]) -> Iterator[Compound]:
        """Yield the runs of joined words, and the lone words in camel case."""
        start = 0
        for stop in range(1, len(query_words) + 1):
            if stop < len(query_words) and query_words[stop].word.is_joined and query_words[stop].word.tokens:
                continue
            run, start = query_words[start:stop], stop
            if len(run) > 1 or run[0].word.extras:
                tokens = tuple(self._token(each.word) for each in run)
                intact = Phrase(tokens, None, frozenset(range(1, len(run)))) if len(run) > 1 else tokens[0]
                scored = tuple(node for each in run for node in each.scored)
                yield Compound(intact, scored, text[run[0].word.start : run[-1].word.end])

    def counted(self, node: Node) -> Node:
        """Note a node whose postings must be worked out."""
        self._expansions.add(node)
        if len(self._expansions) > MAX_EXPANSIONS:
            raise InvalidInputError(
                f"the query has over {MAX_EXPANSIONS:,} prefixes, words with typos, synonyms and groups; "
                "shorten it"
            )
        return node

    def _token(self, word: Word) -> str:
        """Return the one token that says where a word stands."""
        return self.analyzer.word_mark + word.spelling if self.analyzer.chars else word.tokens[0]

    def _query_word(
        self, word: Word, prefix: Prefix | None, edits: int, synonyms: Sequence[str], is_strict: bool
    ) -> QueryWord:
        if not (prefix or edits or synonyms or word.extras):
            return QueryWord(word, [*word.tokens], self._token(word))
        analyzer = self.analyzer
        others = [analyzer.words(synonym) for synonym in synonyms]
        added = [self.counted(node) for node in (prefix, *map(self.in_a_row, others)) if node]
        # A star never loses a match: it adds to the word's own token, unless the prefix covers that.
        is_covered = prefix and prefix.start == word.spelling and not analyzer.word_mark
        node = grouped("or", [self._token(word) if word.tokens and not is_covered else None, *added])
        assert node is not None
        scored = [node]
        if analyzer.chars:
            scored = [*word.tokens, *(token for other in others for each in other for token in each.tokens)]
            scored += [prefix] if prefix else []
        if edits and word.tokens:
            scored.append(node := self.counted(Near(word.spelling, edits, node)))
        parts = grouped("and", word.extras) if len(word.extras) > 1 and not is_strict else None
        return QueryWord(word, [*scored, *word.extras], grouped("or", [node, parts]) or node, bool(prefix))


class _Synonyms:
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


def is_in_name(word: Word, text: str) -> bool:
    """Tell whether a word is part of a name such as `a.out`, or is one, such as `whereAs`."""
    follows_joiner = word.is_joined and text.startswith(_NAME_JOINERS, word.start - 1)
    begins_name = text.startswith(_NAME_JOINERS, word.end) and text[word.end + 1 : word.end + 2].isalnum()
    return bool(follows_joiner or begins_name or word.extras)


def without_negated_verbs(text: str, analyzer: Analyzer) -> str:
    """Where stop words leave nothing of "don't", they would leave "won" of "won't", which is another word."""
    stop_words = analyzer.stop_words
    if stop_words and ("'" in text or "’" in text) and "don" in stop_words and "t" in stop_words:
        return re.sub(_NEGATED_VERB, " ", text)
    return text


def start_of(word: Word, text: str) -> str:
    """Return the spelling of a word that may be unfinished. `g+` is no word, but it begins `g++`."""
    return word.spelling + ("+" if text.startswith("+", word.end) else "")


def _edits(spelling: str, has_tilde: bool, has_typos: bool) -> int:
    shortest = _SHORTEST_WITH_TILDE if has_tilde else _SHORTEST_WITH_TYPOS
    if not (has_tilde or has_typos) or len(spelling) < shortest or spelling.isdigit():
        return 0
    return 1 if len(spelling) < _SHORTEST_FOR_TWO_EDITS else 2
