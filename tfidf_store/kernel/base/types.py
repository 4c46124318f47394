"""The kernel's C types, as plain Python sees them. The build declares each name by the C type in its comment.

A pointer is only ever indexed, so here it is the buffer itself, and a read past its end is an IndexError.
"""

from typing import Any, TypeAlias

u8: TypeAlias = int  # cython.uchar
u32: TypeAlias = int  # cython.uint
u64: TypeAlias = int  # cython.ulonglong
i64: TypeAlias = int  # cython.longlong
f64: TypeAlias = float  # cython.double
bint: TypeAlias = bool  # cython.bint
Character: TypeAlias = str  # cython.Py_UCS4

p_u8: TypeAlias = list[int]  # cython.p_uchar
p_u32: TypeAlias = list[int]  # cython.p_uint
p_u64: TypeAlias = list[int]  # cython.p_ulonglong
p_f32: TypeAlias = list[float]  # cython.p_float
p_f64: TypeAlias = list[float]  # cython.p_double
p_object: TypeAlias = list[Any]  # cython.pp_void

Array: TypeAlias = Any
"""An `array.array`, or another buffer. To the build it is any Python object."""
