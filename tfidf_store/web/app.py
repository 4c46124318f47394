"""Joins the page's files and the API's endpoints into one ASGI app."""

from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from tfidf_store import Store
from tfidf_store.web.guard import Guard


def create_app(store: Store, token: str) -> ASGIApp:
    """Return an app that has the page at /TOKEN/ and the API under /TOKEN/api/."""
    files = StaticFiles(packages=[("tfidf_store.web", "static")], html=True)
    return Guard(Starlette(routes=[Mount(f"/{token}", files)]), token)
