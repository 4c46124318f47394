"""Search by meaning: the model, its vectors of passages, and a query's cosines with them.

It is imported only for a collection that has a model.
"""

from importlib.util import find_spec

from tfidf_store.errors import MissingExtraError

if not all(map(find_spec, ("numpy", "numkong", "onnxruntime", "tokenizers", "huggingface_hub"))):
    raise MissingExtraError("search by meaning (meaning=0 goes without it)", "meaning")
