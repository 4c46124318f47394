"""The names of unscored tokens: those that the index holds, but no vector or length counts."""

UNSCORED_MARK = "~"
"""Begins every unscored token and no other. Before a word, it makes the token of that spelling."""

NAME_FIELD = "$name"
"""The field that holds the words of a file's path."""
HEADING_FIELD = "$heading"
"""The field that holds the words of a document's headings."""


def is_unscored(name: str) -> bool:
    return name.startswith(UNSCORED_MARK)


def field_token(field: str, token: str) -> str:
    """Return the token that says where a field holds another. No spelling has the second mark."""
    return f"{UNSCORED_MARK}{UNSCORED_MARK}{field}:{token}"
