"""Columns as SQL's aggregates give them, which spares Python an object for each value."""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.bits import ALL_BITS, LOW_HALF
from tfidf_store.kernel.buffers import load64, u8s, u32s, u64s, zeros
from tfidf_store.kernel.types import Array, i64, p_u8, p_u32, p_u64, u32, u64

CRC_POLYNOMIAL = cython.declare(u32, 0xEDB88320)


def integers_in(text: bytes) -> Array:
    """Return the numbers of a JSON array. Anything but a whole number from 0 up gives an arbitrary one."""
    buffer = zeros("Q", text.count(b",") + 1 if len(text) > 2 else 0)
    numbers: p_u64 = u64s(buffer)
    data: p_u8 = u8s(text)
    place: i64 = 0
    at: i64
    for at in range(1, len(text) - 1):
        if data[at] == ord(","):
            place += 1
        else:
            numbers[place] = (10 * numbers[place] + (data[at] ^ ord("0"))) & ALL_BITS
    return buffer


@cython.final
@cython.cclass
class Packed:
    """The values of one column, joined into one string of bytes, with the size of each."""

    data: bytes
    sizes = cython.declare(Array, visibility="readonly")

    def __init__(self, data: bytes, sizes: Array) -> None:
        self.data = data
        self.sizes = sizes
        size_of: p_u64 = u64s(sizes)
        left: u64 = len(data)
        place: i64
        for place in range(len(sizes)):
            if size_of[place] > left:
                raise CorruptStoreError("a stored value is cut short")
            left -= size_of[place]

    def values(self) -> list[bytes]:
        size_of: p_u64 = u64s(self.sizes)
        values = []
        start: i64 = 0
        place: i64
        for place in range(len(self.sizes)):
            stop: i64 = start + size_of[place]
            values.append(self.data[start:stop])
            start = stop
        return values

    def continue_crcs(self, crcs: Array) -> None:
        """Continue each value's CRC-32 over it, as `zlib.crc32` would. Only a CRC's low 32 bits are read."""
        table_buffer = _crc_table()
        table: p_u32 = u32s(table_buffer)
        data: p_u8 = u8s(self.data)
        size_of: p_u64 = u64s(self.sizes)
        sums: p_u64 = u64s(crcs)
        count: i64 = min(len(self.sizes), len(crcs))
        start: i64 = 0
        place: i64
        with cython.nogil:
            for place in range(count):
                stop: i64 = start + size_of[place]
                sums[place] = _crc_over(table, sums[place] & LOW_HALF, data, start, stop)
                start = stop


@cython.cfunc
def _crc_table() -> Array:
    """Return, at 256 × n + byte, what a byte adds to a CRC when n bytes follow it."""
    buffer = zeros("I", 8 * 256)
    table: p_u32 = u32s(buffer)
    at: i64
    for at in range(8 * 256):
        crc: u32 = at if at < 256 else table[at - 256]
        for _ in range(8):
            crc = crc >> 1 ^ CRC_POLYNOMIAL * (crc & 1)
        table[at] = crc
    return buffer


@cython.cfunc
@cython.nogil
def _crc_over(table: p_u32, crc: u64, data: p_u8, at: i64, stop: i64) -> u64:
    byte: i64
    crc ^= LOW_HALF
    while at + 8 <= stop:
        word: u64 = load64(data, at) ^ crc
        crc = 0
        for byte in range(8):
            crc ^= table[256 * byte + (word >> 8 * (7 - byte) & 255)]
        at += 8
    while at < stop:
        crc = crc >> 8 ^ table[(crc ^ data[at]) & 255]
        at += 1
    return crc ^ LOW_HALF
