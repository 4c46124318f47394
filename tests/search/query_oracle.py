"""The query language by brute force, as docs/search.md states it. It shares no code with the package."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache

from tests.oracle import RANKINGS, Entry, Oracle, in_order, norm, stem, tf
from tfidf_store import BM25

WEIGHTS = {"title": 2, "brand": 3, "text": 1}


@dataclass
class Record:
    """Each field is lower-case words, with a space between two or else a hyphen, which makes a compound."""

    fields: dict
    metadata: dict = field(default_factory=dict)

    def words(self, name):
        return re.findall("[a-z]+", self.fields.get(name, ""))

    def count(self, words, name, slop=None):
        """Return how often some words stand in a row, or how many of them begin a stretch with them all."""
        if name is None:
            return sum(weight * self.count(words, each, slop) for each, weight in WEIGHTS.items())
        held, size = self.words(name), len(words)
        if slop is None:
            return sum(tuple(held[at : at + size]) == words for at in range(len(held)))
        return sum(Counter(held[at : at + size + slop]) >= Counter(words) for at in range(len(held)))

    def has_intact(self, compound, name):
        texts = [self.fields.get(each, "") for each in ([name] if name else WEIGHTS)]
        return any(re.search(rf"\b{compound}\b", text) for text in texts)


@dataclass(frozen=True)
class Words:
    """One word with any star or tilde, or a compound, or a quoted phrase."""

    text: str
    field: str | None = None
    is_quoted: bool = False
    slop: int | None = None

    def __str__(self):
        body = (
            f'"{self.text}"' + ("" if self.slop is None else f"~{self.slop}") if self.is_quoted else self.text
        )
        return f"{self.field}:{body}" if self.field else body


@dataclass(frozen=True)
class Operation:
    operator: str
    operands: tuple

    def __str__(self):
        if self.operator == "NOT":
            return f"NOT {self.operands[0]}"
        return "(" + f" {self.operator} ".join(map(str, self.operands)) + ")"


@dataclass(frozen=True)
class Term:
    """What scores as one word."""

    word: str
    synonyms: tuple
    has_typos: bool
    field: str | None
    has_forms: bool = False


@cache
def edits(a, b):
    if not a or not b:
        return len(a + b)
    ways = [edits(a[1:], b) + 1, edits(a, b[1:]) + 1, edits(a[1:], b[1:]) + (a[0] != b[0])]
    return min(*ways, edits(a[2:], b[2:]) + 1 if len(a) > 1 and a[:2] == b[1::-1] else math.inf)


def quoted_words(item, is_negated):
    if isinstance(item, Words):
        return [(word, is_negated) for word in item.text.split() if item.is_quoted]
    is_negated ^= item.operator == "NOT"
    return [word for each in item.operands for word in quoted_words(each, is_negated)]


class QueryOracle:
    """One search of some records by id, oldest first."""

    def __init__(self, records, ranking, typos=False, synonyms=None):
        self.is_relevance = ranking == "relevance"
        ranking = RANKINGS["pivoted" if self.is_relevance else ranking]
        self.records, self.ranking, self.typos, self.synonyms = records, ranking, typos, synonyms or {}
        self.is_bm25 = isinstance(ranking, BM25)
        self.reads_names = self.is_bm25 or ranking.pivot > 0
        self.plain = Oracle(
            (id, Entry(" ".join(word for name, n in WEIGHTS.items() for word in record.words(name) * n)))
            for id, record in records.items()
        )
        self.dfs = self.plain.dfs()
        self.vocabulary = {*self.dfs, *(word for record in records.values() for word in record.words("name"))}
        self.counts = cache(self._counts)

    def search(self, items, match):
        """Items stand side by side, each as (sign, Words or Operation). Return (id, score), best first."""
        self.typed, self.compounds = Counter(), {}
        self.quoted = {each for sign, item in items for each in quoted_words(item, sign == "-")}
        required, optional, excluded = [], [], []
        for sign, item in items:
            is_negation = isinstance(item, Operation) and item.operator == "NOT"
            is_binding = item.is_quoted if isinstance(item, Words) else item.operator == "AND"
            if isinstance(item, Words) and not (sign or is_binding):
                self._gather(item)
                words = [self._holders(self._terms(item, word)[-1]) for word in item.text.split("-")]
                (required if match == "all" else optional).extend(words)
            elif sign == "-" or is_negation:
                excluded.append(self._docs(item.operands[0] if is_negation else item, True))
            else:
                (required if sign or is_binding or match == "all" else optional).append(
                    self._docs(item, False)
                )
        allowed = set.intersection(*required) if required else set().union(*optional or [self.records])
        scoring = set().union(*map(self._holders, self.typed))
        matches = [id for id in self.records if id in (allowed & scoring).difference(*excluded)]
        return list(self._scores(matches)) if matches else []

    def _terms(self, item, word, is_strict=False, is_negated=False):
        """Return a word's exact term, and then any that allows typos."""
        bare = word.rstrip("~")
        synonyms = () if is_strict else tuple(self.synonyms.get(bare.rstrip("*"), ()))
        has_typos = word.endswith("~") or (self.typos and not is_strict and len(bare.rstrip("*")) >= 4)
        has_forms = self.is_relevance and (bare.rstrip("*"), is_negated) not in self.quoted
        return [Term(bare, synonyms, each, item.field, has_forms) for each in {False: 0, has_typos: 0}]

    def _gather(self, item):
        terms = [self._terms(item, word, item.is_quoted) for word in re.split("[ -]", item.text)]
        self.typed.update(term for each in terms for term in each)
        if "-" in item.text:
            self.compounds[item.text, item.field] = {term for each in terms for term in each}

    def _docs(self, item, is_negated):
        if isinstance(item, Operation):
            if item.operator == "NOT":
                return set(self.records) - self._docs(item.operands[0], not is_negated)
            combine = set.intersection if item.operator == "AND" else set.union
            return combine(*(self._docs(each, is_negated) for each in item.operands))
        if not is_negated:
            self._gather(item)
        words = tuple(re.split("[ -]", item.text))
        if len(words) == 1:
            return self._holders(self._terms(item, words[0], is_negated or item.is_quoted, is_negated)[-1])
        names = [item.field, "name"] if self.reads_names and not item.field else [item.field]
        return {
            id for id, each in self.records.items() for name in names if each.count(words, name, item.slop)
        }

    def _forms(self, term):
        bare = term.word.rstrip("*")
        return {bare, *(word for word in self.vocabulary if term.has_forms and stem(word) == stem(bare))}

    def _choices(self, term):
        bare = term.word.rstrip("*")
        words = {word for word in self.vocabulary if word.startswith(bare)} if bare != term.word else {bare}
        if term.has_typos:
            words |= {word for word in self.vocabulary if edits(word, bare) <= (1 if len(bare) < 8 else 2)}
        return [*zip(words | self._forms(term)), *(tuple(synonym.split()) for synonym in term.synonyms)]

    def _counts(self, term, name):
        choices, forms = self._choices(term), self._forms(term)
        counts = {
            id: max(sum(each.count((form,), name) for form in forms), *(each.count(c, name) for c in choices))
            for id, each in self.records.items()
        }
        return +Counter(counts)

    def _in_names(self, term):
        return set(self.counts(term, "name")) if self.reads_names and not term.field else set()

    def _holders(self, term):
        return set(self.counts(term, term.field)) | self._in_names(term)

    def _df(self, term):
        if not self.counts(term, term.field):
            return 0
        return max(
            len(self.counts(term, None)), *(min(map(self.dfs.__getitem__, c)) for c in self._choices(term))
        )

    def _query_tf(self, term):
        count = self.typed[term]
        is_known = term.has_typos and self.counts(replace(term, has_typos=False, field=None), None)
        return (count if self.is_bm25 else tf(count, 1, self.ranking)) * (0.25 if is_known else 1)

    def _bonuses(self):
        """Yield the documents that earn each bonus, and its amount."""
        dfs = {term: max(self._df(term), len(self._in_names(term))) for term in self.typed}
        weights = {
            term: self._query_tf(term) * self.plain.idf(df, self.ranking) for term, df in dfs.items() if df
        }
        sizes = {term: weight ** (1 if self.is_bm25 else 2) or 1e-200 for term, weight in weights.items()}
        total = sum(sizes.values())
        most = total if self.is_bm25 else 1
        for (compound, name), terms in self.compounds.items():
            if docs := {id for id, record in self.records.items() if record.has_intact(compound, name)}:
                yield docs, most * (sum(sizes.get(term, 0) for term in terms) / total) ** 3
        for term, size in sizes.items():
            if self.is_relevance and not term.field:
                yield set(self.counts(term, "title")), 0.05 * size / total
        in_names = [(self._in_names(term), 0.25 * size / total) for term, size in sizes.items()]
        for docs, share in [*in_names, (set.intersection(*(docs for docs, _ in in_names)), 0.75)]:
            if docs:
                yield docs, most * share * (1 - (len(docs) - 1) / len(self.records))

    def _parts(self, term):
        """Return a term's shares: under "relevance", the word as typed has its own."""
        typed = replace(term, word=term.word if term.has_typos else term.word.rstrip("*"), has_forms=False)
        return [(typed, 0.25), (term, 0.75)] if self.is_relevance and self._df(typed) else [(term, 1)]

    def _scores(self, matches):
        ranking, entries = self.ranking, self.plain.entries
        parts = [(term, *part) for term in self.typed if self._df(term) for part in self._parts(term)]
        idfs = {part: self.plain.idf(self._df(part), ranking) for _, part, _ in parts}
        query, covering = Counter(), []
        for term, part, share in parts:
            weight = share * self._query_tf(term) * idfs[part]
            query[part] += weight
            words = {word for c in self._choices(term) if all(map(self.dfs.get, c)) for word in c}
            covering.append((words, weight))
        query_norm = math.sqrt(sum(x * y for a, x in covering for b, y in covering if a & b))
        bonuses, mean = list(self._bonuses()), sum(entry.length for entry in entries.values()) / len(entries)
        vectors = None if self.is_bm25 else self.plain.vectors(ranking)
        for id in matches:
            length, bonus = entries[id].length, sum(amount for docs, amount in bonuses if id in docs)
            counts = {term: self.counts(term, term.field)[id] for term in query}
            if self.is_bm25:
                damping = ranking.k1 * (1 - ranking.b + ranking.b * length / mean)
                yield id, bonus + sum(query[term] * c / (c + damping) for term, c in counts.items())
                continue
            dot = sum(query[term] * tf(c, length, ranking) * idfs[term] for term, c in counts.items())
            score = bonus + (
                dot and dot / (query_norm * norm(vectors[id])) * (length / mean) ** ranking.pivot
            )
            yield id, score if ranking.pivot else score / (1 + sum(amount for _, amount in bonuses))


def ranked(records, scored, passes, boost):
    """Return the pairs that pass a filter, boosted by a key if one is given, best first."""
    kept = [(id, score, records[id].metadata) for id, score in scored if passes(records[id].metadata)]
    return in_order((id, score * metadata.get(boost, 1)) for id, score, metadata in kept)
