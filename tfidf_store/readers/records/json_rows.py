"""The objects of JSON Lines or of a JSON array, one at a time.

The standard parser is used because it keeps big integers exact and can start in the middle of a block.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from tfidf_store.readers.records.blocks import MAX_RECORD_CHARACTERS, BadRecordError, record_too_large

_SEPARATORS = re.compile(r"[\s,\ufeff]*")
_LONGEST_TOKEN = len(r"\ud83d\ude00")


def json_rows(blocks: Iterator[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object with the line on which it begins."""
    parse = json.JSONDecoder().raw_decode
    text, at, line = "", 0, 1
    in_array = False
    while True:
        if at == 0 and (rows := _all_whole_lines(text)):
            yield from enumerate(rows, start=line)
            at, line = text.rfind("\n") + 1, line + len(rows)
        if text.startswith("{", at):
            try:
                row, end = parse(text, at)
            except (ValueError, RecursionError) as error:
                longer = _extended(text[at:], blocks, line) if _may_go_on(error) else None
                if longer is None:
                    raise BadRecordError(_explain(error, at, line), line) from None
                text, at = longer, 0
                continue
            yield line, row
        elif at == len(text):
            text, at = _extended("", blocks, line) or "", 0
            if not text:
                break
            continue
        elif text[at] == ("]" if in_array else "["):
            in_array, end = not in_array, at + 1
        elif (separators := _SEPARATORS.match(text, at)) and separators[0]:
            end = separators.end()
        else:
            found = text[at : at + 20].splitlines()[0]
            raise BadRecordError(f"{found!r} is not a JSON object; write each record as {{...}}", line)
        line += text.count("\n", at, end)
        at = end
    if in_array:
        raise BadRecordError("truncated: the JSON array is never closed; fetch or write it again", line)


def _all_whole_lines(text: str) -> list[dict[str, Any]]:
    """Parse a block's lines in one call, which is faster, if each is one object. Otherwise return none."""
    lines = text.split("\n")[:-1]
    try:
        rows = json.loads("[" + ",\n".join(lines) + "]")
    except (ValueError, RecursionError):
        return []
    return rows if len(rows) == len(lines) and set(map(type, rows)) == {dict} else []


def _may_go_on(error: Exception) -> bool:
    """Whether the parser only ran into the end of the block."""
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated string") or error.pos >= len(error.doc) - _LONGEST_TOKEN
    )


def _extended(rest: str, blocks: Iterator[str], line: int) -> str | None:
    """Return the rest with as much again after it, so a long record is parsed few times; None at the end."""
    if len(rest) > MAX_RECORD_CHARACTERS:
        raise record_too_large(line)
    parts, length = [rest], len(rest)
    try:
        for block in blocks:
            parts.append(block)
            length += len(block)
            if length >= min(2 * len(rest), MAX_RECORD_CHARACTERS):
                break
    except BadRecordError as error:
        error.line = line + sum(part.count("\n") for part in parts)
        raise
    return "".join(parts) if length > len(rest) else None


def _explain(error: Exception, start: int, line: int) -> str:
    if isinstance(error, RecursionError):
        return "the record is nested too deeply; flatten it"
    if not isinstance(error, json.JSONDecodeError):
        return "a number has thousands of digits; put it in quotes"
    line += error.doc.count("\n", start, error.pos)
    return f"not valid JSON ({error.msg.removesuffix(' at')} at line {line}); correct or remove the record"
