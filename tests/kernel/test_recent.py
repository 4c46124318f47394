import json
from array import array
from collections import Counter
from random import Random

import pytest

from tfidf_store import CorruptStoreError, kernel

FLUSHED_DFS = array("I", [0, *[3] * 20])
FLUSHED_DOCUMENTS = 3
TOKEN_COUNT = 200


def stream_of(words):
    return array("I", [word << 3 | 1 for word in words])


def require_same(recent, documents, removed):
    dfs = Counter(dict(enumerate(FLUSHED_DFS)))
    dfs.update(word for words in documents for word in set(words))
    dfs.subtract(word for place in removed for word in set(documents[place]))
    assert [recent.df(token) for token in range(TOKEN_COUNT)] == [dfs[token] for token in range(TOKEN_COUNT)]
    assert +Counter(dict(enumerate(recent.all_dfs()))) == +dfs
    numbered = list(enumerate(documents, FLUSHED_DOCUMENTS))
    for doc, words in numbered:
        assert list(zip(*recent.vector(doc), strict=True)) == sorted(Counter(words).items())
    for token in range(1, TOKEN_COUNT, 7):
        postings = recent.postings(token)
        found = list(zip(*kernel.decode_list(postings, None)[:2], strict=True)) if postings else []
        assert found == [(doc, words.count(token)) for doc, words in numbered if token in words]


@pytest.mark.parametrize("seed", range(5))
def test_no_state_is_changed_by_those_made_from_it(seed):
    random = Random(seed)
    states = [(kernel.Recent(FLUSHED_DFS, FLUSHED_DOCUMENTS), [], set())]
    for _ in range(40):
        recent, documents, removed = random.choice([states[-1], states[-1], random.choice(states)])
        added = [random.choices(range(1, TOKEN_COUNT), k=random.randrange(30)) for _ in range(2)]
        documents = documents + added
        gone = {random.randrange(len(documents))} - removed
        changes = Counter(word for words in added for word in set(words))
        changes.subtract(word for place in gone for word in set(documents[place]))
        summed = list(changes), list(changes.values())
        if random.random() < 0.2:
            with pytest.raises(CorruptStoreError, match="unknown token"):
                recent.extended(*summed, [stream_of([*added[0], TOKEN_COUNT])], TOKEN_COUNT)
        newer = recent.extended(*summed, list(map(stream_of, added)), TOKEN_COUNT)
        states.append((newer, documents, removed | gone))
    for state in states:
        require_same(*state)


def test_a_token_cannot_be_removed_more_often_than_it_was_added():
    with pytest.raises(CorruptStoreError, match="more often"):
        kernel.Recent(FLUSHED_DFS, FLUSHED_DOCUMENTS).extended([1], [-4], [], TOKEN_COUNT)
    with pytest.raises(CorruptStoreError, match="more often"):
        kernel.subtract_tokens(array("I", [1] * 4), FLUSHED_DFS[:])


@pytest.mark.parametrize("tokens", [[], [1], [9, 10, 2**29 - 1, 100]])
def test_the_logs_tokens_are_json(tokens):
    distinct = kernel.distinct_tokens(stream_of([0, *tokens, *tokens]))
    text = kernel.tokens_to_json(distinct)
    assert json.loads(text) == tokens
    assert kernel.tokens_from_json(2 * text.encode()).tolist() == 2 * tokens


@pytest.mark.parametrize("text", [b"[-1]", b"[1.5]", b'["a"]', b"[4294967297]"])
def test_other_json_is_damage(text):
    with pytest.raises(CorruptStoreError):
        kernel.tokens_from_json(text)
