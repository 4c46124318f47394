"""Reads the dates and times of ISO 8601, as programs and spreadsheets spell them.

A day is a number such as 20240131. A time without a zone is in UTC.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u8s
from tfidf_store.kernel.base.types import bint, i64, p_u8, u8

DATE_BYTES = cython.declare(i64, 10)
INSTANT_BYTES = cython.declare(i64, 18)
DAY_SECONDS = cython.declare(i64, 86400)
SECOND_NANOS = cython.declare(i64, 1_000_000_000)


@cython.cfunc
@cython.nogil
def days_of_month(year: i64, month: i64) -> i64:
    if month == 2:
        return 29 if year % 4 == 0 and (year % 100 != 0 or year % 400 == 0) else 28
    return 30 if month in (4, 6, 9, 11) else 31


@cython.cfunc
@cython.nogil
def day_after(day: i64) -> i64:
    if day % 100 < days_of_month(day // 10000, day // 100 % 100) or day >= 99991231:  # Keeps four digits.
        return day + 1
    return (day // 100 + 1) * 100 + 1 if day % 10000 < 1200 else (day // 10000 + 1) * 10000 + 101


@cython.cfunc
@cython.nogil
def day_before(day: i64) -> i64:
    if day % 100 > 1:
        return day - 1
    month: i64 = day // 100 - 1 if day % 10000 > 101 else max(day // 10000 - 1, 0) * 100 + 12
    return 100 * month + days_of_month(month // 100, month % 100) if day > 101 else day


@cython.final
@cython.cclass
class Moment:
    """The date or time that was last read."""

    day: i64
    """The day as it is written, in the time's own zone."""
    has_clock: bint
    utc_day: i64
    nanos: i64
    """How far into `utc_day` it is. A date has -1."""
    data: p_u8
    at: i64
    end: i64
    instant_buffer: bytearray
    instant: p_u8

    def __init__(self) -> None:
        self.instant_buffer = bytearray(b"0000-00-00\xff".ljust(INSTANT_BYTES + 8, b"\0"))
        self.instant = u8s(self.instant_buffer)

    @cython.cfunc
    @cython.nogil
    def read(self, data: p_u8, start: i64, end: i64) -> bint:
        """Say whether some text is a date or a time."""
        if end - start < DATE_BYTES or data[start + 4] != ord("-") or data[start + 7] != ord("-"):
            return False
        self.data = data
        self.at = start
        self.end = end
        year: i64 = self._digits(4)
        month: i64 = self._digits(2) if self._skip(ord("-")) else -1
        day: i64 = self._digits(2) if self._skip(ord("-")) else -1
        if year < 1 or not 1 <= month <= 12 or not 1 <= day <= days_of_month(year, month):
            return False
        self.day = self.utc_day = 10000 * year + 100 * month + day
        self.nanos = -1
        self.has_clock = self.at < end
        return not self.has_clock or ((self._skip(ord("T")) or self._skip(ord(" "))) and self._read_clock())

    @cython.cfunc
    @cython.nogil
    def spell_instant(self) -> cython.void:
        """Put in `instant` the bytes that all spellings share, and that sort by time. No text has them."""
        rest: i64 = self.utc_day
        i: i64
        for i in range(DATE_BYTES - 1, -1, -1):
            if i != 4 and i != 7:
                self.instant[i] = ord("0") + rest % 10
                rest //= 10
        for i in range(7):
            self.instant[INSTANT_BYTES - 1 - i] = (self.nanos + 1) >> 8 * i & 0xFF

    @cython.cfunc
    @cython.nogil
    def _read_clock(self) -> bint:
        hour: i64 = self._digits(2)
        hour = self._digits(1) if hour < 0 else hour
        seconds: i64 = self._minutes_and_seconds()
        fraction: i64 = self._fraction() if self._skip(ord(".")) or self._skip(ord(",")) else 0
        self._skip(ord(" "))
        is_afternoon: bint = self._skip(ord("P"))
        if is_afternoon or self._skip(ord("A")):
            hour = hour % 12 + 12 * is_afternoon if self._skip(ord("M")) and 0 <= hour <= 12 else -1
            self._skip(ord(" "))
        if not 0 <= hour < 24 or seconds < 0:
            return False
        seconds += 3600 * hour
        if self._skip(ord("U")):
            if not (self._skip(ord("T")) and self._skip(ord("C"))):
                return False
        else:
            self._skip(ord("Z"))
        is_east: bint = self._skip(ord("+"))
        if is_east or self._skip(ord("-")):
            hour = self._digits(2)
            offset: i64 = self._minutes_and_seconds()
            if not 0 <= hour < 24 or offset < 0:
                return False
            seconds += (3600 * hour + offset) * (-1 if is_east else 1)
        if not 0 <= seconds < DAY_SECONDS:
            self.utc_day = day_before(self.day) if seconds < 0 else day_after(self.day)
        self.nanos = (seconds + DAY_SECONDS) % DAY_SECONDS * SECOND_NANOS + fraction
        return self.at == self.end

    @cython.cfunc
    @cython.nogil
    def _minutes_and_seconds(self) -> i64:
        """Return them in seconds, or -1. Either may be left out, and so may their colons."""
        total: i64 = 0
        _place: i64
        for _place in range(2):
            has_colon: bint = self._skip(ord(":"))
            part: i64 = self._digits(2)
            if part >= 60 or (has_colon and part < 0):
                return -1
            total = 60 * total + max(part, 0)
        return total

    @cython.cfunc
    @cython.nogil
    def _fraction(self) -> i64:
        nanos: i64 = 0
        worth: i64 = SECOND_NANOS
        digit: i64 = self._digits(1)
        while digit >= 0:
            worth //= 10
            nanos += worth * digit
            digit = self._digits(1)
        return nanos

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def _digits(self, count: i64) -> i64:
        """Step over so many digits and return their number, or else stay and return -1."""
        number: i64 = 0
        i: i64
        for i in range(self.at, self.at + count):
            if i >= self.end or not ord("0") <= self.data[i] <= ord("9"):
                return -1
            number = 10 * number + self.data[i] - ord("0")
        self.at += count
        return number

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def _skip(self, wanted: u8) -> bint:
        """Step over a sign, or over a capital letter in either case, and say whether it was there."""
        if self.at == self.end:
            return False
        found: u8 = self.data[self.at]
        is_there: bint = found == wanted or (wanted >= ord("A") and found == wanted + 32)
        self.at += is_there
        return is_there


@cython.cfunc
@cython.nogil
def compare_moments(a: Moment, b: Moment) -> i64:
    """Return a number below, at or above 0. A date equals any time on its day."""
    if not (a.has_clock and b.has_clock):
        return a.day - b.day
    return a.nanos - b.nanos if a.utc_day == b.utc_day else a.utc_day - b.utc_day
