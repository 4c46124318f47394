"""What a page asks of a column: the count of each value, the first rows in order, and numbers."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import ALL_BITS, TOP_BIT
from tfidf_store.kernel.base.buffers import f64s, u32s, u64s, zeros
from tfidf_store.kernel.base.int_buffer import IntBuffer
from tfidf_store.kernel.base.interning import Interner
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f64, p_u8, p_u32, p_u64, u32, u64
from tfidf_store.kernel.columns.column import Column, column_from
from tfidf_store.kernel.columns.keys import (
    KEY_LIST,
    KEY_NULL,
    KEY_NUMBER,
    KEY_STRING,
    KEY_TRUE,
    compare_keys,
    item_length,
    key_head,
)
from tfidf_store.kernel.columns.times import INSTANT_BYTES, Moment


def value_counts(column: Column, reads_times: bint) -> tuple[Column, Array]:
    """Return each scalar that some rows are or hold in a list, once, and how many rows those are.

    With `reads_times`, all the spellings of a time count under the lowest of them.
    """
    use_buffer = zeros("I", column.key_count)
    uses: p_u32 = u32s(use_buffer)
    row: i64
    for row in range(column.row_count):
        uses[column.code(row)] += 1
    counter: ValueCounter = ValueCounter(reads_times)
    code: i64
    for code in range(1, column.key_count):
        if uses[code]:
            at: i64 = column.starts[code]
            if column.data[at] != KEY_LIST:
                counter.add(column.data, at, column.length(code), code, uses[code])
                continue
            at += 1
            while at < column.starts[code + 1]:
                counter.add(column.data, at + 4, item_length(column.data, at), code, uses[code])
                at += 4 + item_length(column.data, at)
    return counter.counted(column.data)


@cython.final
@cython.cclass
class ValueCounter:
    keys: Interner
    totals: IntBuffer
    last_codes: IntBuffer
    """For each value, the code that last added to it, so that a list that repeats it counts once."""

    starts: IntBuffer
    lengths: IntBuffer
    """Where each value's key lies in the column."""
    reads_times: bint
    moment: Moment

    def __init__(self, reads_times: bint) -> None:
        self.keys = Interner()
        self.totals = IntBuffer()
        self.last_codes = IntBuffer()
        self.starts = IntBuffer()
        self.lengths = IntBuffer()
        self.reads_times = reads_times
        self.moment = Moment()

    @cython.cfunc
    def add(self, data: p_u8, start: i64, length: i64, code: u32, count: u32) -> cython.void:
        if data[start] >= KEY_LIST:
            return
        is_time: bint = self.reads_times and data[start] == KEY_STRING
        is_time = is_time and self.moment.read(data, start + 1, start + length)
        if is_time:
            self.moment.spell_instant()
            self.keys.extend_draft(self.moment.instant, 0, INSTANT_BYTES)
        else:
            self.keys.extend_draft(data, start, length)
        place: i64 = self.keys.finish_draft(True)
        place -= 1
        if place == self.totals.size:
            self.totals.push(0)
            self.last_codes.push(0)
            self.starts.push(start)
            self.lengths.push(length)
        if not 0 <= place < min(self.totals.size, self.last_codes.size, self.starts.size, self.lengths.size):
            return  # Memory has run out, which `counted` reports.
        if self.last_codes.items[place] != code:
            self.last_codes.items[place] = code
            self.totals.items[place] += count
        held: i64 = self.starts.items[place]
        if is_time and compare_keys(data, start, length, data, held, self.lengths.items[place]) < 0:
            self.starts.items[place] = start
            self.lengths.items[place] = length

    @cython.cfunc
    def counted(self, data: p_u8) -> tuple[Column, Array]:
        self.keys.verify()
        self.totals.verify()
        self.last_codes.verify()
        self.starts.verify()
        self.lengths.verify()
        values: Interner = Interner()
        code_buffer = zeros("I", self.totals.size)
        total_buffer = zeros("I", self.totals.size)
        codes: p_u32 = u32s(code_buffer)
        totals: p_u32 = u32s(total_buffer)
        place: i64
        for place in range(self.totals.size):
            codes[place] = place + 1
            totals[place] = self.totals.items[place]
            values.extend_draft(data, self.starts.items[place], self.lengths.items[place])
            values.starts.push(values.draft_end)
        return column_from(values, code_buffer), total_buffer


