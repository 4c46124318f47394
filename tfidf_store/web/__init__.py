"""A page in the browser, and the JSON API behind it. Both only read."""

from tfidf_store import MissingExtraError

try:
    from tfidf_store.web.app import create_app
    from tfidf_store.web.server import serve
except ModuleNotFoundError as error:
    raise MissingExtraError("the web page", "web") from error

__all__ = ["create_app", "serve"]
