import io
import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from tfidf_store import Document, Store
from tfidf_store.cli.app import run


class Stream(io.TextIOWrapper):
    def __init__(self, data=b"", encoding="utf-8", is_terminal=False):
        super().__init__(io.BytesIO(data), encoding=encoding, newline="")
        self.is_terminal = is_terminal

    def isatty(self):
        return self.is_terminal

    def written(self, encoding):
        self.flush()
        return self.buffer.getvalue().decode(encoding)


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        assert self.code == 0, self.err
        return self.out.splitlines()

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def fails(self, code, cause):
        return (self.code, self.err.count("\n")) == (code, 1) and cause in self.err


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """It passes for a mount point, so that no test finds a store above it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TFIDF_STORE_DB", raising=False)
    monkeypatch.delenv("TFIDF_STORE_COLLECTION", raising=False)
    monkeypatch.setattr(
        os.path, "ismount", lambda path, real=os.path.ismount: path == str(tmp_path) or real(path)
    )
    monkeypatch.setenv("TERM", "xterm")


@pytest.fixture
def cli():
    """Run a command in this process: through pipes, or on a terminal if `columns` is given."""

    def invoke(*arguments, stdin=b"", columns=None, colour=False, encoding="utf-8", is_typed=False):
        out, err = Stream(b"", encoding, bool(columns)), Stream(is_terminal=bool(columns))
        with pytest.MonkeyPatch.context() as patch:
            for name, stream in (
                ("stdin", Stream(stdin, is_terminal=is_typed)),
                ("stdout", out),
                ("stderr", err),
            ):
                patch.setattr(sys, name, stream)
            patch.setenv("COLUMNS", str(columns or 80))
            patch.setenv("NO_COLOR", "" if colour else "1")
            code = run(list(map(str, arguments)))
        return Result(code, out.written("utf-8"), err.written("utf-8"))

    return invoke


@pytest.fixture
def store():
    with Store("tfidf-store.db") as store:
        yield store


@pytest.fixture
def pets(store):
    store.add_many(
        [
            Document("cats chase mice", id="a", title="Hunters", metadata={"year": 2019, "tags": ["x", "y"]}),
            Document("first line\ncats and cats like dogs", id="b", metadata={"year": 2024, "zip": "007"}),
            Document("dogs bark at night", id="7", metadata={"year": 2024, "zip": "10", "by": {"n": "Al"}}),
        ]
    )
    return store


@pytest.fixture
def write():
    def write(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write
