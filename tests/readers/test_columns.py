import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_store.errors import InvalidInputError, UnreadableFileError
from tfidf_store.readers.records.reader import RecordReader


def column(cells, delimiter=",", beside="", **options):
    table = io.StringIO()
    rows = [("text", "value", "beside"), *(("words", cell, beside) for cell in cells)]
    csv.writer(table, delimiter=delimiter).writerows(rows)
    return [d.metadata["value"] for d in RecordReader(io.BytesIO(table.getvalue().encode()), **options)]


@pytest.mark.parametrize(
    "expected",
    [
        {"1,300.25": 1300.25, "1,300": 1300, "7": 7},
        {"1,300": 1.3, "12,5": 12.5, "1.300": 1300},
        {"1.234.567": 1234567, "1.234": 1234},
        {"1.234": 1.234, "2.500": 2.5},
        {"1\u202f300,25": 1300.25, "1 300": 1300, "1'300": 1300},
        {"12,34,567": 1234567},
        {"$12.50": 12.5, "$1,300": 1300, "-$3": -3, "($4.00)": -4.0, "5-": -5, "n/a": "n/a", "": ""},
        {"$3.499": 3.499},
        {"1.300 €": 1300, "−2,5 €": -2.5},
        {"5%": 5, "12.5 %": 12.5},
        {"１２．５": 12.5},
        {"31.01.2024": "2024-01-31", "01.02.2024": "2024-02-01", "1.2.2024": "2024-02-01"},
        {"01.02.24": "2024-02-01"},
        {"2/1/2024": "2024-02-01", "1/31/2024": "2024-01-31", "12/5/99": "1999-12-05"},
        {"2/1/2024": "2024-01-02", "31/1/2024": "2024-01-31", "2024-03-04": "2024-03-04"},
        {"1/31/2024 2:05 PM": "2024-01-31T14:05:00", "1/2/2024 12:00:09 am": "2024-01-02T00:00:09"},
        {"Jan 31, 2024": "2024-01-31", "1st March 2024": "2024-03-01", "05-Dec-23": "2023-12-05"},
        {"2024/1/31": "2024-01-31"},
        {"12": 12, "about 5": "about 5", "true": True, " padded ": " padded "},
    ],
    ids=lambda expected: next(iter(expected)),
)
def test_a_column_is_read_as_a_whole(expected):
    assert list(map(repr, column(expected))) == list(map(repr, expected.values()))


@pytest.mark.parametrize(
    "cells",
    [
        ["94105", "02134"],
        ["1.2.10", "2.0.1"],
        ["192.168.100.200"],
        ["555 123 456"],
        ["$5", "€5"],
        ["1,2", "3,4,5"],
        ["31/31/2024"],
        ["+49", "1e5", "9" * 30],
    ],
    ids=lambda cells: cells[0],
)
def test_what_only_looks_like_numbers_or_dates_stays_text(cells):
    assert column(cells) == cells


def test_a_year_that_may_be_in_either_century_is_refused():
    for cell in ("31-Jan-65", "1/31/65", "31.01.65 14:00"):
        with pytest.raises(UnreadableFileError, match=f"line 3: '{cell}' in the column 'value'.*four digits"):
            column(["31-Jan-85", cell])
    assert column(["31-Jan-85", "31-Jan-30", "31-Jan-2065"]) == ["1985-01-31", "2030-01-31", "2065-01-31"]
    assert column(["10-12-65", "A1", "B2"]) == ["10-12-65", "A1", "B2"]


def test_the_last_row_settles_the_first_and_a_typo_spoils_nothing():
    found = column(["01/02/2024"] * 2500 + ["1/2/20245", "13/02/2024"])
    assert found == ["2024-02-01"] * 2500 + ["1/2/20245", "2024-02-13"]


@pytest.mark.parametrize(
    ("cell", "delimiter", "option", "values"),
    [
        ("01/02/2024", ",", "dates", {"dmy": "2024-02-01", "mdy": "2024-01-02"}),
        ("1,300", ",", "decimal", {".": 1300, ",": 1.3}),
        ("1.300", ";", "decimal", {".": 1.3, ",": 1300}),
    ],
)
def test_an_ambiguous_column_is_named_with_the_option_that_settles_it(cell, delimiter, option, values):
    with pytest.raises(UnreadableFileError, match=f"line 3: '{cell}' in the column 'value'.*`{option}="):
        column(["", cell], delimiter)
    for choice, value in values.items():
        assert column([cell], delimiter, **{option: choice}) == [value]
    with pytest.raises(InvalidInputError, match=option):
        column([cell], **{option: "other"})


def test_a_columns_own_cells_come_before_the_option_and_that_before_other_columns():
    assert column(["01/02/2024"], beside="1/31/2024") == ["2024-01-02"]
    assert column(["01/02/2024"], beside="1/31/2024", dates="dmy") == ["2024-02-01"]
    assert column(["01/02/2024", "1/31/2024"], dates="dmy") == ["2024-01-02", "2024-01-31"]
    with pytest.raises(UnreadableFileError, match="ambiguous"):
        column(["01/02/2024", "1/31/2024", "31/1/2024"])


@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=4), st.sampled_from([",.", ".,", " ,"]))
def test_amounts_in_any_convention_are_read_back(cents, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert column(cells, ";") == [amount / 100 for amount in cents]
