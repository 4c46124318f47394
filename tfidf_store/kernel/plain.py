"""The kernel's public names, and its uncompiled form. The build starts from the imports here."""

from tfidf_store.kernel.buffers import zeros
from tfidf_store.kernel.characters import GAP_BYTE, SECTION_END_BYTE, character_kinds
from tfidf_store.kernel.cutting import APART, JOINED, NEXT, SAME, WordCutter
from tfidf_store.kernel.tokenize import UNSCORED, TokenWriter

__all__ = [
    "APART",
    "GAP_BYTE",
    "JOINED",
    "NEXT",
    "SAME",
    "SECTION_END_BYTE",
    "UNSCORED",
    "TokenWriter",
    "WordCutter",
    "character_kinds",
    "zeros",
]
