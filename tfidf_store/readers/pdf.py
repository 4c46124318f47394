"""The text layer of a PDF, page by page."""

import re
import threading
from contextlib import closing
from typing import BinaryIO

import pypdfium2

from tfidf_store.errors import UnreadableFileError
from tfidf_store.models import MAX_DOCUMENT_CHARACTERS, PAGE_BREAK
from tfidf_store.readers.text import FileText, split_title, with_newlines

# PDFium is not thread-safe. Everything is closed under the lock, so no finalizer calls it from outside.
_PDFIUM = threading.Lock()
_ENCRYPTED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_HYPHEN_AT_LINE_END = "\x02"
_PLACEHOLDER_TITLE = re.compile(r"untitled|Microsoft Word - .*|.*\.(?:docx?|dvi|indd|odt|pdf|tex)", re.I)


def read_pdf(file: BinaryIO) -> FileText:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(file)) as pdf:
            text, title = _text_of_pages(pdf), _title(pdf)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _ENCRYPTED:
            raise UnreadableFileError("an encrypted PDF; save a copy without the password") from error
        raise UnreadableFileError("a truncated or damaged PDF; fetch or save it again") from error
    if not text.strip():
        raise UnreadableFileError("an image-only or blank PDF, with no text layer; run OCR on it first")
    return FileText(*split_title(text, title), paged=True)


def _text_of_pages(pdf: pypdfium2.PdfDocument) -> str:
    pages = []
    length = 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
            text = layer.get_text_bounded()
        pages.append(with_newlines(text).replace(_HYPHEN_AT_LINE_END, "").replace(PAGE_BREAK, " "))
        length += len(text) + 1
        if length > MAX_DOCUMENT_CHARACTERS:
            raise UnreadableFileError(f"too large (over {MAX_DOCUMENT_CHARACTERS:,} characters); split it")
    return PAGE_BREAK.join(pages)


def _title(pdf: pypdfium2.PdfDocument) -> str | None:
    try:
        title: str = pdf.get_metadata_value("Title").strip("\0 ")
    except UnicodeError:
        return None
    return None if _PLACEHOLDER_TITLE.fullmatch(title) else title
