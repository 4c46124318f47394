"""From the analyzer's options to its settings."""

from typing import Any

from tfidf_store.cli.texts import read_text

_WORD_LISTS = ("stop_words", "vocabulary")


def settings_from(**options: str | int | None) -> dict[str, Any]:
    """Return the `Analyzer` arguments for those of the options that were given."""
    return {name: _setting(name, value) for name, value in options.items() if value is not None}


def _setting(name: str, value: str | int) -> Any:
    if value == "none":
        return None
    if name in _WORD_LISTS:
        return [line.strip() for line in read_text(str(value)).splitlines() if line.strip()]
    return value
