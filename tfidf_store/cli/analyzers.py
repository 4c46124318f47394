"""The analyzer's options, and the settings that they stand for."""

import os
from typing import Annotated, Any, NamedTuple

from typer import BadParameter

from tfidf_store.cli.options import option
from tfidf_store.cli.texts import read_text

_SECTION = "The analyzer ('none' unsets an option)"
_NONE = "none"


class Words(NamedTuple):
    """How a text becomes tokens."""

    language: Annotated[str | None, option(_SECTION, "--language NAME", "Stem words in this language.")] = (
        None
    )
    stop_words: Annotated[
        str | None, option(_SECTION, "--stop-words LIST", "Words never to index: a language, or a file.")
    ] = None
    ngrams: Annotated[int | None, option(_SECTION, "--ngrams N", "Also index runs of up to N words.")] = None
    chars: Annotated[str | None, option(_SECTION, "--chars N", "Index runs of N characters.")] = None
    vocabulary: Annotated[
        str | None, option(_SECTION, "--vocabulary FILE", "The only tokens to index, one on each line.")
    ] = None
    fold_accents: Annotated[
        bool | None, option(_SECTION, "--fold-accents/--no-fold-accents", "Whether cafe finds café.")
    ] = None


class Fields(NamedTuple):
    """What is indexed beside a document's text."""

    title_weight: Annotated[
        int | None, option(_SECTION, "--title-weight N", "Count a title's words N times.")
    ] = None
    fields: Annotated[
        list[str] | None, option(_SECTION, "--field KEY[=WEIGHT]", "Search this metadata too. Repeatable.")
    ] = None


def settings_from(*groups: Words | Fields) -> dict[str, Any]:
    """Return the `Analyzer` arguments for those of the options that were given."""
    given = {name: value for group in groups for name, value in group._asdict().items()}
    return {name: _setting(name, value) for name, value in given.items() if value not in (None, [])}


def _setting(name: str, value: Any) -> Any:
    if value in (_NONE, [_NONE]):
        return None
    if name == "stop_words" and value.isalpha() and not os.path.isfile(value):
        return value  # A language.
    if name in ("stop_words", "vocabulary"):
        return [line.strip() for line in read_text(value).splitlines() if line.strip()]
    if name == "fields":
        pairs = (each.partition("=") for each in value)
        return {key: _whole_number(weight, "--field") if equals else 1 for key, equals, weight in pairs}
    return _whole_number(value, "--chars") if name == "chars" else value


def _whole_number(text: str, option: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise BadParameter(f"{text!r:.60} is not a whole number", param_hint=option) from None
