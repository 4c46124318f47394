"""The text layer of a PDF, with its form values and notes, page by page."""

import ctypes
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import IO, Any

import pypdfium2
from pypdfium2 import raw

from tfidf_store.errors import UnreadableFileError
from tfidf_store.models import MAX_DOCUMENT_CHARACTERS, PAGE_BREAK
from tfidf_store.readers.forks import lock_against_forks
from tfidf_store.readers.hyphens import rejoin
from tfidf_store.readers.text import FileText, damaged, encrypted, too_large, with_newlines

# PDFium is not thread-safe. Everything is closed under the lock, so no finalizer calls it from outside.
_PDFIUM = lock_against_forks()
_ENCRYPTED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
_PLACEHOLDER_TITLE = re.compile(r"untitled|Microsoft Word - .*|.*\.(?:docx?|dvi|indd|odt|pdf|tex)", re.I)
_ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644")
_FIELDS_WITH_TEXT = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def read_pdf(file: IO[bytes]) -> FileText:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(file)) as pdf:
            pdf.init_forms()
            text, title = _text_of_pages(pdf), _title(pdf)
    except pypdfium2.PdfiumError as error:
        raise (encrypted if error.err_code in _ENCRYPTED else damaged)("PDF") from error
    if not text.strip():
        raise UnreadableFileError("an image-only or blank PDF, with no text layer; run OCR on it first")
    return FileText(rejoin(text), paged=True).with_title(title)


def _text_of_pages(pdf: pypdfium2.PdfDocument) -> str:
    pages = []
    length = 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
            text = "\n".join(filter(None, [_text(layer), *_annotations(pdf, page)]))
        pages.append(with_newlines(text).replace(PAGE_BREAK, " "))
        length += len(text) + 1
        if length > MAX_DOCUMENT_CHARACTERS:
            raise too_large(MAX_DOCUMENT_CHARACTERS, "characters")
    return PAGE_BREAK.join(pages)


def _text(layer: pypdfium2.PdfTextPage) -> str:
    """PDFium reverses Arabic into reading order, and with it the two letters of the lam-alef ligature."""
    text: str = layer.get_text_bounded()
    if not _ALEF_LAM.search(text):
        return text

    def in_order(pair: re.Match[str]) -> str:
        is_one_glyph = layer.get_charbox(pair.start()) == layer.get_charbox(pair.start() + 1)
        return pair[0][::-1] if is_one_glyph else pair[0]

    codes = (raw.FPDFText_GetUnicode(layer, index) for index in range(layer.count_chars()))
    text = _ALEF_LAM.sub(in_order, "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # Pairs up surrogates.


def _annotations(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            yield _shown_text(pdf.formenv, annotation).strip()
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _shown_text(form: Any, annotation: Any) -> str:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    is_hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
    if is_hidden or kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):  # A popup repeats its note.
        return ""
    if kind != raw.FPDF_ANNOT_WIDGET:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if not form or raw.FPDFAnnot_GetFormFieldType(form, annotation) not in _FIELDS_WITH_TEXT:
        return ""
    if raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(function: Callable[..., int], *arguments: Any) -> str:
    """Call one of PDFium's functions that fill a buffer with UTF-16: for the size, and then for the text."""
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "ignore")


def _title(pdf: pypdfium2.PdfDocument) -> str | None:
    try:
        title: str = pdf.get_metadata_value("Title").strip("\0 ")
    except UnicodeError:
        return None
    return None if _PLACEHOLDER_TITLE.fullmatch(title) else title
