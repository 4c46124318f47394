"""The kernel's public names, and its uncompiled form. The build starts from the imports here."""

from tfidf_store.kernel.buffers import zeros

__all__ = ["zeros"]
