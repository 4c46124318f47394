"""Between doc ids and the numbers of documents' rows.

Both ascend with age, so the map is kept as runs in which both are consecutive: an array of each run's first
doc id, and one of its first number. A store that was loaded in one go has a single run.
"""

from bisect import bisect_right

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u32s, u64s
from tfidf_store.kernel.base.types import Array, i64, p_u32, p_u64, u64


@cython.final
@cython.cclass
class DocIds:
    first_docs = cython.declare(Array, visibility="readonly")
    first_numbers = cython.declare(Array, visibility="readonly")
    doc_count = cython.declare(i64, visibility="readonly")

    def __init__(self, first_docs: Array, first_numbers: Array, doc_count: i64) -> None:
        if len(first_docs) != len(first_numbers) or (doc_count and (not first_docs or first_docs[0])):
            raise CorruptStoreError("the documents' numbers are cut short")
        self.first_docs = first_docs
        self.first_numbers = first_numbers
        self.doc_count = doc_count

    def numbers(self, docs: Array) -> list[int]:
        """Return the number of each of some doc ids."""
        first_docs: p_u32 = u32s(self.first_docs)
        first_numbers: p_u64 = u64s(self.first_numbers)
        run_count: i64 = len(self.first_docs)
        numbers = []
        doc: i64
        for doc in docs:
            if not 0 <= doc < self.doc_count:
                raise CorruptStoreError("a segment lies beyond the documents")
            run: i64 = 0
            size: i64 = run_count
            while size > 1:
                half: i64 = size >> 1
                run += half if first_docs[run + half] <= doc else 0
                size -= half
            numbers.append(first_numbers[run] + doc - first_docs[run])
        return numbers

    def count_below(self, number: int) -> int:
        """Return how many documents have a lower number. That is the doc id of the one with this number."""
        run: i64 = bisect_right(self.first_numbers, number) - 1
        if run < 0:
            return 0
        stop = self.first_docs[run + 1] if run + 1 < len(self.first_docs) else self.doc_count
        return int(min(self.first_docs[run] + number - self.first_numbers[run], stop))

    def doc(self, number: int) -> int:
        """Return the doc id of the document with a number, or -1."""
        doc = self.count_below(number)
        return doc if doc < self.doc_count and self.numbers([doc])[0] == number else -1

    def extend(self, numbers: Array) -> None:
        """Give the next doc ids to documents with ascending numbers."""
        following: u64 = self.numbers([self.doc_count - 1])[0] + 1 if self.doc_count else 0
        number: u64
        for number in numbers:
            if number != following or not self.doc_count:
                self.first_docs.append(self.doc_count)
                self.first_numbers.append(number)
            following = number + 1
            self.doc_count += 1

    def copy(self, doc_count: i64) -> "DocIds":
        """Return the map of the first documents."""
        runs = bisect_right(self.first_docs, doc_count - 1)
        return DocIds(self.first_docs[:runs], self.first_numbers[:runs], doc_count)
