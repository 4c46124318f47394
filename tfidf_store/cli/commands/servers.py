"""Commands that serve the store, read-only, until they are stopped."""

from contextlib import suppress
from typing import Annotated

from tfidf_store.cli.options import option
from tfidf_store.cli.output import notice
from tfidf_store.cli.stores import Db, reading


def serve(
    *,
    port: Annotated[int, option(None, "--port N", "The port, if not any free one.", min=0, max=65535)] = 0,
    db: Db,
) -> None:
    """Open the store in a browser: search it, and see its vectors."""
    from tfidf_store import web

    def print_address(address: str) -> None:
        print(address, flush=True)
        notice("Open that address in a browser on this machine. Ctrl-C stops the server.")

    with reading(db, serves_all=True) as store, suppress(KeyboardInterrupt):
        web.serve(store, port=port, on_ready=print_address)


def mcp(
    *,
    also: Annotated[
        list[str] | None, option(None, "--also NAME", "Another collection to serve. Repeatable.")
    ] = None,
    db: Db,
) -> None:
    """Serve the store to an MCP client on stdio."""
    from tfidf_store.integrations.mcp import create_server

    with reading(db, serves_all=True) as store:
        create_server(store, collections=also or ()).run()
