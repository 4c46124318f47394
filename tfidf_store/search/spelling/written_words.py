"""From a folded spelling back to a word that a person would type: `κόσμος` for `κοσμοσ`.

The index holds only the folded one, so the word is looked up in a document.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import chain

from tfidf_store.analysis.accents import compose, strip_accents
from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.characters import fold_character
from tfidf_store.analysis.tokenizer import field_text
from tfidf_store.analysis.unscored_tokens import NAME_FIELD, field_token
from tfidf_store.index.context import Context
from tfidf_store.index.term_dictionary import terms_of
from tfidf_store.kernel import decode_list
from tfidf_store.search.selection import Selection
from tfidf_store.tables import documents

_BLOCK = r"(?s).{1,1000}\S{0,1000}"
_NON_JOINER = "\u200c"  # It is invisible, but part of Persian spelling.


def as_written(context: Context, spellings: list[str], selection: Selection | None) -> list[str]:
    """Return each word in small letters, and otherwise as the oldest selected document with it has it."""
    sought: dict[int, list[str]] = {}
    for spelling in spellings:
        if (doc := _oldest_with(context, spelling, selection)) is not None:
            sought.setdefault(doc, []).append(spelling)
    written: dict[str, str] = {}
    for doc, its_spellings in sought.items():
        if not all(map(str.isascii, texts := _texts_of(context, doc))):  # Or the words are as they are spelt.
            written |= written_in(texts, its_spellings, context.snapshot.settings.analyzer)
    return [written.get(spelling, spelling) for spelling in spellings]


def written_in(texts: Iterable[str], spellings: Iterable[str], analyzer: Analyzer) -> dict[str, str]:
    """Return for each spelling the first word of the texts that has it, in small letters."""
    written: dict[str, str] = {}
    missing = set(spellings)
    for block in (found[0] for text in texts for found in re.finditer(_BLOCK, text)):
        if block.isascii() and not analyzer.tokenizer and not any(map(block.lower().__contains__, missing)):
            continue
        held = missing.intersection(chain(*analyzer.spellings_and_parts(block)))
        if block.isascii():
            written.update(zip(held, held, strict=True))
        elif held:
            for spelling, start, end, _ in chain(*analyzer.places(block)):
                if spelling in held and spelling not in written:
                    written[spelling] = _tidied(block[start:end], spelling)
        missing -= held
        if not missing:
            break
    return written


def _oldest_with(context: Context, spelling: str, selection: Selection | None) -> int | None:
    snapshot = context.snapshot
    for token in (snapshot.settings.analyzer.word_mark + spelling, field_token(NAME_FIELD, spelling)):
        for postings in filter(None, terms_of(context, [token])[0].lists):
            if docs := decode_list(postings, selection.mask if selection else snapshot.live)[0]:
                return int(docs[0])
    return None


def _texts_of(context: Context, doc: int) -> list[str]:
    [row] = documents.rows(context.sql, context.snapshot.doc_ids.numbers([doc]))
    found, keys = documents.as_document(row), context.snapshot.settings.analyzer.fields or ()
    fields = [field_text(found.metadata, key).decode(errors="replace") for key in keys]
    return [found.title or "", found.text, *fields, found.source or ""]


def _tidied(word: str, spelling: str) -> str:
    """Drop capitals, ligatures and soft hyphens. A custom tokenizer may have made another word of it."""
    if strip_accents("".join(map(fold_character, word))) != strip_accents(spelling):
        return spelling
    visible = "".join(each for each in word if fold_character(each) or each == _NON_JOINER)
    return compose(unicodedata.normalize("NFKC", visible).lower()).strip(_NON_JOINER)
