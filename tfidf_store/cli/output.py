"""Writing to stdout and stderr: text made safe for people, and exact JSON for programs."""

import codecs
import io
import json
import os
import re
import sys
from collections.abc import Iterable

from tfidf_store.spreadsheets import as_cell

PROGRAM = "tfidf-store"

# Control characters, line separators, bidi overrides, and the surrogates of undecodable file names.
_UNSAFE_IN_JSON = "\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_UNSAFE = f"[\x00-\x1f{_UNSAFE_IN_JSON}]"
_ARGUMENT = r"`([a-z_]+)=(?:True|'([^'`]*)'|([0-9]+))?`"
_encode = json.JSONEncoder(ensure_ascii=False).encode


def prepare_streams() -> None:
    """Let a closed stream be an empty one, and a character that the encoding lacks be its escape."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Under PYTHONUNBUFFERED, each line of a long list would be a system call.
        sys.stdout.reconfigure(errors="backslashreplace", write_through=sys.stdout.isatty())


def is_terminal() -> bool:
    return sys.stdout.isatty()


def is_unicode() -> bool:
    return codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"


def safe(text: str) -> str:
    r"""Return text for one line, with all that a terminal would obey spelt out, as in `\x1b`."""
    return text if text.isprintable() else re.sub(_UNSAFE, _spelt_out, text)


def _spelt_out(found: re.Match[str]) -> str:
    """A byte of a file's name that is not UTF-8 is spelt as in its id."""
    escape = ascii(found[0])[1:-1]
    return escape.replace("udc", "x") if "\udc80" <= found[0] <= "\udcff" else escape


def size(byte_count: float) -> str:
    from rich.filesize import decimal

    return decimal(round(byte_count))


def notice(message: str, *, is_apart: bool = False) -> None:
    """Write to stderr. On a terminal, a blank line can set it apart from what was printed."""
    print("\n" * (is_apart and is_terminal()) + safe(with_flags(message)), file=sys.stderr)


def with_flags(message: str) -> str:
    """The library's messages spell an argument as `dry_run=True` or `text=`, in backticks. Name its flag."""

    def flag(found: re.Match[str]) -> str:
        return f"--{found[1].replace('_', '-')} {found[2] or found[3] or ''}".rstrip()

    return re.sub(_ARGUMENT, flag, message)


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{safe(line)}\n" for line in lines)


def print_rows(rows: Iterable[Iterable[str]]) -> None:
    """Print cells separated by tabs, so that a spreadsheet or a CSV reader takes each as one text."""
    sys.stdout.writelines("\t".join(map(_cell, row)) + "\n" for row in rows)


def _cell(text: str) -> str:
    text = as_cell(safe(text))
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text


def print_text(text: str) -> None:
    """Print a whole text: safely on a terminal, and anywhere else exactly, in UTF-8."""
    if is_terminal():
        lines = re.split(r"\r\n?|[\n\f]", text.rstrip("\r\n"))
        print_lines(line.expandtabs() for line in lines)
    else:
        _write_bytes(text.encode())


def print_ended_by_null(names: Iterable[str]) -> None:
    """Print names exactly, for `xargs -0`. A terminal gets them made safe."""
    _write_bytes(b"".join(os.fsencode(safe(name) if is_terminal() else name) + b"\0" for name in names))


def _write_bytes(data: bytes) -> None:
    sys.stdout.flush()
    unwritten = memoryview(data)
    while unwritten:  # Unbuffered, a write may take only a part.
        unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]


class JsonOutput(io.StringIO):
    """Passes JSON on to stdout, with escapes for what a terminal would obey or the encoding lacks."""

    def write(self, text: str) -> int:
        if not text.isascii() or "\x7f" in text:
            risky = f"[{_UNSAFE_IN_JSON}]+" if is_unicode() else "[^\x00-\x7e]+"
            text = re.sub(risky, lambda found: json.dumps(found[0])[1:-1], text)
        return sys.stdout.write(text)


def print_json(value: object) -> None:
    JsonOutput().write(f"{_encode(value)}\n")


def print_json_array(items: Iterable[object]) -> None:
    """Print an array with an item on each line, without holding it all."""
    output, is_empty = JsonOutput(), True
    for item in items:
        output.write(("[\n  " if is_empty else ",\n  ") + _encode(item))
        is_empty = False
    output.write("[]\n" if is_empty else "\n]\n")


def print_strings(strings: Iterable[str], as_json: bool) -> None:
    (print_json_array if as_json else print_lines)(strings)
