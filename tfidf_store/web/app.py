"""Joins the page's files and the API's endpoints into one ASGI app."""

import mimetypes
import re
from collections.abc import Callable
from typing import Any

from anyio import Semaphore
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from tfidf_store import InvalidInputError, Store, StoreError
from tfidf_store.web.answers import answer, failure
from tfidf_store.web.endpoints import documents, overview, search, vectors
from tfidf_store.web.guard import Guard
from tfidf_store.web.parameters import arguments_for

Endpoint = Callable[..., dict[str, Any]]

# A request waits only for those in its own lane, so that slow ones never hold up a search.
_LANES: list[tuple[Endpoint, ...]] = [
    (search.search, overview.collections, overview.stats),
    (search.values, documents.document, vectors.explain),
    (documents.keywords, documents.similar, vectors.similarity, vectors.term),
    (search.keys, overview.duplicates, overview.map),
]
_THREADS_PER_LANE = 2


def create_app(store: Store, token: str) -> ASGIApp:
    """Return an app that has the page at /TOKEN/ and the API under /TOKEN/api/."""
    if not re.fullmatch(r"[\w-]{16,}", token, re.ASCII):
        raise InvalidInputError("the token must be 16 or more letters, digits, - and _")
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers will not run.
    lanes = {
        endpoint: lane for each in _LANES for lane in [Semaphore(_THREADS_PER_LANE)] for endpoint in each
    }
    endpoints = {endpoint.__name__: endpoint for endpoint in lanes}

    async def api(request: Request) -> Response:
        endpoint = endpoints.get(request.path_params["name"])
        if endpoint is None:
            raise HTTPException(404, f"unknown endpoint; choose among {', '.join(sorted(endpoints))}")
        arguments = arguments_for(endpoint, request.query_params)
        async with lanes[endpoint]:
            if await request.is_disconnected():  # The user has typed on.
                return Response(status_code=204)
            return await run_in_threadpool(_call, endpoint, store, **arguments)

    files = StaticFiles(packages=[("tfidf_store.web", "static")], html=True)
    routes = [Mount(f"/{token}", routes=[Route("/api/{name:path}", api), Mount("", files)])]
    handlers = {StoreError: failure, HTTPException: failure}
    return Guard(Starlette(routes=routes, exception_handlers=handlers), token)


def _call(endpoint: Endpoint, store: Store, collection: str | None = None, **arguments: Any) -> Response:
    if collection is not None:
        if collection not in overview.collections(store)["collections"]:  # Opening it would create it.
            raise HTTPException(404, f"no collection is called {collection!r:.80}")
        store = store.collection(collection)
    return answer(endpoint(store, **arguments))