@cython.cfunc
@cython.inline
@cython.nogil
def compare_codes(column: Column, a: u32, b: u32, direction: i64) -> i64:
    """Compare as `order_by` does. What is no number, string or boolean comes last in either direction."""
    if a == b:
        return 0
    a_is_last: bint = a == 0 or column.data[column.starts[a]] > KEY_TRUE
    b_is_last: bint = b == 0 or column.data[column.starts[b]] > KEY_TRUE
    if a_is_last or b_is_last:
        return a_is_last - b_is_last
    a_head: u64 = key_head(column.data, column.starts[a], column.length(a))
    b_head: u64 = key_head(column.data, column.starts[b], column.length(b))
    if a_head != b_head:
        return direction if a_head > b_head else -direction
    return direction * compare_keys(
        column.data, column.starts[a], column.length(a), column.data, column.starts[b], column.length(b)
    )


def leading_docs(column: Column, docs: Array, k: i64, direction: i64) -> tuple[Array, Array]:
    """Return the rows' documents that sort before the k-th, and those level with it. `direction` is ±1."""
    row_count: i64 = column.row_count
    if not 0 < k <= row_count == len(docs):
        raise ValueError("there is no such place")
    heap_buffer = zeros("I", k)
    heap: p_u32 = u32s(heap_buffer)  # The first k so far, with the last of them on top.
    contenders: IntBuffer = IntBuffer()
    row: i64
    order: i64
    i: i64
    for i in range(row_count):
        # Values such as dates grow with the rows, so this way few of them enter the heap.
        row = i if direction > 0 else row_count - 1 - i
        order = compare_codes(column, column.code(row), heap[0], direction)
        if order <= 0:
            contenders.push(row)
        if order < 0:
            replace_last_code(column, heap, k, column.code(row), direction)
    contenders.verify()

    doc_of: p_u32 = u32s(docs)
    ahead: IntBuffer = IntBuffer()
    level: IntBuffer = IntBuffer()
    for i in range(contenders.size):
        row = contenders.items[i if direction > 0 else contenders.size - 1 - i]
        order = compare_codes(column, column.code(row), heap[0], direction)
        if order < 0:
            ahead.push(doc_of[row])
        elif order == 0:
            level.push(doc_of[row])
    found = zeros("I", 0), zeros("I", 0)
    ahead.move_to(found[0])
    level.move_to(found[1])
    return found


@cython.cfunc
@cython.nogil
def replace_last_code(column: Column, heap: p_u32, k: i64, code: u32, direction: i64) -> cython.void:
    parent: i64 = 0
    child: i64 = 1
    while child < k:
        child += child + 1 < k and compare_codes(column, heap[child + 1], heap[child], direction) > 0
        if compare_codes(column, heap[child], code, direction) <= 0:
            break
        heap[parent] = heap[child]
        parent = child
        child = 2 * parent + 1
    heap[parent] = code


def put_factors(column: Column, docs: Array, factors: Array, most: f64) -> tuple[f64, list[int]]:
    """Give each row's document its number as a factor, or else 1.

    Return the highest factor, and the documents whose value is not null, empty or a number from 0 to `most`.
    """
    if len(docs) != column.row_count:
        raise ValueError("there must be one document for each row")
    factor_of: p_f64 = f64s(factors)
    doc_of: p_u32 = u32s(docs)
    doc_count: i64 = len(factors)
    float_buffer = zeros("d", 1)
    bit_view = memoryview(float_buffer).cast("B").cast("Q")
    number: p_f64 = f64s(float_buffer)
    number_bits: p_u64 = u64s(bit_view)
    highest: f64 = 0
    unfit = []
    row: i64
    i: i64
    for row in range(len(docs)):
        if doc_of[row] >= doc_count:
            raise IndexError("no such document")
        code: u32 = column.code(row)
        at: i64 = column.starts[code]
        is_blank: bint = code == 0 or (column.data[at] == KEY_STRING and column.starts[code + 1] == at + 1)
        number[0] = 1 if is_blank or column.data[at] == KEY_NULL else -1
        if code and column.data[at] == KEY_NUMBER:
            bits: u64 = 0
            for i in range(8):
                bits = bits << 8 | column.data[at + 1 + i]
            number_bits[0] = bits ^ (TOP_BIT if bits & TOP_BIT else ALL_BITS)
        if not 0 <= number[0] <= most:
            unfit.append(doc_of[row])
            number[0] = 1
        factor_of[doc_of[row]] = number[0]
        highest = max(highest, number[0])
    return highest, unfit
