"""The YAML block that opens a Markdown file."""

import json
import re
from typing import Any

from tfidf_store.models import MAX_METADATA_DEPTH, Metadata
from tfidf_store.readers.file_text import FileText, HeadingLine
from tfidf_store.readers.values import parse_value

MAX_FRONT_MATTER_CHARACTERS = 100_000

_BLOCK = re.compile(r"---[ \t]*\n(?P<yaml>.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_INDENT = re.compile(r"^ *+\t[ \t]*+", re.MULTILINE)
_SURROGATE_PAIR = re.compile(r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
_ENTRY = re.compile(r"^([\w-]++):[ \t]++(.+)", re.MULTILINE)
_NEXT_ENTRY = re.compile(r"\n(?=[^\s#-])")
_FARTHEST_WORD = 500
"""How far on a value's next word is looked for. One with an escape in it is never found."""
_SEPARATORS = {"tags": r"[,\s]", "aliases": ","}
_NAMES = ("title", *_SEPARATORS)
"""The keys whose values are text as it is written, but for its spacing."""
_HASH = re.compile(r"""(?<=[^\s\]"'])[ \t]++(?=#\w)""")
_SEARCHED = ("aliases", "tags", "keywords", "description", "summary")


def split_front_matter(text: str) -> tuple[FileText, str]:
    """Return what the front matter says, as a text of as many lines, and the rest of the file.

    A block that is no valid mapping is left in the rest, where its words can still be found.
    """
    block = _BLOCK.match(text, 0, MAX_FRONT_MATTER_CHARACTERS)
    fields = None if block is None else _fields(block["yaml"] or "")
    if block is None or fields is None:
        return FileText(""), text

    title = " ".join(_strings(fields.pop("title", None)))
    for key, separator in _SEPARATORS.items():
        if key in fields:
            names = re.split(separator, fields[key]) if isinstance(fields[key], str) else fields[key]
            fields[key] = [name.removeprefix("#") for name in _strings(names) if name]
    searched = {key: ", ".join(_strings(fields.get(key))) for key in _SEARCHED}
    entries, line = [], 0
    headings: list[HeadingLine] = []
    for entry in _NEXT_ENTRY.split(block[0]):
        key, _, source = entry.partition(":")
        if title and not headings and key.rstrip() == "title":
            headings.append(HeadingLine(line, 1, title, 0))
        entries.append("\n" * key.count("\n") + _on_its_lines(searched.pop(key.rstrip(), ""), source))
        line += entry.count("\n") + 1
    front = FileText("\n".join(entries), title or None, metadata=fields, headings=tuple(headings))
    return front, text[block.end() :]


def _on_its_lines(value: str, source: str) -> str:
    """Break a value into as many lines as its YAML has, with each word on the line that it was written on."""
    lines: list[list[str]] = [[] for _ in range(source.count("\n") + 1)]
    line = at = 0
    for word in value.split():
        if (found := source.find(bare := word.rstrip(","), at, at + _FARTHEST_WORD + len(word))) >= 0:
            line, at = line + source.count("\n", at, found), found + len(bare)
        lines[line].append(word)
    return "\n".join(map(" ".join, lines))


def _strings(value: Any) -> list[str]:
    if isinstance(value, list):  # A link such as [[Note]] is a list in a list.
        return [string for item in value for string in _strings(item)]
    return [" ".join(str(value).split())] if isinstance(value, str | int | float) else []


def _fields(source: str) -> Metadata | None:
    if not source.strip():
        return {}
    # JSON's way to escape an emoji gives two surrogates, which libyaml refuses.
    source = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), source)
    source = "\n".join(map(_with_hashes_as_text, _NEXT_ENTRY.split(source)))
    fields = _mapping(source)
    return _mapping(_as_valid_yaml(source)) if fields is None else fields


def _with_hashes_as_text(entry: str) -> str:
    """In `tags: #bread` or `title: Invoice #2041`, # starts no comment. After a no-break space it cannot."""
    return _HASH.sub("\\g<0>\xa0", entry) if entry.partition(":")[0].rstrip() in _NAMES else entry


def _as_valid_yaml(source: str) -> str:
    """Mend what people type: tabs that indent, and values that need quotes, as in `title: Bread: a guide`."""

    def quoted(entry: re.Match[str]) -> str:
        value = entry[2].strip().strip("[]") if entry[1] in _SEPARATORS else entry[2].strip()
        return entry[0] if _mapping(entry[0]) else f"{entry[1]}: {json.dumps(value, ensure_ascii=False)}"

    return _ENTRY.sub(quoted, _INDENT.sub(lambda indent: indent[0].expandtabs(4), source))


def _mapping(source: str) -> Metadata | None:
    """Return the fields of a valid mapping, or None."""
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    depth = 0
    try:
        for event in yaml.parse(source, loader):  # Composing recurses in C, which deep nesting would crash.
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_METADATA_DEPTH:
                return None
        node = yaml.compose(source, loader)
        return _Converter().fields(node, 1) if isinstance(node, yaml.MappingNode) else None
    except (yaml.YAMLError, ValueError):
        return None


class _Converter:
    """Types values by our own rule: YAML's makes `no` false, `007` seven and `12:30` 750."""

    def __init__(self) -> None:
        self._characters = 0

    def fields(self, node: Any, depth: int) -> Metadata:
        fields = {}
        for key, item in node.value:
            name = self._value(key, depth, as_written=True)
            if not isinstance(name, str):
                raise ValueError("a key is not text")
            fields[name] = self._value(item, depth + 1, as_written=name in _NAMES)
        return fields

    def _value(self, node: Any, depth: int, as_written: bool) -> Any:
        self._characters += 1 + len(node.value)
        if depth > MAX_METADATA_DEPTH or self._characters > 2 * MAX_FRONT_MATTER_CHARACTERS:
            raise ValueError("nested too deeply, or multiplied by aliases")
        if node.id == "sequence":
            return [self._value(item, depth + 1, as_written) for item in node.value]
        if node.id == "mapping":
            return self.fields(node, depth)
        if node.style:
            return node.value
        if node.value in ("", "~", "null"):
            return None
        return node.value if as_written else parse_value(node.value)
