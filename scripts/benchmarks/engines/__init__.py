"""Each search engine behind one small interface. An engine's library is imported only if it is used."""

from importlib import import_module

from .base import DurableEngine, Engine, Variant

__all__ = ["DURABLE", "ENGINES", "DurableEngine", "Engine", "Variant", "engine_class"]

ENGINES = {
    "ours": ("ours", "Ours"),
    "tantivy": ("tantivy", "Tantivy"),
    "fts5": ("fts5", "Fts5"),
    "bm25s": ("bm25s", "Bm25s"),
    "scikit-learn": ("scikit_learn", "ScikitLearn"),
    "pisa": ("pisa", "Pisa"),
}
DURABLE = ("ours", "tantivy", "fts5")


def engine_class(name: str) -> type[Engine]:
    module, attribute = ENGINES[name]
    found: type[Engine] = getattr(import_module(f".{module}", __name__), attribute)
    return found
