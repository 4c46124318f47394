"""Finds the words that are a few edits from a typed one, without looking at the others.

An edit adds, drops or changes a letter, or swaps two neighbours. The walk down the trie runs Wu and Manber's
automaton: for each number of edits, a word of bits says which starts of the typed word the path can stand
for. A path that can stand for none rules out all the words below it.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import ALL_BITS, ONE
from tfidf_store.kernel.base.buffers import string_of, u8s, u32s, u64s, zeros
from tfidf_store.kernel.base.types import Array, i64, p_u8, p_u32, p_u64, u32, u64

LONGEST_SPELLING = cython.declare(i64, 40)
"""Longer words are left out."""


@cython.final
@cython.cclass
class Trie:
    """Words as a tree of letters. The nodes are stored level by level, so a node's children are in a row."""

    size = cython.declare(i64, visibility="readonly")
    buffers: tuple[Array, ...]
    letters: p_u32
    children: p_u32
    """For each node, its first child. The next node's says where its children end."""
    numbers: p_u32
    """For each node, the number of the word that ends there, or 0."""
    longest: p_u8
    """For each node, the length of the longest word that passes it."""

    def __init__(self, words: list[str], word_numbers: list[int]) -> None:
        """The words should be sorted, or they share fewer nodes. No number may be 0."""
        level_buffer = _level_starts(words)
        free: p_u32 = u32s(level_buffer)  # Each level's next node.
        self.size = free[LONGEST_SPELLING]
        self.buffers = tuple([zeros(code, self.size + 1) for code in "IIIB"])
        self.letters = u32s(self.buffers[0])
        self.children = u32s(self.buffers[1])
        self.numbers = u32s(self.buffers[2])
        self.longest = u8s(self.buffers[3])
        self.children[0], self.children[self.size] = 1, self.size
        previous: str = ""
        word: str
        level: i64
        for word, number in zip(words, word_numbers):  # noqa: B905
            if 0 < len(word) <= LONGEST_SPELLING:
                for level in range(_shared_letters(previous, word), len(word)):
                    self.letters[free[level]] = ord(word[level])
                    self.children[free[level]] = free[level + 1]
                    free[level] += 1
                for level in range(len(word)):
                    self.longest[free[level] - 1] = max(self.longest[free[level] - 1], len(word))
                self.numbers[free[len(word) - 1] - 1] = number
                previous = word

    def near(self, word: str, most_edits: i64) -> list[tuple[str, int, int]]:
        """Return each word that is within so many edits, at least one, with its number and its edits."""
        if len(word) > LONGEST_SPELLING:
            return []
        walk: TrieWalk = TrieWalk(self, word, most_edits)
        walk.visit_children(0, 0, 0)
        return walk.found


@cython.final
@cython.cclass
class TrieWalk:
    """One typed word's way through a trie. In a state, bit n stands for the word's first n letters."""

    trie: Trie
    length: i64
    most_edits: i64
    whole: u64
    """The bit for the whole word."""
    buffers: tuple[Array, ...]
    typed: p_u32
    may_be_typed: p_u8
    """A byte for each letter, chosen by its lowest bits."""
    path: p_u32
    states: p_u64
    """A row for each length of the path from -1 on, with a state for each number of edits."""
    found: list[tuple[str, int, int]]

    def __init__(self, trie: Trie, word: str, most_edits: i64) -> None:
        self.trie, self.length, self.most_edits, self.found = trie, len(word), most_edits, []
        self.whole = ONE << len(word)
        state_count: i64 = (LONGEST_SPELLING + 2) * (most_edits + 1)
        self.buffers = (
            zeros("I", LONGEST_SPELLING),
            zeros("B", 1024),
            zeros("I", LONGEST_SPELLING),
            zeros("Q", state_count),
        )
        self.typed = u32s(self.buffers[0])
        self.may_be_typed = u8s(self.buffers[1])
        self.path = u32s(self.buffers[2])
        self.states = u64s(self.buffers[3])
        at: i64
        for at in range(self.length):
            self.typed[at] = ord(word[at])
            self.may_be_typed[self.typed[at] & 1023] = 1
        edits: i64
        for edits in range(most_edits + 1):
            self.states[most_edits + 1 + edits] = (ONE << (edits + 1)) - 1

    @cython.cfunc
    @cython.nogil
    def places_of(self, letter: u32) -> u64:
        """Return a bit for each start of the word that ends with this letter."""
        places: u64 = 0
        at: i64
        for at in range(self.length):
            places |= cython.cast(u64, self.typed[at] == letter) << (at + 1)
        return places

    @cython.cfunc
    def visit_children(self, node: i64, depth: i64, last_places: u64) -> None:
        """`last_places` are those of the node's own letter."""
        states: p_u64 = self.states
        letters: p_u32 = self.trie.letters
        most: i64 = self.most_edits
        before: i64 = depth * (most + 1)
        now: i64 = before + most + 1
        after: i64 = now + most + 1
        # A path that has used up its edits can go on only with a letter that was typed next.
        typed_next: u64 = (states[now + most] | states[before + most - 1]) << 1
        needed: u64 = ALL_BITS if states[now + most - 1] else typed_next
        child: i64
        edits: i64
        for child in range(self.trie.children[node], self.trie.children[node + 1]):
            letter: u32 = letters[child]
            places: u64 = self.places_of(letter) if self.may_be_typed[letter & 1023] else 0
            if not (places | 1) & needed or self.trie.longest[child] < self.length - most:
                continue
            state: u64 = states[now] << 1 & places
            states[after] = state
            for edits in range(1, most + 1):
                added: u64 = states[now + edits - 1]
                swapped: u64 = states[before + edits - 1] << 2 & places << 1 & last_places
                changed_or_dropped: u64 = (added | state) << 1
                state = states[now + edits] << 1 & places | added | changed_or_dropped | swapped
                state &= 2 * self.whole - 1
                states[after + edits] = state
            self.path[depth] = letter
            if state & self.whole and self.trie.numbers[child]:
                edits = 0
                while not states[after + edits] & self.whole:
                    edits += 1
                self.found.append((string_of(self.path, depth + 1), self.trie.numbers[child], edits))
            if state:
                self.visit_children(child, depth + 1, places)


@cython.cfunc
def _level_starts(words: list[str]) -> Array:
    """Return the first node of each level below the root, and then the number of nodes."""
    start_buffer = zeros("I", LONGEST_SPELLING + 1)
    starts: p_u32 = u32s(start_buffer)
    previous: str = ""
    word: str
    level: i64
    for word in words:
        if 0 < len(word) <= LONGEST_SPELLING:
            for level in range(_shared_letters(previous, word), len(word)):
                starts[level + 1] += 1
            previous = word
    starts[0] = 1
    for level in range(LONGEST_SPELLING):
        starts[level + 1] += starts[level]
    return start_buffer


@cython.cfunc
def _shared_letters(previous: str, word: str) -> i64:
    """A word's last letter is never shared, so that the word ends at a node of its own."""
    most: i64 = min(len(previous), len(word) - 1)
    shared: i64 = 0
    while shared < most and previous[shared] == word[shared]:
        shared += 1
    return shared
