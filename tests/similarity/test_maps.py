import math
import random

import pytest

from tfidf_store import Document, InvalidInputError


def test_each_document_lies_nearest_to_one_of_its_topic(store_of):
    rng = random.Random(0)
    texts = [
        " ".join(f"{topic}{rng.randrange(9)} the" for _ in range(6)) for topic in "abc" for _ in range(12)
    ]
    store = store_of(*(Document(text, metadata={"topic": text[0]}) for text in texts))
    points = store.map(18)
    assert points == store.map(18)
    assert [point.title[0] for point in points] == sorted("abc" * 6)
    for point in points:
        others = [other for other in points if other is not point]
        nearest = min(others, key=lambda other: math.dist((point.x, point.y), (other.x, other.y)))
        assert nearest.title[0] == point.title[0]
        assert 0 <= point.x <= 1 >= point.y >= 0
        assert point.keywords == [word for word, _ in store.keywords(point.id, 3)]
    assert [point.id for point in store.map(where={"topic": "b"})] == store.ids(where={"topic": "b"})


@pytest.mark.parametrize("others", [0, 40])
def test_copies_lie_together_and_strangers_apart(store_of, others):
    texts = ["the rocket left the pad"] * 2 + ["bread needs flour and water", "bread needs flour and yeast"]
    texts += ["the moon raises tides", *(f"a{n % 5} b{n % 7} c{n}" for n in range(others))]
    store = store_of(*(Document(text, id=str(number)) for number, text in enumerate(texts)))
    rocket, copy, bread, loaf, moon = [(point.x, point.y) for point in store.map()[:5]]
    assert math.dist(rocket, copy) < 0.01
    assert math.dist(bread, loaf) < math.dist(bread, rocket) / 2
    if not others:
        assert math.dist(rocket, moon) > 2 * math.dist(bread, loaf) > 0.2


def test_tiny_stores(store_of):
    assert store_of().map() == []
    [point] = store_of(Document("", title="Empty")).map()
    assert (point.title, point.x, point.y) == ("Empty", 0.5, 0.5)
    with pytest.raises(InvalidInputError, match="size"):
        store_of().map(2001)
