"""Word, PowerPoint and Excel files, OpenDocument, RTF and EPUB, told apart by their content.

anydoc reads most. Word and Excel go to office-oxide, which also reads headers and comments, in less memory.
"""

import codecs
import io
import os
import re
import zipfile
import zlib
from typing import IO

import anydoc
import office_oxide
from lxml import etree

from tfidf_store.errors import UnreadableFileError
from tfidf_store.readers.file_text import FileText, damaged, encrypted, too_large
from tfidf_store.readers.markup.html import read_html
from tfidf_store.readers.markup.text_builder import CELL, LINE, PARAGRAPH, SPACE, TextBuilder
from tfidf_store.readers.office.epub import CONTAINER, read_epub
from tfidf_store.readers.office.excel import read_excel
from tfidf_store.readers.office.opendocument import headers_and_footers, split_comments
from tfidf_store.readers.office.package import Package
from tfidf_store.readers.office.word import read_word

MAX_OFFICE_FILE_BYTES = 1_000_000_000

_DAMAGE = (
    *(anydoc.ConvertError, office_oxide.OfficeOxideError, etree.XMLSyntaxError),
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, LookupError),
)
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|tiff?|bmp|emf|wmf)$", re.IGNORECASE | re.MULTILINE)
# office-oxide raises nothing at its limits. It writes one of these in place of the rest.
_CUT_SHORT = re.compile(r"\[(?:output truncated: the document's text|(?:content|text box) nested too deeply)")
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")  # A password wraps the zip in the older format.
_OPENDOCUMENT_ASIDE = re.compile(rb":(?:annotation|header-decl|footer-decl)\b")


def read_office(file: IO[bytes]) -> FileText:
    if file.seek(0, os.SEEK_END) > MAX_OFFICE_FILE_BYTES:
        raise too_large(MAX_OFFICE_FILE_BYTES)
    file.seek(0)
    data = file.read().removeprefix(codecs.BOM_UTF8).lstrip()  # Editors put these before RTF.
    try:
        found = _read_package(data) if data.startswith(b"PK") else _read_older_format(data)
    except anydoc.EncryptedError as error:
        raise encrypted("document") from error
    except anydoc.ResourceLimitError as error:
        raise UnreadableFileError(f"too large or too deeply nested ({error.limit}); split it") from error
    except _DAMAGE as error:
        raise damaged("document") from error
    if _CUT_SHORT.search(found.text):
        raise UnreadableFileError("too large or too deeply nested to be read whole; split it")
    return found


def _read_package(data: bytes) -> FileText:
    with Package(io.BytesIO(data)) as package:
        package.check_size()
        if package.has(CONTAINER):
            found = read_epub(package)
        elif anydoc.format_from_bytes(data) == "docx":
            found = read_word(package)
        elif package.has("xl/workbook.xml"):
            found = read_excel(package)
        elif package.has("content.xml"):
            found = _read_opendocument(package, data)
        else:
            found = _read_with_anydoc(data)
        package.check_parts()  # Last, as an encrypted part would pass for a damaged one.
        pictures = [name for name in package.namelist() if _PICTURE.search(name)]
    if not (found.text.strip() or found.headings) and any("thumbnail" not in name for name in pictures):
        raise UnreadableFileError("an image-only document; run OCR on it first")
    return found


def _read_opendocument(package: Package, data: bytes) -> FileText:
    comments: list[str] = []
    if _OPENDOCUMENT_ASIDE.search(package.read("content.xml")):
        data, comments = split_comments(package)
    found = _read_with_anydoc(data)
    margins = dict.fromkeys(headers_and_footers(package))  # Each kind of page may repeat them.
    others = [" ".join(text.split()) for text in (*comments, *margins) if any(map(str.isalnum, text))]
    return found._replace(text="\n\n".join([found.text, *others] if found.text else others))


def _read_older_format(data: bytes) -> FileText:
    if data.startswith(b"{\\rtf") and not data.rstrip(b"\0\x1a \t\r\n").endswith(b"}"):
        raise damaged("document")
    if anydoc.format_from_bytes(data) is None and _ENCRYPTED_STREAM in data:
        raise encrypted("document")
    found = _read_with_anydoc(data)  # Even a .doc, as anydoc says why a file cannot be read.
    if anydoc.format_from_bytes(data) == "doc":
        return read_html(office_oxide.Document.from_bytes(data, "doc").to_html())
    return found


def _read_with_anydoc(data: bytes) -> FileText:
    """Only `to_document` is called: anydoc's other converters can be told to send a file to a service."""
    document, layout = anydoc.to_document(data), TextBuilder()
    _write_blocks(layout, document.blocks, PARAGRAPH)
    for note in document.notes:
        _write_blocks(layout, note.blocks, PARAGRAPH)
    found = layout.finish()
    is_slides = anydoc.format_from_bytes(data) in ("pptx", "ppt", "odp")
    if is_slides and found.headings and found.headings[0].line == 0:
        return found.with_title(found.headings[0].words)
    return found


def _write_blocks(layout: TextBuilder, blocks: list[anydoc.Block], gap: str) -> None:
    for block in blocks:
        layout.gap(gap)
        if block.kind == "heading":
            layout.start_heading(block.level or 1)
        _write_inlines(layout, block.content or [])
        layout.end_heading()
        layout.write_verbatim(block.text or "")
        _write_blocks(layout, block.blocks or [], gap)
        for item in block.list.items if block.list else ():
            _write_blocks(layout, item.blocks, LINE)
        for row in block.table.grid if block.table else ():
            layout.gap(LINE)
            for slot in row:
                if cell := slot.cell:
                    layout.gap(CELL)
                    _write_blocks(layout, cell.blocks, SPACE)
        layout.gap(gap)


def _write_inlines(layout: TextBuilder, inlines: list[anydoc.Inline]) -> None:
    for inline in inlines:
        if inline.kind == "line_break":
            layout.gap(LINE)
        layout.write(inline.text or "")
        _write_inlines(layout, inline.content or [])
