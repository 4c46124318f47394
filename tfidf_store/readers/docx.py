"""Word documents, by way of HTML."""

import zipfile
from typing import BinaryIO
from xml.etree import ElementTree

import mammoth
from selectolax.lexbor import LexborHTMLParser

from tfidf_store.errors import UnreadableFileError
from tfidf_store.readers.html import visible_text
from tfidf_store.readers.text import FileText, split_title

MAX_DOCX_XML_BYTES = 50_000_000

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_PROPERTIES = "docProps/core.xml"
_NOTE_MARKS = "a[href^='#footnote-'], a[href^='#endnote-']"


def read_docx(file: BinaryIO) -> FileText:
    if file.read(len(_OLE_SIGNATURE)) == _OLE_SIGNATURE:
        raise UnreadableFileError("an encrypted or old-format Word file; save it as .docx without a password")
    try:
        with zipfile.ZipFile(file) as archive:
            _check_size(archive)
            saved_title = _saved_title(archive)
        page = LexborHTMLParser(_to_html(file))
    except UnreadableFileError:
        raise
    except Exception as error:  # mammoth has no errors of its own: damage shows as KeyError and the like.
        raise UnreadableFileError("a truncated or damaged Word file; fetch or save it again") from error

    for mark in page.css(_NOTE_MARKS):
        mark.decompose()
    text = visible_text(page)
    if not text and page.css_first("img"):
        raise UnreadableFileError("an image-only Word file; run OCR on it first")
    shown_title = page.css_first("h1.title")
    for line_break in page.css("h1.title br"):
        line_break.replace_with(" ")
    return FileText(*split_title(text, shown_title.text() if shown_title else saved_title))


def _check_size(archive: zipfile.ZipFile) -> None:
    """Pictures are never opened, so they do not count, unless they are packed as tightly as XML is."""
    size = sum(
        part.file_size
        for part in archive.infolist()
        if part.filename.endswith((".xml", ".rels")) or part.file_size > 20 * part.compress_size
    )
    if size > MAX_DOCX_XML_BYTES:
        raise UnreadableFileError(f"too large decompressed (over {MAX_DOCX_XML_BYTES:,} bytes); split it")


def _saved_title(archive: zipfile.ZipFile) -> str | None:
    if _PROPERTIES not in archive.namelist():
        return None
    return ElementTree.fromstring(archive.read(_PROPERTIES)).findtext("{*}title")


def _to_html(file: BinaryIO) -> str:
    html: str = mammoth.convert_to_html(
        file,
        style_map="p[style-name='Title'] => h1.title:fresh",
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda image: {}),
    ).value
    return html
