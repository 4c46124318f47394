"""Runs the app on the loopback interface."""

import os
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from tfidf_store import InvalidInputError, Store
from tfidf_store.models import whole_number
from tfidf_store.web.app import create_app

_LOOPBACK = "127.0.0.1"


def serve(store: Store, *, port: int = 0, on_ready: Callable[[str], object] = print) -> None:
    """Serve the page until Ctrl-C. `on_ready` gets its address, token included. Port 0 takes a free one."""
    token = secrets.token_urlsafe(16)
    # No access log: every path holds the token.
    config = uvicorn.Config(
        create_app(store, token), log_level="warning", access_log=False, proxy_headers=False, ws="none"
    )
    with _listening(whole_number("port", port, 0, 65535)) as listener, suppress(KeyboardInterrupt):
        on_ready(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/{token}/")
        uvicorn.Server(config).run([listener])


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise InvalidInputError(f"cannot listen on port {port} ({cause}); choose another") from error
    # Connections inherit this. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
