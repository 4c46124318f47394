"""The spoken words of subtitles, each on its own line of the file, so that a phrase can span two cues."""

import html
import re

from tfidf_store.readers.file_text import FileText

_TIME = r"\d++:[\d:.,]++"
_UNSPOKEN = re.compile(
    rf"^(?:[ \t]*+\d++[ \t]*+\n|(?<=\n\n).++\n)?[ \t]*+{_TIME}[ \t]*+-->.*"  # A cue's name and its timing
    rf"|^\d++:[\d:.]++,{_TIME}$"  # YouTube's timing
    r"|(?:\AWEBVTT|(?<=\n\n)(?:NOTE\s|STYLE$|REGION$))(?:.|\n(?!\n|.*-->))*+"
    r"|</?[a-zA-Z\d][^<>\n]*+>|\{\\[^{}\n]*+\}",
    re.MULTILINE,
)
_DIALOGUE = re.compile(r"Dialogue:(?:[^,]*+,){9}(.*)")
_OVERRIDE = re.compile(r"\{[^{}]*+\}")
_ESCAPED_SPACE = re.compile(r"\\[Nnh]")


def read_subtitles(text: str) -> FileText:
    spoken = _UNSPOKEN.sub(lambda found: "\n" * found[0].count("\n"), text)
    return FileText(html.unescape(spoken), has_lines=True)


def read_substation(text: str) -> FileText:
    spoken = "\n".join(found[1] if (found := _DIALOGUE.match(line)) else "" for line in text.split("\n"))
    return FileText(_ESCAPED_SPACE.sub(" ", _OVERRIDE.sub("", spoken)), has_lines=True)
