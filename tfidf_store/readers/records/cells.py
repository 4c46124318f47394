"""What a table's cell may mean, as spreadsheets write numbers and dates in different countries."""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from tfidf_store.readers.values import Value, parse_value

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy")
ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class Readings(NamedTuple):
    """A cell's value under each convention that it fits: a decimal mark, or an order of day and month."""

    values: dict[str, Value]
    unit: str = ""
    """Its currency or percent sign."""
    lacks_century: bool = False


_SPACES = " \u00a0\u202f\u2009"
_UNIT = r"(?:[A-Z]{0,2}\$|[¢£¥\u20a0-\u20bf%]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|kr\.?|zł|Kč)"
_AMOUNT = re.compile(
    rf"(?P<bracket>\()?(?P<sign>[-−])?(?:(?P<before>{_UNIT})\s*)?(?P<later_sign>[-−])?"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,'’{_SPACES}]*[0-9])?(?:[eE][-+][0-9]+)?)"
    rf"(?P<last_sign>-)?(?:\s*(?P<after>{_UNIT}))?(?(bracket)\))"
)
_DIGITS = {
    mark: re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?P<group>[{other}'’{_SPACES}])"
        r"(?:[0-9]{3}(?P=group)|[0-9]{2}(?=,),)*[0-9]{3})"  # India groups by two, but for the last three.
        rf"(?P<fraction>[{mark}][0-9]+)?(?P<exponent>[eE].+)?"
    )
    for mark, other in (DECIMAL_MARKS, DECIMAL_MARKS[::-1])
}
_ADDRESS_OR_PHONE = re.compile(r"[0-9]{1,3}(?:\.[0-2][0-9]{2}){3}|[0-9]{3}(?: [0-9]{3}){2}")

_DATE = re.compile(
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
    r"(?P<first>[0-9]{1,4}|[A-Za-z]{3,9})(?:st|nd|rd|th)?(?P<gap>[-/ ]|\. ?)"
    r"(?P<second>[0-9]{1,2}|[A-Za-z]{3,9})(?:st|nd|rd|th)?(?:(?P=gap)|[.,]? )(?P<third>[0-9]{1,4})"
    r"(?:,? +(?P<time>[0-9]{1,2}:[0-9]{2}(?P<seconds>:[0-9]{2})?)\s*(?P<half>[AaPp][Mm])?)?"
)
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: str(number) for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)
}
_LONGEST = 50
_YEARS_AHEAD = 10
"""A year of two digits that would lie further ahead than this may as well be in the last century."""
_FROM_FULL_WIDTH = {0xFEE0 + code: code for code in range(0x21, 0x7F)}


def readings(cell: str) -> Readings:
    """Return what a cell without padding may mean. Dates become ISO text."""
    cell = cell if cell.isascii() else cell.translate(_FROM_FULL_WIDTH)
    if len(cell) > _LONGEST or _ADDRESS_OR_PHONE.fullmatch(cell):
        return Readings({})
    if ISO_DATE.match(cell):
        return Readings(dict.fromkeys(DATE_ORDERS, cell))
    if (amount := _AMOUNT.fullmatch(cell)) and (numbers := _numbers(amount)).values:
        return numbers
    return _dates(date) if (date := _DATE.fullmatch(cell)) else Readings({})


def _numbers(amount: re.Match[str]) -> Readings:
    sign = "-" if amount["bracket"] or amount["sign"] or amount["later_sign"] or amount["last_sign"] else ""
    unit = (amount["before"] or "") + (amount["after"] or "")
    values: dict[str, Value] = {}
    for mark, digits in _DIGITS.items():
        if found := digits.fullmatch(amount["digits"]):
            whole = found["whole"].replace(found["group"] or "_", "")
            number = parse_value(
                sign + whole + (found["fraction"] or "").replace(",", ".") + (found["exponent"] or "")
            )
            if not isinstance(number, str):
                values[mark] = number
    if unit not in ("", "%") and len(set(values.values())) > 1:  # $1,300 is not a dollar and 300 thousandths.
        values.pop("," if "," in amount["digits"] else ".")
        if amount["before"] == "$" and "." in amount["digits"]:  # But fuel may cost $3.499.
            values["."] = parse_value(sign + amount["digits"])
    return Readings(values, unit)


def _dates(date: re.Match[str]) -> Readings:
    first, second, third = date["first"], date["second"], date["third"]
    if len(first) == 4 and first.isdigit():
        fields = dict.fromkeys(DATE_ORDERS, (first, second, third))
    elif first.isalpha():
        fields = dict.fromkeys(DATE_ORDERS, (third, first, second))
    elif second.isalpha():
        fields = dict.fromkeys(DATE_ORDERS, (third, second, first))
    elif date["gap"] == " " or (len(third) < 4 and date["gap"] != "/" and len(first + second) < 4):
        return Readings({})  # More likely a version or a code, such as 1.2.10.
    else:
        fields = {"dmy": (third, second, first), "mdy": (third, first, second)}
        if "." in date["gap"]:  # No country puts the month first with dots.
            del fields["mdy"]

    values: dict[str, Value] = {}
    for order, (year, month, day) in fields.items():
        with suppress(ValueError):
            values[order] = _iso(year, _MONTH_NUMBERS.get(month.lower(), month), day, date)
    is_short = len(fields["dmy"][0]) == 2
    last_year = datetime.now().year + _YEARS_AHEAD
    return Readings(values, "", is_short and any(int(str(each)[:4]) > last_year for each in values.values()))


def _iso(year: str, month: str, day: str, date: re.Match[str]) -> str:
    if len(year) not in (2, 4):
        raise ValueError("not a year")
    full_year = int(year) if len(year) == 4 else datetime.strptime(year, "%y").year
    hour, *rest = map(int, (date["time"] or "0:0").split(":"))
    if date["half"]:
        hour = hour % 12 + (12 if date["half"].lower() == "pm" else 0)
    moment = datetime(full_year, int(month), int(day), hour, rest[0], rest[1] if date["seconds"] else 0)
    return moment.isoformat() if date["time"] else moment.date().isoformat()
