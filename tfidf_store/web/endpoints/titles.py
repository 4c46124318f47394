"""How an answer names a document."""

from typing import Any

from tfidf_store import Document, Hit

MAX_TITLE_CHARACTERS = 300
_OPENING_CHARACTERS = 200


def named(document: Document | Hit) -> dict[str, Any]:
    title = document.title
    if title and len(title) > MAX_TITLE_CHARACTERS:
        title = title[:MAX_TITLE_CHARACTERS] + "…"
    return {"id": document.id, "title": title}


def opening(document: Document | Hit) -> str:
    words = " ".join(document.text[:_OPENING_CHARACTERS].split())
    return f"{words}…" if len(document.text) > _OPENING_CHARACTERS else words
