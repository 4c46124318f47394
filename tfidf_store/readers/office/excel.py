"""An .xlsx workbook.

office-oxide reads all of it, hidden rows and comments too, in little memory. It gets times and custom number
formats wrong, so anydoc writes those cells out first.
"""

import io
import re
import zipfile
from html import escape
from typing import Any

import anydoc
import office_oxide
from lxml import etree

from tfidf_store.readers.file_text import FileText, with_newlines
from tfidf_store.readers.markup.text_builder import CELL
from tfidf_store.readers.office.package import Package

_TIME_FORMATS = {"18", "19", "20", "21", "22", "45", "46", "47"}
_NUMBER_CELL = re.compile(
    rb"<(?P<prefix>(?:\w++:)?)c(?=[^>]*? s=[\"'](?P<style>\d++))(?![^>]*? t=[\"'][^n])[^>]*+(?<!/)>\s*+"
    rb"(?:<(?P=prefix)f\b[^>]*+>(?:[^<]*+</(?P=prefix)f>)?\s*+)?"
    rb"<(?P=prefix)v>(?P<value>[-+.\deE]++)</(?P=prefix)v>"
)
_POSITION = re.compile(rb" r=[\"']\w++[\"']")
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_", re.IGNORECASE)  # Control characters, and the underscore.
_BETWEEN_CELLS = re.compile(r"\t++")
_BATCH_CELLS = 20_000
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"

_Number = tuple[bytes, bytes]
"""A cell's style and value."""


def read_excel(package: Package) -> FileText:
    styles, changed = _misread_styles(package), {}
    for name in package.namelist():
        if styles and name.startswith("xl/worksheets/") and name.endswith(".xml"):
            changed[name] = _with_numbers_as_shown(package, package.read(name), styles)
        elif name.startswith("xl/drawings/") and name.endswith(".xml"):
            changed[name] = _with_whole_text_boxes(package.xml(name))
    text = office_oxide.Document.from_bytes(package.copy_of_xml(changed), "xlsx").plain_text()
    text = with_newlines(_ESCAPE.sub(lambda code: chr(int(code[1], 16) or ord(" ")), text))
    return FileText("\n".join(_BETWEEN_CELLS.sub(CELL, line.strip("\t")) for line in text.split("\n")))


def _misread_styles(package: Package) -> set[bytes]:
    root = package.xml("xl/styles.xml")
    formats = _TIME_FORMATS | {custom.get("numFmtId") for custom in root.iterfind("{*}numFmts/{*}numFmt")}
    styles = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % number for number, style in styles if style.get("numFmtId") in formats}


def _with_numbers_as_shown(package: Package, sheet: bytes, styles: set[bytes]) -> bytes:
    cells = (cell for cell in _NUMBER_CELL.finditer(sheet) if cell["style"] in styles)
    numbers = list({(cell["style"], cell["value"]) for cell in cells})
    shown: dict[_Number, str] = {}
    for start in range(0, len(numbers), _BATCH_CELLS):
        shown |= _as_shown(package, numbers[start : start + _BATCH_CELLS])

    def as_text(cell: re.Match[bytes]) -> bytes:
        if not (text := shown.get((cell["style"], cell["value"]))):
            return cell[0]
        prefix, position = cell["prefix"], b"".join(_POSITION.findall(cell[0])[:1])
        return b'<%bc%b t="str"><%bv>%b</%bv>' % (prefix, position, prefix, escape(text).encode(), prefix)

    return _NUMBER_CELL.sub(as_text, sheet) if shown else sheet


def _as_shown(package: Package, numbers: list[_Number]) -> dict[_Number, str]:
    """Have anydoc read a workbook of these numbers alone, each beside its index."""
    rows = b"".join(
        b'<row><c><v>%d</v></c><c s="%b"><v>%b</v></c></row>' % (index, *number)
        for index, number in enumerate(numbers)
    )
    epoch = b"".join(map(etree.tostring, package.xml("xl/workbook.xml").iterfind("{*}workbookPr"))).decode()
    parts: dict[str, str | bytes] = {
        "_rels/.rels": _relationships(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _relationships(worksheet="sheet.xml", styles="styles.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}">{epoch}'
        '<sheets><sheet name="a" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/sheet.xml": f'<worksheet xmlns="{_MAIN}"><sheetData>{rows.decode()}</sheetData></worksheet>',
        "xl/styles.xml": package.read("xl/styles.xml"),
    }
    book = io.BytesIO()
    with zipfile.ZipFile(book, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    tables = (block.table for block in anydoc.to_document(book.getvalue(), "xlsx").blocks if block.table)
    texts = ([_text(slot) for slot in row] for table in tables for row in table.grid)
    return {numbers[int(index)]: "".join(text) for index, *text in texts}


def _relationships(**targets: str) -> str:
    listed = "".join(
        f'<Relationship Id="{kind}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def _text(slot: anydoc.CellSlot) -> str:
    blocks = slot.cell.blocks if slot.cell else []
    return "".join(inline.text or "" for block in blocks for inline in block.content or [])


def _with_whole_text_boxes(drawing: Any) -> bytes:
    """Put each box's text in its first run, as office-oxide drops the spaces between runs."""
    for box in drawing.iter("{*}txBody"):
        text = "".join(piece.text or "\n" for piece in box.iter("{*}p", "{*}br", "{*}t"))
        for run in box.iter("{*}t"):
            run.text, text = text.strip(), ""
    return etree.tostring(drawing, encoding="utf-8")
