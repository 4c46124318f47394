import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_store.readers.values import parse_value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2024", 2024),
        ("0", 0),
        ("-3", -3),
        ("9223372036854775807", 2**63 - 1),
        ("19.90", 19.9),
        ("2.0", 2.0),
        ("-.5", -0.5),
        ("1e-05", 0.00001),
        ("1.5E+10", 1.5e10),
        ("true", True),
        ("FALSE", False),
        ("null", None),
    ],
)
def test_values(text, value):
    assert parse_value(text) == value
    assert type(parse_value(text)) is type(value)


@pytest.mark.parametrize(
    "text",
    [
        *("", "007", "00.5", "+49", "-0", "1e5", "1,5", "1_000", "1.", "1.2.3", " 1", "1\n", "٣", "0x1f"),
        *("nan", "inf", "1e+999", "1e-999", "0.12345678901234567890", "9223372036854775808", "Null", "yes"),
        pytest.param("9" * 5000, id="5000 digits"),
    ],
)
def test_what_a_number_would_alter_stays_text(text):
    assert parse_value(text) == text


@given(st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(2**63), 2**63 - 1))
def test_every_number_that_python_prints_is_read_back(number):
    assert parse_value(repr(number)) == number
