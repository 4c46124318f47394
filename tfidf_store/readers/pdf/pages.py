"""The text layer of a PDF, with its form values and notes, page by page."""

import ctypes
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import IO, Any

import pypdfium2
from pypdfium2 import raw

from tfidf_store import forks
from tfidf_store.errors import UnreadableFileError
from tfidf_store.models import MAX_DOCUMENT_CHARACTERS, PAGE_BREAK
from tfidf_store.readers.file_text import Bookmark, FileText, damaged, encrypted, too_large, with_newlines
from tfidf_store.readers.pdf.glyphs import page_text

MAX_ATTACHED_PDFS = 1_000
MAX_ATTACHED_BYTES = 1_000_000_000
_MOST_BOOKMARKS_PER_PAGE = 200
"""Placing one takes a pass over its page."""

# PDFium is not thread-safe. Everything is closed under the lock, so no finalizer calls it from outside.
_PDFIUM = forks.Lock(delays_fork=True)
_ENCRYPTED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
_PLACEHOLDER_TITLE = re.compile(r"untitled|Microsoft Word - .*|.*\.(?:docx?|dvi|indd|odt|pdf|tex)", re.I)
_PLACE_OF_HEIGHT = {
    raw.PDFDEST_VIEW_XYZ: 1,
    raw.PDFDEST_VIEW_FITH: 0,
    raw.PDFDEST_VIEW_FITBH: 0,
    raw.PDFDEST_VIEW_FITR: 3,
}
_FIELDS_WITH_TEXT = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)

_Target = tuple[float | None, int, str]
"""The height on its page that a bookmark leads to, if it has one; its level; and its title."""


def read_pdf(file: IO[bytes]) -> FileText:
    """The pages of the PDFs inside it, as in a portfolio, follow its own."""
    reading = _Reading()
    with _PDFIUM:
        title = reading.read(file, "PDF")
        while reading.attached:
            name, data = reading.attached.popleft()
            reading.read(data, f"PDF inside it ({name!r})")
    text = PAGE_BREAK.join(reading.pages)
    if not text.strip():
        raise UnreadableFileError("an image-only or blank PDF, with no text layer; run OCR on it first")
    return FileText(rejoin(text), paged=True, bookmarks=tuple(reading.bookmarks)).with_title(title)


class _Reading:
    """The pages read so far, and the attached PDFs that are still to be read. They share the limits."""

    def __init__(self) -> None:
        self.pages: list[str] = []
        self.bookmarks: list[Bookmark] = []
        self.attached: deque[tuple[str, bytes]] = deque()
        self._characters = self._attached_count = self._attached_bytes = 0

    def read(self, file: IO[bytes] | bytes, kind: str) -> str | None:
        """Add a PDF's pages, and return its title."""
        try:
            with closing(pypdfium2.PdfDocument(file)) as pdf:
                pdf.init_forms()
                targets = _targets(pdf)
                for number in range(len(pdf)):
                    self._add_page(pdf, number, targets[number][:_MOST_BOOKMARKS_PER_PAGE])
                for number in range(pdf.count_attachments()):
                    self._add_attachment(pdf.get_attachment(number))
                return _title(pdf)
        except pypdfium2.PdfiumError as error:
            raise (encrypted if error.err_code in _ENCRYPTED else damaged)(kind) from error

    def _add_page(self, pdf: pypdfium2.PdfDocument, number: int, targets: list[_Target]) -> None:
        with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
            text = "\n".join(filter(None, [page_text(layer), *_annotations(pdf, page)]))
            for height, level, title in targets:
                above = "" if height is None else with_newlines(layer.get_text_bounded(bottom=height))
                self.bookmarks.append(Bookmark(len(self.pages), len(above), level, title))
        self.pages.append(with_newlines(text).replace(PAGE_BREAK, " "))
        self._characters += len(text) + 1
        if self._characters > MAX_DOCUMENT_CHARACTERS:
            raise too_large(MAX_DOCUMENT_CHARACTERS, "characters")

    def _add_attachment(self, attachment: pypdfium2.PdfAttachment) -> None:
        name = _string(raw.FPDFAttachment_GetName, attachment)
        if not name.lower().endswith(".pdf"):
            if self.pages and self.pages[-1].strip():  # A name alone must not pass for a text layer.
                self.pages[-1] += "\n" + " ".join(name.split())
            return
        self.attached.append((name, data := bytes(attachment.get_data())))
        self._attached_count += 1
        self._attached_bytes += len(data)
        if self._attached_count > MAX_ATTACHED_PDFS:
            raise too_large(MAX_ATTACHED_PDFS, "attached PDFs")
        if self._attached_bytes > MAX_ATTACHED_BYTES:
            raise too_large(MAX_ATTACHED_BYTES, "bytes of attached PDFs")


def _targets(pdf: pypdfium2.PdfDocument) -> dict[int | None, list[_Target]]:
    """Return the bookmarks that lead to each page."""
    targets = defaultdict(list)
    for bookmark in pdf.get_toc():
        title = " ".join(_string(raw.FPDFBookmark_GetTitle, bookmark).replace("\0", "").split())
        action = raw.FPDFBookmark_GetAction(bookmark)
        leads_elsewhere = action and raw.FPDFAction_GetType(action) != raw.PDFACTION_GOTO
        if title and not leads_elsewhere and (destination := bookmark.get_dest()):
            view, numbers = destination.get_view()
            heights = numbers[_PLACE_OF_HEIGHT.get(view, len(numbers)) :]
            height = (heights[0] or None) if heights else None  # PDFium gives 0 for one left open.
            targets[destination.get_index()].append((height, bookmark.level + 1, title))
    return targets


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


HYPHEN_AT_LINE_END = "\x02"

_WORD = re.compile(r"\w+")
_COMPOUND = re.compile(r"\b(\w++)-(?=(\w+))")
_SPLIT_WORD = re.compile(rf"\b\w++(?:{HYPHEN_AT_LINE_END}\w++)+")
_SPLIT_WORD_OR_SENTENCE_END = re.compile(rf"({_SPLIT_WORD.pattern})|[.!?](?=\s)|(?={PAGE_BREAK})|\Z")


def rejoin(text: str) -> str:
    """Make "maintenance" of "main-tenance", but keep "solar-powered", going by the rest of the text.

    Where it has neither form, the word is joined, and its hyphenated form follows the sentence in brackets.
    So either is found, and no phrase is broken.
    """
    if HYPHEN_AT_LINE_END not in text:
        return text
    rest = _SPLIT_WORD.sub(" ", text).lower()
    words, compounds = set(_WORD.findall(rest)), set(_COMPOUND.findall(rest))
    doubtful: list[str] = []

    def mend(found: re.Match[str]) -> str:
        if not found[1]:
            note = f" [{', '.join(doubtful)}]" if doubtful else ""
            doubtful.clear()
            return found[0] + note
        parts = found[1].split(HYPHEN_AT_LINE_END)
        joined, hyphenated = "".join(parts), "-".join(parts)
        if joined.lower() in words:
            return joined
        starts_a_name = not parts[1][0].islower() and not joined.isupper()
        if starts_a_name or (parts[0].lower(), parts[1].lower()) in compounds:
            return hyphenated
        doubtful.append(hyphenated)
        return joined

    return _SPLIT_WORD_OR_SENTENCE_END.sub(mend, text).replace(HYPHEN_AT_LINE_END, "-")
