"""Putting a marked-up document's text together, line by line."""

from tfidf_store.readers.file_text import FileText, HeadingLine, with_newlines

PARAGRAPH, LINE, CELL, SPACE = "\n\n", "\n", " | ", " "
_WIDTHS = {gap: width for width, gap in enumerate(["", SPACE, CELL, LINE, PARAGRAPH])}


class TextBuilder:
    """Collects words, the gaps between them, and headings. Of several gaps in a row, the widest stays."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._gap = ""
        self._line = 0
        self._headings: list[HeadingLine] = []
        self._open_heading: tuple[int, list[str]] | None = None
        self._ended_levels: list[int] = []

    def gap(self, gap: str) -> None:
        if self._open_heading:
            self._open_heading[1].append(gap and SPACE)
        elif _WIDTHS[gap] > _WIDTHS[self._gap]:
            self._gap = gap

    def write(self, text: str) -> None:
        """Add text with its white space collapsed, as a browser shows it."""
        if text[:1].isspace():
            self.gap(SPACE)
        self.write_verbatim(" ".join(text.split()))
        if text[-1:].isspace():
            self.gap(SPACE)

    def write_verbatim(self, text: str) -> None:
        if self._open_heading:
            self._open_heading[1].append(text)
        elif text := with_newlines(text):
            if self._parts:
                self._parts.append(self._gap)
                self._line += self._gap.count("\n")
            if self._ended_levels:
                self._headings.append(HeadingLine(self._line, min(self._ended_levels), "", 0))
                self._ended_levels.clear()
            self._parts.append(text)
            self._line += text.count("\n")
            self._gap = ""

    def start_heading(self, level: int) -> None:
        self.end_heading()
        self.gap(LINE)
        self._open_heading = (level, [])

    def end_heading(self) -> None:
        if self._open_heading:
            level, parts = self._open_heading
            self._open_heading = None
            if words := " ".join("".join(parts).split()):
                self.write_verbatim(words)
                self._headings.append(HeadingLine(self._line, level, words))
            self.gap(LINE)

    def end_sections(self, level: int) -> None:
        """Put what follows outside the headings of this level and deeper."""
        if self._headings and self._headings[-1].level >= level:
            self._ended_levels.append(level)

    def finish(self) -> FileText:
        self.end_heading()
        return FileText("".join(self._parts), headings=tuple(self._headings))
