"""MaxScore gives the same documents, in the same order, as scoring every one."""

import math
from array import array
from random import Random

import pytest

from tests.oracle import in_order
from tfidf_store import kernel

DOC_COUNT = 3000


def random_counts(random, spacing):
    """Return a term's count in each of its documents. High ones cluster, so most blocks are weak."""
    share, heavy = random.choice([0.002, 0.05, 0.3, 0.95]), random.randrange(DOC_COUNT)
    return {
        doc * spacing: random.choice([1, 2, 300] if abs(doc - heavy) < 100 else [1, 1, 1, 2])
        for doc in range(DOC_COUNT)
        if random.random() < share
    }


def random_weights(random, doc_stop):
    """Return the kernel's weights, and their formula. Few values are drawn from, so that scores tie."""
    lengths = array("I", random.choices([1, 5, 40], k=doc_stop))
    if random.random() < 0.5:
        weights = kernel.Weights.bm25(1.2, 0.75, 10, 11, lengths, 0)
        return weights, lambda count, doc: count / (count + 1.2 * (0.25 + 0.75 * lengths[doc] / 10))
    factors = array("d", [1 / length for length in lengths])
    weights = kernel.Weights.cosine(kernel.Formula("log", "none", 0), factors, 0, "cosine")
    return weights, lambda count, doc: (1 + math.log(count)) / lengths[doc]


@pytest.mark.parametrize("seed", range(12))
def test_the_best_k_are_those_of_an_exhaustive_ranking(seed):
    random, spacing = Random(seed), 1 if seed % 4 else 20
    doc_stop, chance = DOC_COUNT * spacing, random.random
    counts = [random_counts(random, spacing) for _ in range(8)]
    lists = [kernel.list_of(array("I", each), array("I", each.values())) for each in counts]
    weights, weigh = random_weights(random, doc_stop)
    some_mask = bytes(random.choices([0, 1], k=doc_stop))
    some_boosts = array("d", random.choices([0.5, 1, 3], k=doc_stop))

    for _ in range(12):
        factors = {
            term: random.choice([0.1, 1, 1, 7]) for term in random.sample(range(8), random.randint(1, 6))
        }
        required = {term for term in factors if chance() < 0.12}
        excluded = random.sample(range(8), chance() < 0.2)
        mask, boosts = some_mask if chance() < 0.3 else None, some_boosts if chance() < 0.2 else None
        k, least = random.choice([1, 3, 10, 400]), random.choice([0, 0, 0.3456])
        scores = {
            doc: sum(factors[term] * weigh(counts[term][doc], doc) for term in factors if doc in counts[term])
            * (boosts[doc] if boosts else 1)
            for doc in sorted(set().union(*(counts[term] for term in factors)))
            if all(doc in counts[term] for term in required)
            and not any(doc in counts[term] for term in excluded)
            and (mask is None or mask[doc])
        }
        expected = in_order(pair for pair in scores.items() if pair[1] > least)

        weighted_terms = [
            kernel.WeightedTerm((lists[term],), factor, term in required) for term, factor in factors.items()
        ]
        exclusions, window = [lists[term] for term in excluded], random.choice([7, 64, 2048])
        best, everything = kernel.Collector(k, 1.0, least), kernel.Collector(0, 1.0, least)
        for collector in (best, everything):
            kernel.collect(
                collector, weighted_terms, 0, weights, [], exclusions, mask, boosts and (boosts, 3), window
            )
        found = kernel.in_order(*best.candidates(), k, 1.0, math.inf)
        assert [doc for doc, _ in found] == [doc for doc, _ in expected[:k]]
        assert [score for _, score in found] == pytest.approx([score for _, score in expected[:k]], rel=1e-12)
        assert list(everything.candidates()[0]) == sorted(doc for doc, _ in expected)
