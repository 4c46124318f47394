"""Words that a hyphen splits at the end of a printed line."""

import re

from tfidf_store.models import PAGE_BREAK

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
