"""A Jupyter notebook's cells, and the text that they printed."""

import json
from collections.abc import Iterator
from typing import Any

from tfidf_store.readers.file_text import FileText, damaged, joined, with_newlines
from tfidf_store.readers.markup.headings import markdown_headings
from tfidf_store.readers.markup.markdown import with_opening_heading_as_title, without_embedded_files
from tfidf_store.readers.markup.plain import without_colours


def read_notebook(source: str) -> FileText:
    try:
        notebook = json.loads(source)
        found = joined(part for cell in _cells(notebook) for part in _parts(cell))
        title = notebook.get("metadata", {}).get("title")
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise damaged("notebook") from error
    return with_opening_heading_as_title(found._replace(title=title if isinstance(title, str) else None))


def _cells(notebook: Any) -> list[Any]:
    """Before format 4, cells were kept in worksheets."""
    return [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]


def _parts(cell: Any) -> Iterator[FileText]:
    """Yield each text of a cell. Any of them may be saved as a list of lines."""
    source = _text(cell.get("source") or cell.get("input") or "")
    yield FileText(source, headings=markdown_headings(source) if cell["cell_type"] == "markdown" else ())
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        printed = output.get("text") or data.get("text/markdown") or data.get("text/plain") or ""
        if "ename" in output:
            printed = f"{output['ename']}: {output['evalue']}"
        if not any(kind.startswith("image/") for kind in data):  # Its text is only "<Figure size ...>".
            yield FileText(without_colours(_text(printed)))


def _text(lines: str | list[str]) -> str:
    return without_embedded_files(with_newlines("".join(lines))).strip("\n")
