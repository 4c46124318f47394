"""A sentence model in ONNX format, from a folder or from Hugging Face."""

import hashlib
import json
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tfidf_store.errors import ModelError
from tfidf_store.worker import worker_per_core

_WEIGHTS = "onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx"
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_MOST_TOKENS = 256


class OnnxModel:
    """`name` is a folder's absolute path, or a name on Hugging Face."""

    def __init__(self, name: str, may_download: bool) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        weights, tokenizer, pooling = _contents(name, may_download)
        self.fingerprint = hashlib.sha256(b"".join([weights, tokenizer, pooling])).hexdigest()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Texts run side by side instead, and a fork strands no threads.
        options.log_severity_level = 4
        try:
            # Given as bytes, the weights are all that the fingerprint covers, and no file beside them.
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_str(tokenizer.decode()).compile()
            self._pools_first = bool(json.loads(pooling or "{}").get("pooling_mode_cls_token"))
        except Exception as error:  # Both libraries raise plain Exceptions.
            raise ModelError(f"the model {name!r} cannot be loaded: {one_line(error)}") from error
        self._truncation = Truncation(max_length=_MOST_TOKENS)
        self._inputs = [each.name for each in self._session.get_inputs()]

    def __call__(self, texts: Sequence[str]) -> list[Any]:
        """Each text runs alone, since a quantized model's vector depends on the others in its batch."""
        if len(texts) == 1:
            return [self._vector(texts[0])]
        with worker_per_core(len(texts)) as workers:
            # Dealt out in order of length, every thread gets about as much work.
            dealt = enumerate(sorted(texts, key=len))
            tasks = {text: workers[n % len(workers)].submit(partial(self._vector, text)) for n, text in dealt}
            return [tasks[text].result() for text in texts]

    def _vector(self, text: str) -> Any:
        ids = np.array(
            [self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids], np.int64
        )
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [output] = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        if output.ndim == 1:  # The model has pooled its tokens itself.
            return output
        return output[0] if self._pools_first else output.mean(axis=0)


def one_line(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]


def _contents(name: str, may_download: bool) -> tuple[bytes, bytes, bytes]:
    """Return the weights, the tokenizer and the pooling's settings. Files that are here are not fetched."""
    try:
        folder = Path(name) if os.path.isabs(name) else _cached(name)
        if may_download and not os.path.isabs(name) and not (folder and _weights_in(folder)):
            folder = _download(name)
        if folder and (weights := _weights_in(folder)):
            pooling = (folder / _POOLING).read_bytes() if (folder / _POOLING).is_file() else b""
            return weights.read_bytes(), (folder / _TOKENIZER).read_bytes(), pooling
    except ModelError:
        raise
    except Exception as error:  # The hub's client raises those of its HTTP library too.
        raise ModelError(
            f"the model {name!r} is no folder that can be read, and Hugging Face did not give it "
            f"({one_line(error)}); check the name and the network"
        ) from error
    if os.path.isabs(name) and os.path.isdir(name):
        raise ModelError(f"the folder {name!r} lacks {_TOKENIZER} or model.onnx; give embed another model")
    raise ModelError(f"the model {name!r} is not on this machine; run embed with that name or its folder")


def _weights_in(folder: Path) -> Path | None:
    found = (folder / each for each in _WEIGHTS if (folder / each).is_file())
    return next(found, None) if (folder / _TOKENIZER).is_file() else None


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(name, _TOKENIZER)
    return Path(path).parent if isinstance(path, str) else None


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, list_repo_files

    files = list_repo_files(name)
    weights = next((each for each in _WEIGHTS if each in files), None)
    if weights is None or _TOKENIZER not in files:
        raise ModelError(f"the model {name!r} lacks {_TOKENIZER} or model.onnx; choose an ONNX export of it")
    # The tokenizer comes last, so that a download that was cut short does not pass for a whole one.
    paths = [hf_hub_download(name, each) for each in (_POOLING, weights, _TOKENIZER) if each in files]
    return Path(paths[-1]).parent
