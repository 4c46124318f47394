"""Pointers into buffers that Python owns. Only these lines differ between the kernel's two forms.

Whoever takes a pointer keeps the buffer alive, and takes the pointer again after resizing the buffer.
"""

from array import array
from typing import TYPE_CHECKING, Any

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.types import f64, i64, p_f32, p_f64, p_object, p_u8, p_u32, p_u64, u32, u64

if cython.compiled and not TYPE_CHECKING:
    from cython.cimports.cpython.buffer import PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
    from cython.cimports.cpython.sequence import PySequence_Fast_ITEMS
    from cython.cimports.cpython.unicode import PyUnicode_DecodeUTF8, PyUnicode_FromKindAndData
    from cython.cimports.intrinsics import count_trailing_zeros, fetch_ahead, highest_set_bit
    from cython.cimports.libc.math import log, log1p, pow, sqrt
    from cython.cimports.libc.string import memcpy
else:
    from math import log, log1p, pow, sqrt


ONE_ZERO: dict[str, Any] = {code: array(code, [0]) for code in "bBhHiIlLqQfd"}


@cython.ccall
def zeros(code: str, count: int) -> "array[Any]":
    """Return a new array of one of the `array` module's types."""
    return ONE_ZERO[code] * count  # type: ignore[no-any-return]


@cython.cfunc
def u8s(buffer: Any) -> p_u8:
    if cython.compiled and not TYPE_CHECKING:
        view = cython.declare(Py_buffer)  # noqa: F821
        PyObject_GetBuffer(buffer, cython.address(view), PyBUF_SIMPLE)
        start: p_u8 = cython.cast(p_u8, view.buf)
        PyBuffer_Release(cython.address(view))
        return start
    else:
        return cython.cast(p_u8, buffer)


@cython.cfunc
def u32s(buffer: Any) -> p_u32:
    return cython.cast(p_u32, u8s(buffer))


@cython.cfunc
def u64s(buffer: Any) -> p_u64:
    return cython.cast(p_u64, u8s(buffer))


@cython.cfunc
def f32s(buffer: Any) -> p_f32:
    return cython.cast(p_f32, u8s(buffer))


@cython.cfunc
def f64s(buffer: Any) -> p_f64:
    return cython.cast(p_f64, u8s(buffer))


@cython.cfunc
def objects(items: list[Any]) -> p_object:
    """Return a list's items in a form that needs no GIL. Read one with `cython.cast(Class, items[i])`."""
    if cython.compiled and not TYPE_CHECKING:
        return cython.cast(p_object, PySequence_Fast_ITEMS(items))
    else:
        return items


@cython.cfunc
@cython.nogil
def load64(data: p_u8, offset: i64) -> u64:
    """Return the eight bytes at an offset as a little-endian number. All eight must be in the buffer."""
    word: u64 = 0
    if cython.compiled and not TYPE_CHECKING:
        memcpy(cython.address(word), data + offset, 8)
    else:
        word = int.from_bytes(data[offset : offset + 7], "little") | data[offset + 7] << 56
    return word


@cython.cfunc
@cython.nogil
def store64(data: p_u8, offset: i64, word: u64) -> cython.void:
    """Write what `load64` reads."""
    if cython.compiled and not TYPE_CHECKING:
        memcpy(data + offset, cython.address(word), 8)
    else:
        data[offset + 7] = word >> 56
        data[offset : offset + 8] = word.to_bytes(8, "little")


@cython.cfunc
@cython.nogil
def prefetch(numbers: p_u64, index: i64) -> cython.void:
    """Have the processor begin to load a number that will soon be needed."""
    if cython.compiled and not TYPE_CHECKING:
        fetch_ahead(numbers + index)


@cython.cfunc
@cython.nogil
def copy_bytes(target: p_u8, target_offset: i64, source: p_u8, source_offset: i64, count: i64) -> cython.void:
    if cython.compiled and not TYPE_CHECKING:
        memcpy(target + target_offset, source + source_offset, count)
    elif count:
        target[target_offset + count - 1] = source[source_offset + count - 1]  # A slice would not check.
        target[target_offset : target_offset + count] = source[source_offset : source_offset + count]


@cython.cfunc
def decode_utf8(data: p_u8, start: i64, length: i64) -> str:
    if cython.compiled and not TYPE_CHECKING:
        return PyUnicode_DecodeUTF8(cython.cast(cython.p_char, data + start), length, cython.NULL)
    else:
        return bytes(data[start : start + length]).decode()


@cython.cfunc
def string_of(code_points: p_u32, length: i64) -> str:
    if cython.compiled and not TYPE_CHECKING:
        return PyUnicode_FromKindAndData(4, code_points, length)
    else:
        return "".join(map(chr, code_points[:length]))


@cython.cfunc
@cython.nogil
def natural_log(number: f64) -> f64:
    return log(number)


@cython.cfunc
@cython.nogil
def log_of_one_plus(number: f64) -> f64:
    return log1p(number)


@cython.cfunc
@cython.nogil
def square_root(number: f64) -> f64:
    return sqrt(number)


@cython.cfunc
@cython.nogil
def power(base: f64, exponent: f64) -> f64:
    return sqrt(sqrt(base)) if exponent == 0.25 else pow(base, exponent)


@cython.cfunc
@cython.nogil
def lowest_bit(word: u64) -> u32:
    """Return the place of the lowest bit that is set, of which there must be one."""
    if cython.compiled and not TYPE_CHECKING:
        return count_trailing_zeros(word)
    else:
        return (word & -word).bit_length() - 1


@cython.cfunc
@cython.nogil
def bit_width(number: u64) -> u32:
    """Return how many bits a number below 2⁶³ needs."""
    if cython.compiled and not TYPE_CHECKING:
        return highest_set_bit(2 * number + 1)
    else:
        return number.bit_length()
