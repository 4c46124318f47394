"""Search by brute force, straight from the formulas. It shares no code with the package."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

import Stemmer

from tfidf_store import BM25, TfIdf

RANKINGS = {
    "pivoted": TfIdf("log", "smooth", 0.25),
    "tfidf": TfIdf("log", "smooth"),
    "classic": TfIdf("relative", "plain"),
    "sklearn": TfIdf("count", "smooth"),
    "bm25": BM25(1.2, 0.75),
}
FUNCTION_WORDS = {"the", "it", "how", "each", "us"}
"""Those that the tests use."""

stem = cache(Stemmer.Stemmer("english").stemWord)


@dataclass
class Entry:
    text: str
    title: str = ""
    metadata: dict = field(default_factory=dict)
    heading: str = ""

    def __post_init__(self):
        self.counts = Counter(f"{self.title} {self.text}".split())
        self.length = sum(self.counts.values())

    def has_phrase(self, words):
        return any(f" {' '.join(words)} " in f" {part} " for part in (self.title, self.text))

    def count(self, word):
        if word.endswith("*"):
            return max((n for held, n in self.counts.items() if held.startswith(word[:-1])), default=0)
        return self.counts[word]


@dataclass
class Ask:
    """A query in parts, so that the oracle needs no parser."""

    loose: list
    required: list = field(default_factory=list)
    excluded: list = field(default_factory=list)

    def __str__(self):
        def spelt(words):
            return words[0] if len(words) == 1 else f'"{" ".join(words)}"'

        signed = [f"+{spelt(words)}" for words in self.required] + [f"-{spelt(w)}" for w in self.excluded]
        return " ".join(self.loose + signed)


class Oracle:
    """Documents by id, oldest first. Their words are lower case and separated by single spaces."""

    def __init__(self, entries=()):
        self.entries = dict(entries)

    def add(self, id, entry):
        self.entries.pop(id, None)
        self.entries[id] = entry

    def dfs(self):
        return Counter(word for entry in self.entries.values() for word in entry.counts)

    def idf(self, df, ranking):
        n = len(self.entries)
        if isinstance(ranking, BM25):
            return math.log(1 + (n - df + 0.5) / (df + 0.5))
        if ranking.idf == "none":
            return 1
        return math.log(n / df) if ranking.idf == "plain" else math.log((1 + n) / (1 + df)) + 1

    def vectors(self, ranking):
        idfs = {word: self.idf(df, ranking) for word, df in self.dfs().items()}
        return {
            id: {word: tf(count, entry.length, ranking) * idfs[word] for word, count in entry.counts.items()}
            for id, entry in self.entries.items()
        }

    def search(self, ask, ranking="tfidf", passes=lambda metadata: True, match="any"):
        """Return every match as (id, score), best first and oldest first among equals."""
        if ranking == "relevance":
            scored = self._relevance(ask, match)
            return in_order(pair for pair in scored if passes(self.entries[pair[0]].metadata))
        ranking = RANKINGS.get(ranking, ranking)
        typed = Counter(ask.loose + [word for words in ask.required for word in words])
        dfs = {word: sum(entry.count(word) > 0 for entry in self.entries.values()) for word in typed}
        idfs = {word: self.idf(df, ranking) for word, df in dfs.items() if df}
        required = ask.required + [[word] for word in ask.loose if match == "all"]

        def holds(entry, words):
            return entry.count(words[0]) > 0 if len(words) == 1 else entry.has_phrase(words)

        matches = {
            id: entry
            for id, entry in self.entries.items()
            if any(entry.count(word) for word in idfs)
            and all(holds(entry, words) for words in required)
            and not any(holds(entry, words) for words in ask.excluded)
            and passes(entry.metadata)
        }
        scorer = self._bm25 if isinstance(ranking, BM25) else self._cosine
        return in_order(scorer(typed, idfs, matches, ranking)) if matches else []

    def _bm25(self, typed, idfs, matches, ranking):
        mean = sum(entry.length for entry in self.entries.values()) / len(self.entries)
        for id, entry in matches.items():
            damping = ranking.k1 * (1 - ranking.b + ranking.b * entry.length / mean)
            counts = {word: entry.count(word) for word in idfs}
            yield id, sum(typed[word] * idfs[word] * c / (c + damping) for word, c in counts.items() if c)

    def _cosine(self, typed, idfs, matches, ranking):
        query = {word: tf(typed[word], typed.total(), ranking) * idf for word, idf in idfs.items()}
        live = self.dfs()
        covered = {word: {held for held in live if Entry(held).count(word)} for word in query}
        query_norm = math.sqrt(
            sum(query[a] * query[b] for a in query for b in query if covered[a] & covered[b])
        )
        vectors = self.vectors(ranking)
        mean = sum(entry.length for entry in self.entries.values()) / len(self.entries)
        for id, entry in matches.items():
            dot = sum(query[w] * tf(entry.count(w), entry.length, ranking) * idfs[w] for w in query)
            pivoted = (entry.length / mean) ** ranking.pivot
            yield id, dot / (query_norm * norm(vectors[id])) * pivoted if dot else 0.0

    def _relevance(self, ask, match):
        """A word may be in capitals, and one that is required or excluded may be in quotes."""
        ranking, entries, live = RANKINGS["pivoted"], self.entries, self.dfs()
        signed = [word for words in ask.required for word in words]
        kept = [word for word in ask.loose if word not in FUNCTION_WORDS or word.upper() in ask.loose]
        loose = [word.lower() for word in (kept if kept or signed else ask.loose)]
        typed = Counter(loose + [word.strip('"') for word in signed])

        def quoted(clauses):
            return {word.strip('"') for words in clauses for word in words if words[1:] or '"' in word}

        @cache
        def forms(word, is_excluded=False):
            """Return sets of tokens. Counts add up within a set, and the highest sum is the word's count."""
            bare = word.rstrip("*")
            is_quoted = bare in quoted(ask.excluded if is_excluded else ask.required)
            same = {held for held in live if held == bare or (stem(held) == stem(bare) and not is_quoted)}
            return [same, *({held} for held in live if bare != word and held.startswith(bare))]

        def count(entry, sets):
            return max(sum(entry.counts[token] for token in tokens) for tokens in sets)

        def holds(entry, words, is_excluded=False):
            if len(words) > 1:
                return entry.has_phrase(words)
            return count(entry, forms(words[0].strip('"'), is_excluded))

        def idf(sets):
            df = sum(count(entry, sets) > 0 for entry in entries.values())
            return df and self.idf(df, ranking)

        tfs = {word: tf(n, 1, ranking) for word, n in typed.items() if idf(forms(word))}
        covered = {word: set().union(*forms(word)) for word in tfs}
        sizes = {word: (tfs[word] * idf(forms(word))) ** 2 for word in tfs}
        parts = []
        for word in tfs:
            exact = [{word.rstrip("*")}]
            for sets, share in [(exact, 0.25), (forms(word), 0.75)] if idf(exact) else [(forms(word), 1)]:
                parts.append((word, sets, share * tfs[word] * idf(sets), idf(sets)))
        query_norm = math.sqrt(
            sum(a[2] * b[2] for a in parts for b in parts if covered[a[0]] & covered[b[0]])
        )
        required = ask.required + [[word] for word in loose if match == "all"]
        vectors, total_length = self.vectors(ranking), sum(entry.length for entry in entries.values())
        for id, entry in entries.items():
            dot = sum(weight * tf(count(entry, sets), 1, ranking) * idf for _, sets, weight, idf in parts)
            is_excluded = any(holds(entry, words, True) for words in ask.excluded)
            if dot and not is_excluded and all(holds(entry, words) for words in required):
                bonus = sum(
                    amount * size / sum(sizes.values())
                    for text, amount in ((entry.title, 0.05), (entry.heading, 0.1))
                    for word, size in sizes.items()
                    if covered[word].intersection(text.split())
                )
                pivoted = (entry.length * len(entries) / total_length) ** ranking.pivot
                yield id, dot / (query_norm * norm(vectors[id])) * pivoted + bonus


def tf(count, length, ranking):
    if not count:
        return 0
    return {"log": 1 + math.log(count), "relative": count / length, "count": count, "binary": 1}[ranking.tf]


def norm(vector):
    return math.sqrt(math.fsum(weight * weight for weight in vector.values()))


def cosine(a, b):
    dot = math.fsum(weight * b.get(word, 0) for word, weight in a.items())
    return dot / (norm(a) * norm(b)) if dot else 0.0


def in_order(scored):
    """Sort by score. Scores that differ by rounding alone keep their order of age."""
    ranked = sorted(enumerate(scored), key=lambda item: -item[1][1])
    groups = []
    for item in ranked:
        if groups and math.isclose(groups[-1][-1][1][1], item[1][1], rel_tol=1e-12):
            groups[-1].append(item)
        else:
            groups.append([item])
    return [pair for group in groups for _, pair in sorted(group)]


def assert_same(hits, expected, note=""):
    assert [hit.id for hit in hits] == [id for id, _ in expected], note
    assert all(abs(hit.score - score) < 1e-9 for hit, (_, score) in zip(hits, expected, strict=True)), note
