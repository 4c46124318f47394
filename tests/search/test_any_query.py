"""Every kind of node, in any mixture, with filters, boosts and pages, gives what brute force gives."""

import random

import pytest

from tests.oracle import RANKINGS, assert_same
from tests.search.query_oracle import WEIGHTS, Operation, QueryOracle, Record, Words, ranked
from tfidf_store import Analyzer, Document, Store
from tfidf_store.thresholds import THRESHOLDS

WORDS = ["cart", "cat", "card", "crat", "dog", "dig", "carton", "elephant", "elefant", "eel", "yak", "zebra"]
WITH_FORMS = [*WORDS[:3], "carts", "cats", *WORDS[3:], "carting", "elephants", "dogs"]
SYNONYMS = {"dog": ["yak"], "cat": ["eel dog", "zebra"], "absent": ["card"]}


class Trial:
    def __init__(self, store, folder, seed):
        self.store, self.folder, self.random, self.records = store, folder, random.Random(seed), {}
        self.rankings, self.vocabulary = (list(RANKINGS), WORDS) if seed < 4 else (["relevance"], WITH_FORMS)

    def word(self):
        return self.vocabulary[int(len(self.vocabulary) * self.random.random() ** 1.7)]

    def text(self, most):
        count = self.random.randint(1, most)
        return "".join(self.word() + self.random.choice("   -") for _ in range(count))[:-1]

    def add(self):
        id = f"d{self.random.randrange(50)}"
        fields = {name: self.text(3) for name in ("title", "brand") if self.random.random() < 0.5}
        fields["text"] = self.text(self.random.choice([2, 12]))
        metadata = {"shelf": self.random.randrange(3), "fame": self.random.choice([0.5, 1, 3])}
        metadata |= {"brand": fields["brand"]} if "brand" in fields else {}
        self.store.add_many([Document(fields["text"], id=id, title=fields.get("title"), metadata=metadata)])
        self.records.pop(id, None)
        self.records[id] = Record(fields, metadata)

    def add_file(self):
        path = self.folder / f"{self.word()} {self.word()}.txt"
        if not path.exists():
            path.write_text(self.text(6))
            self.store.add_files(path)
            held = self.store.get(self.store.file_id(path))
            self.records[held.id] = Record({"text": held.text, "title": held.title or "", "name": path.name})

    def change(self, count, with_files):
        for _ in range(count):
            self.add_file() if with_files and self.random.random() < 0.3 else self.add()
        gone = self.random.choice([id for id in self.records if id[1:].isdigit()])
        self.store.remove(gone)
        del self.records[gone]

    def words(self):
        choose, word = self.random.choice, self.word
        field = choose([None, None, None, None, *WEIGHTS])
        if self.random.random() < 0.2:
            text = " ".join(word() for _ in range(choose([2, 2, 3])))
            return Words(text, field, True, choose([None, None, 0, 2]))
        texts = [
            word(),
            word(),
            word()[:2].replace("do", "dog") + "*",  # "do" is a function word.
            word() + "~",
            f"{word()}-{word()}",
            choose(["absent", "crad~"]),
        ]
        return Words(choose(texts), field)

    def operand(self, depth):
        if self.random.random() < 0.7 or not depth:
            return self.words()
        first, *others = [self.operand(depth - 1) for _ in range(self.random.choice([2, 3]))]
        others = [Operation("NOT", (each,)) if self.random.random() < 0.3 else each for each in others]
        return Operation(self.random.choice(["AND", "OR"]), (first, *others))

    def compare(self):
        choose = self.random.choice
        items = [(choose(["", "", "", "", "+", "-"]), self.operand(2)) for _ in range(choose([1, 1, 2, 3]))]
        text = " ".join(f"{sign}{item}" for sign, item in items)
        name, match, shelf = choose(self.rankings), choose(["any", "any", "all"]), choose([None, None, 1])
        loose = {"typos": self.random.random() < 0.2, "synonyms": choose([None, SYNONYMS])}
        options = {**loose, "ranking": name, "match": match, "boost": choose([None, None, "fame"])}
        options["where"] = shelf and {"shelf": {"$ne": shelf}}

        scored = QueryOracle(self.records, name, **loose).search(items, match)
        passes = (lambda metadata: metadata.get("shelf") != shelf) if shelf else (lambda metadata: True)
        expected = ranked(self.records, scored, passes, options["boost"])
        offset, limit, note = choose([0, 0, 2]), choose([1, 4, 100]), f"{text} {options}"
        hits = self.store.search(text, offset=offset, limit=limit, **options)
        assert_same(hits, expected[offset : offset + limit], note)
        assert self.store.count(text, **options) == len(expected), note
        if not (options["boost"] or name in ("relevance", "pivoted", "bm25")):
            assert all(score <= 1 + 1e-12 for _, score in expected), note

        id = choose(hits).id if hits else choose(list(self.records))
        why = self.store.explain(text, id, **options)
        assert why.is_match == (id in dict(expected)), note
        if why.is_match:
            figures = [why.score, sum(term.contribution for term in why.terms)]
            if why.score:
                figures.append(why.dot_product / (why.query_norm * why.document_norm) * why.boost)
            if name != "bm25":
                figures.append((why.cosine * why.length_factor + why.bonus) / why.ceiling * why.boost)
            assert figures == pytest.approx([dict(expected)[id]] * len(figures), abs=1e-9), note


@pytest.mark.parametrize("seed", range(6))
def test_any_query_equals_the_oracle(tmp_path, monkeypatch, seed):
    for name, value in {
        "log_tokens": 900,
        "window_documents": 16,
        "separate_terms": 4,
        "row_bytes": 40,
    }.items():
        monkeypatch.setattr(THRESHOLDS, name, value)
    analyzer = Analyzer(title_weight=WEIGHTS["title"], fields={"brand": WEIGHTS["brand"]})
    with Store(":memory:", analyzer=analyzer) as store:
        trial = Trial(store, tmp_path, seed)
        for count in (25, 3, 12, 1):
            trial.change(count, with_files=seed % 2)
            state = trial.random.getstate()
            # The same queries come again after each change, so that stale postings would show.
            for query_seed in [*range(8), *range(100 * count, 100 * count + 25)]:
                trial.random.seed(f"{seed} {query_seed}")
                trial.compare()
            trial.random.setstate(state)
