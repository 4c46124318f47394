import io
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pytest

from tfidf_store.errors import InvalidInputError
from tfidf_store.readers.records.frames import frame_lines
from tfidf_store.readers.records.reader import RecordReader

pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")


def read(frame, **fields):
    return list(RecordReader(io.BytesIO(b"".join(frame_lines(frame))), name="f.jsonl", **fields))


@pytest.mark.parametrize("library", [pandas, polars], ids=["pandas", "polars"])
def test_missing_values_timestamps_and_whole_number_ids(library):
    frame = library.DataFrame(
        {
            "key": [7.0, None],
            "text": ["café", None],
            "price": [1.5, float("nan")],
            "at": [datetime(2024, 1, 31, 14, 5, tzinfo=UTC), None],
            "day": [date(2024, 1, 31), None],
            "took": [timedelta(minutes=1), None],
            "exact": [Decimal("12.50"), None],
            "tags": [["a", "b"], None],
            "sold": [True, None],
        }
    )
    full, empty = read(frame, id="key")
    assert (full.id, full.text, empty.id, empty.text) == ("7", "café", "f.jsonl#2", "")
    assert full.metadata == {
        "price": 1.5,
        "at": "2024-01-31T14:05:00+00:00",
        "day": "2024-01-31",
        "took": 60,
        "exact": 12.5,
        "tags": ["a", "b"],
        "sold": True,
    }
    assert empty.metadata == dict.fromkeys(full.metadata)


def test_what_only_pandas_has():
    frame = pandas.DataFrame(
        {
            "id": [2**60 + 1, 5],
            "text": pandas.Categorical(["a", "b"]),
            2024: pandas.array([1, None], dtype="Int64"),
            "vector": [np.array([1, 2]), [np.float32(0.5), pandas.NA, pandas.NaT]],
        }
    )
    assert [(d.id, d.text, d.metadata) for d in read(frame.set_index("id"))] == [
        (str(2**60 + 1), "a", {"2024": 1, "vector": [1, 2]}),
        ("5", "b", {"2024": None, "vector": [0.5, None, None]}),
    ]


def test_arrays_of_times_in_nanoseconds():
    times, spans = np.array(["2024-01-31T14:05", "NaT"], "datetime64[ns]"), np.array([2 * 10**9], "m8[ns]")
    [document] = read(pandas.DataFrame({"text": ["a"], "times": [times], "spans": [spans]}))
    assert document.metadata == {"times": ["2024-01-31T14:05:00", None], "spans": [2]}


def test_every_row_of_a_long_frame_in_its_order():
    frame = pandas.DataFrame({"text": map(str, range(2500))})[::-1]
    assert [int(document.text) for document in read(frame)] == list(reversed(range(2500)))


def test_what_cannot_be_imported():
    causes = {
        "column 'raw' holds a value of type bytes": polars.DataFrame({"text": ["a"], "raw": [b"x"]}),
        "one name": pandas.DataFrame([["a", "b"]], columns=["text", "text"]),
        "collect a lazy one": polars.LazyFrame({"text": ["a"]}),
        "cannot import a Series": pandas.Series(["a"]),
    }
    for cause, frame in causes.items():
        with pytest.raises(InvalidInputError, match=cause):
            read(frame)
