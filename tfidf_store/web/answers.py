"""Answers in JSON, and the status and the form that each error gets."""

import html
import json
from collections.abc import Mapping

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import Scope

from tfidf_store import DocumentNotFoundError, InvalidInputError, StoreBusyError

_STATUSES = {DocumentNotFoundError: 404, InvalidInputError: 400, StoreBusyError: 503}
_ERROR_PAGE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>tfidf-store</title>
<h1>This address does not work</h1>
<p>{message}.</p>
<p>Look at the terminal where <code>tfidf-store serve</code> runs, and open the address that it printed.
That address is new at each start.</p>
"""


def answer(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """The JSON is ASCII, because a text may hold half of a surrogate pair, which UTF-8 cannot."""
    return Response(json.dumps(value), status, headers, "application/json")


def refusal(scope: Scope, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """A person who has opened the address in a browser gets a page, and a program gets JSON."""
    if "text/html" in Headers(scope=scope).get("accept", "") and "/api/" not in scope["path"]:
        sentence = html.escape(message[:1].upper() + message[1:])
        return HTMLResponse(_ERROR_PAGE.format(message=sentence), status, headers)
    return answer({"error": message}, status, headers)


def failure(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(request.scope, error.status_code, error.detail)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    return refusal(request.scope, status, str(error))
