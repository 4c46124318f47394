"""How an answer names a document, and a place in it."""

from typing import Any

from tfidf_store import Document, Hit, Passage

MAX_TITLE_CHARACTERS = 300
_OPENING_CHARACTERS = 200


def named(document: Document | Hit) -> dict[str, Any]:
    return {"id": document.id, "title": shortened(document.title)}


def shortened(title: str | None) -> str | None:
    return f"{title[:MAX_TITLE_CHARACTERS]}…" if title and len(title) > MAX_TITLE_CHARACTERS else title


def place_of(passage: Passage) -> int:
    """Return where its first match starts. One that was found by its meaning has none."""
    return next((start for start, _ in passage.highlights), passage.start)


def opening(document: Document) -> str:
    words = " ".join(document.text[:_OPENING_CHARACTERS].split())
    return f"{words}…" if len(document.text) > _OPENING_CHARACTERS else words
