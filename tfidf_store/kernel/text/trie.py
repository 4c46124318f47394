"""Finds the words that are a few edits from a typed one, without looking at the others.

An edit adds, drops or changes a letter, or swaps two neighbours. Each node of a trie has one row of the
usual table of distances, and a row with no small distance rules out all the words below its node.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import ONE
from tfidf_store.kernel.base.buffers import u8s, u32s, zeros
from tfidf_store.kernel.base.types import Array, bint, i64, p_u8, p_u32, u32, u64

LONGEST_SPELLING = 40
"""Longer words are left out."""
ROW_WIDTH = cython.declare(i64, LONGEST_SPELLING + 2)


@cython.final
@cython.cclass
class Trie:
    """Words as a tree of letters, with the nodes in depth-first order."""

    size = cython.declare(i64, visibility="readonly")
    letter_buffer: Array
    depth_buffer: Array
    skip_buffer: Array
    """For each node, the first one that is not below it."""
    number_buffer: Array
    """For each node, the number of the word that ends there, or 0."""

    def __init__(self, words: list[str], word_numbers: list[int]) -> None:
        """The words should be sorted, or they share fewer nodes. No number may be 0."""
        room: i64 = sum(map(len, words))
        self.letter_buffer = zeros("I", room)
        self.depth_buffer = zeros("B", room)
        self.number_buffer = zeros("I", room)
        letters: p_u32 = u32s(self.letter_buffer)
        depths: p_u8 = u8s(self.depth_buffer)
        numbers: p_u32 = u32s(self.number_buffer)
        size: i64 = 0
        previous: str = ""
        word: str
        depth: i64
        for word, number in zip(words, word_numbers):  # noqa: B905
            if 0 < len(word) <= LONGEST_SPELLING:
                for depth in range(_shared_letters(previous, word), len(word)):
                    letters[size] = ord(word[depth])
                    depths[size] = depth + 1
                    size += 1
                numbers[size - 1] = number
                previous = word
        self.size = size
        del self.letter_buffer[size:], self.depth_buffer[size:], self.number_buffer[size:]
        self._link()

    def near(self, word: str, most_edits: u32) -> list[tuple[str, int, int]]:
        """Return each word that is within so many edits, with its number and its edits."""
        if len(word) > LONGEST_SPELLING:
            return []
        letters: p_u32 = u32s(self.letter_buffer)
        depths: p_u8 = u8s(self.depth_buffer)
        skips: p_u32 = u32s(self.skip_buffer)
        numbers: p_u32 = u32s(self.number_buffer)
        table: EditTable = EditTable(word, most_edits)
        found = []
        node: i64 = 0
        while node < self.size:
            depth: i64 = depths[node]
            if table.rules_out(depth, letters[node]) or table.fill_row(depth, letters[node]) > most_edits:
                node = skips[node]
                continue
            if numbers[node] and table.edits(depth) <= most_edits:
                found.append((table.spelling(depth), numbers[node], table.edits(depth)))
            node += 1
        return found

    @cython.cfunc
    def _link(self) -> None:
        self.skip_buffer = zeros("I", self.size)
        skips: p_u32 = u32s(self.skip_buffer)
        depths: p_u8 = u8s(self.depth_buffer)
        node: i64
        for node in range(self.size - 1, -1, -1):
            following: i64 = node + 1
            while following < self.size and depths[following] > depths[node]:
                following = skips[following]
            skips[node] = following


@cython.final
@cython.cclass
class EditTable:
    """The edits between each start of a typed word (a column) and each start of a path in a trie (a row)."""

    buffers: tuple[Array, ...]
    typed: p_u32
    path: p_u32
    cells: p_u32
    fewests: p_u32
    """The lowest cell of each row."""
    length: i64
    most_edits: i64
    letter_bits: u64
    """A bit for each typed letter, chosen by the letter's lowest six bits."""

    def __init__(self, word: str, most_edits: i64) -> None:
        self.buffers = (
            zeros("I", ROW_WIDTH),
            zeros("I", ROW_WIDTH),
            zeros("I", ROW_WIDTH * ROW_WIDTH),
            zeros("I", ROW_WIDTH),
        )
        self.typed = u32s(self.buffers[0])
        self.path = u32s(self.buffers[1])
        self.cells = u32s(self.buffers[2])
        self.fewests = u32s(self.buffers[3])
        self.letter_bits = 0
        self.length = len(word)
        self.most_edits = most_edits
        row: i64
        column: i64
        for column in range(self.length):
            self.typed[column + 1] = ord(word[column])
            self.letter_bits |= ONE << (self.typed[column + 1] & 63)
        # A cell far from the diagonal is never filled, and keeps this, which is already too many.
        for row in range(ROW_WIDTH):
            for column in range(self.length + 1):
                self.cells[row * ROW_WIDTH + column] = max(row, column)

    @cython.cfunc
    @cython.nogil
    def rules_out(self, row: i64, letter: u32) -> bint:
        """A path that has used up its edits can go on only with a letter that was typed."""
        return self.fewests[row - 1] >= self.most_edits and not self.letter_bits >> (letter & 63) & 1

    @cython.cfunc
    @cython.nogil
    def fill_row(self, row: i64, letter: u32) -> u32:
        """Put a letter in the path, and return the fewest edits that a word with this path can need."""
        cells: p_u32 = self.cells
        typed: p_u32 = self.typed
        self.path[row] = letter
        fewest: u32 = row
        column: i64
        for column in range(max(row - self.most_edits, 1), min(row + self.most_edits, self.length) + 1):
            at: i64 = row * ROW_WIDTH + column
            edits: u32 = min(cells[at - 1], cells[at - ROW_WIDTH]) + 1
            edits = min(edits, cells[at - ROW_WIDTH - 1] + (typed[column] != letter))
            if typed[column - 1] == letter and typed[column] == self.path[row - 1] and min(row, column) > 1:
                edits = min(edits, cells[at - 2 * ROW_WIDTH - 2] + 1)
            cells[at] = edits
            fewest = min(fewest, edits)
        self.fewests[row] = fewest
        return fewest

    @cython.cfunc
    @cython.nogil
    def edits(self, row: i64) -> u32:
        return self.cells[row * ROW_WIDTH + self.length]

    @cython.cfunc
    def spelling(self, row: i64) -> str:
        return "".join(map(chr, self.buffers[1][1 : row + 1]))


@cython.cfunc
def _shared_letters(previous: str, word: str) -> i64:
    """A word's last letter is never shared, so that the word ends at a node of its own."""
    most: i64 = min(len(previous), len(word) - 1)
    shared: i64 = 0
    while shared < most and previous[shared] == word[shared]:
        shared += 1
    return shared
