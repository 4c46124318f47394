"""From texts to 8-bit vectors, by the very model that a collection has on record."""

import hashlib
import math
import os
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from tfidf_store.errors import InvalidInputError, ModelError
from tfidf_store.index.cache import Cache
from tfidf_store.meaning.onnx_model import OnnxModel, one_line
from tfidf_store.tables.passages import SavedModel

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MATCHING_COSINE = 0.3
"""A document without any of the query's words matches from this cosine on."""
MAX_DIMENSIONS = 4096
MAX_CHARACTERS = 4000
"""A model is given no more of a passage or a query than this."""

ModelChoice = str | os.PathLike[str] | Callable[[list[str]], Any] | None
"""A name on Hugging Face, a folder, or a function that gives a vector for each of some texts."""

_FUNCTION_MARK = "()"
_SAME_COSINE = 0.99
"""A service seldom gives the very same numbers twice."""
_UNRELATED = (
    "The ferry leaves the harbour at seven every morning.",
    "Interest rates rose by half a point in March.",
    "Whisk the eggs with sugar until they turn pale.",
    "This function returns a pointer to the first node.",
    "She won the final in straight sets.",
    "Mitochondria supply a cell with energy.",
)


class Model(NamedTuple):
    name: str
    function: Callable[[list[str]], Any]
    dimensions: int | None = None

    def vectors(self, texts: Sequence[str]) -> Any:
        """Return a row of 8-bit numbers for each text."""
        try:
            given = self.function([text[:MAX_CHARACTERS] for text in texts])
        except Exception as error:
            raise ModelError(f"the model {self.name!r} raised {one_line(error)}") from error
        try:
            rows = np.asarray(given, np.float64)
        except (TypeError, ValueError, RuntimeError, OverflowError):
            rows = None
        widths = [self.dimensions] if self.dimensions else range(1, MAX_DIMENSIONS + 1)
        if rows is None or rows.ndim != 2 or len(rows) != len(texts) or rows.shape[1] not in widths:
            got = type(given).__name__ if rows is None or not rows.ndim else f"the shape {rows.shape}"
            raise ModelError(
                f"the model {self.name!r} gave {got} for a list of {len(texts)}; it must give "
                f"a row of {self.dimensions or f'up to {MAX_DIMENSIONS:,}'} numbers for each text"
            )
        if not np.isfinite(rows).all():
            raise ModelError(f"the model {self.name!r} gave NaN or infinity; it must give finite numbers")
        return quantized(rows)

    def works(self) -> bool:
        """Say whether it takes ordinary sentences, which tells a text that it refuses from an outage."""
        try:
            self.vectors(_UNRELATED)
        except ModelError:
            return False
        return True


def quantized(rows: Any) -> Any:
    """Only a vector's direction counts, so each is scaled to fill the 8 bits."""
    most = np.abs(rows).max(axis=-1, keepdims=True)
    return np.rint(rows / np.where(most, most, 1) * 127).astype(np.int8)


def unit(rows: Any) -> Any:
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return rows / np.where(lengths, lengths, 1)


def model_of(saved: SavedModel, cache: Cache) -> Model:
    """Return the model that made a collection's vectors. This never downloads."""
    if not _is_function(saved):
        return Model(saved.name, _loaded(saved.name, saved.fingerprint), len(saved.probe))
    if saved.fingerprint not in cache.models:
        raise ModelError(
            f"this store's vectors come from the function {saved.name!r}; give it to embed, from Python"
        )
    return Model(saved.name, cache.models[saved.fingerprint], len(saved.probe))


def chosen(choice: ModelChoice, saved: SavedModel | None, cache: Cache) -> SavedModel:
    """Return the record of the model that `embed` was asked for, and make it ready for `model_of`."""
    if callable(choice):
        record = _measured(Model(_name_of(choice), choice))
        if saved and saved.name == record.name and _have_same_probe(saved, record):
            record = saved
        cache.models[record.fingerprint] = choice
        return record
    if choice is not None:
        name = _checked_name(choice)
    elif saved and _is_function(saved):
        model_of(saved, cache)
        return saved
    else:
        name = saved.name if saved else DEFAULT_MODEL
    # A name that only the file gives is never downloaded: anyone may have written it there.
    onnx = OnnxModel(name, may_download=choice is not None or name == DEFAULT_MODEL)
    if saved and saved.fingerprint == onnx.fingerprint:
        return saved._replace(name=name)
    return _measured(Model(name, onnx))._replace(fingerprint=onnx.fingerprint)


def _is_function(saved: SavedModel) -> bool:
    return saved.name.endswith(_FUNCTION_MARK) and not os.path.isabs(saved.name)


@lru_cache(maxsize=4)
def _loaded(name: str, fingerprint: str) -> OnnxModel:
    onnx = OnnxModel(name, may_download=False)
    if onnx.fingerprint != fingerprint:
        raise ModelError(
            f"the files of the model {name!r} differ from those that made this store's vectors; "
            "run embed to compute them again"
        )
    return onnx


def _measured(model: Model) -> SavedModel:
    """Some models give even unrelated texts a cosine of 0.7. Scores then count from that level, in tenths."""
    vectors = model.vectors(_UNRELATED)
    cosines = (unit(vectors) @ unit(vectors).T)[np.triu_indices(len(vectors), 1)]
    usual = float(np.median(cosines))
    # A low level makes no false matches, and a model that cannot tell the sentences apart shows none.
    level = math.floor(usual * 10) / 10 if MATCHING_COSINE <= usual < _SAME_COSINE else 0.0
    fingerprint = hashlib.sha256(model.name.encode() + vectors.tobytes()).hexdigest()
    return SavedModel(model.name, fingerprint, vectors[0].tobytes(), level)


def _have_same_probe(saved: SavedModel, other: SavedModel) -> bool:
    a, b = (unit(np.frombuffer(each.probe, np.int8)) for each in (saved, other))
    return saved.probe == other.probe or (len(a) == len(b) and a @ b >= _SAME_COSINE)


def _name_of(function: object) -> str:
    name: str = getattr(function, "__qualname__", type(function).__qualname__).rpartition("<locals>.")[2]
    if name.endswith("<lambda>") or isinstance(function, partial):
        raise InvalidInputError("the model needs a name for the store to know it by; define it with def")
    return name + _FUNCTION_MARK


def _checked_name(choice: object) -> str:
    name = os.fspath(choice) if isinstance(choice, os.PathLike) else choice
    if not isinstance(name, str) or not name or not name.isprintable():
        raise InvalidInputError(
            f"model takes a name on Hugging Face, a folder or a function, not {choice!r:.80}"
        )
    path = os.path.expanduser(name)
    is_path = name is not choice or os.path.exists(path) or name.startswith((".", "~")) or os.path.isabs(name)
    if is_path and not os.path.isdir(path):
        raise ModelError(f"there is no folder {name!r}; give the one that holds the model's tokenizer.json")
    return os.path.abspath(path) if is_path else name
