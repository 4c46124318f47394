"""Answers in JSON, and the status that each error gets."""

import json
from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from tfidf_store import DocumentNotFoundError, InvalidInputError, StoreBusyError

_STATUSES = {DocumentNotFoundError: 404, InvalidInputError: 400, StoreBusyError: 503}


def answer(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """The JSON is ASCII, because a text may hold half of a surrogate pair, which UTF-8 cannot."""
    return Response(json.dumps(value), status, headers, "application/json")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return answer({"error": message}, status, headers)


def failure(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    return refusal(status, str(error))
