"""The methods, commands and web requests that release 0.1.0 lacks. Only the wide section times them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tfidf_store import Store
from tfidf_store.web.answers import answer
from tfidf_store.web.endpoints import documents, overview, searching, vectors

from .calls import FACETS, Arguments, Call, Props, command_calls, note

TABLE_ROWS, TABLE_COLUMNS = 10, 1000
SPARE = "spare"


def whole_store_calls(store: Store, props: Props) -> dict[str, Call]:
    return {
        "search_page": lambda n: store.search_page(props.query(n), facets=FACETS),
        "search_page, common words": lambda n: store.search_page(props.common(n), facets=FACETS),
        "term": lambda n: store.term(props.word(n)),
        "idfs": lambda _: store.idfs(min_df=2),
        "table": lambda n: store.table(ids=table_ids(props, n), max_features=TABLE_COLUMNS),
        "map": lambda _: store.map(),
        "metadata_keys": lambda _: store.metadata_keys(),
        "unknown_keys": lambda n: store.unknown_keys(where={f"unknown{n}": 1}),
    }


def small_calls(store: Store, path: Path, props: Props) -> dict[str, Call]:
    """Add a chunked text and a file, and return calls that should cost about the same in any store."""
    store.add("\n\n".join(props.text(n)[:1000] for n in range(20)), id="chunked", chunk=50)
    file = note(path, props, 0)
    store.add_files(file)
    return {
        "chunks": lambda _: store.chunks("chunked"),
        "joined": lambda _: store.joined("chunked"),
        "explain_similarity": lambda n: store.explain_similarity(props.id(n), props.id(n + 1)),
        "collections": lambda _: store.collections(),
        "collection": lambda _: store.collection(None),
        "folders": lambda _: store.folders(),
        "files_of": lambda _: store.files_of([store.file_id(file)]),
        "ids_from": lambda _: store.ids_from(file),
        "update_metadata": lambda n: store.update_metadata(props.id(n), {"shelf": n}),
        "remove_files, after add_files": lambda _: (store.add_files(file), store.remove_files(file)),
        "drop_collection, after making it": lambda n: store.drop_collection(
            spare_collection(store, props, n)
        ),
    }


def commands(store: Store, path: Path, props: Props) -> dict[str, Call]:
    arguments: dict[str, Arguments] = {
        "term": lambda n: [props.word(n)],
        "table": lambda n: [*table_ids(props, n), "--max-features", str(TABLE_COLUMNS)],
        "collections": lambda _: [],
        "clear": lambda n: ["--yes", "--collection", spare_collection(store, props, n)],
        "drop-collection": lambda n: ["--yes", spare_collection(store, props, n)],
    }
    return command_calls(path, arguments)


def web_requests(store: Store, props: Props) -> dict[str, Call]:
    """Each is timed from its arguments to its JSON. HTTP would only add a fixed cost, which hides growth."""

    def request(endpoint: Callable[..., Any], **arguments: Callable[[int], object]) -> Call:
        return lambda n: answer(endpoint(store, **{name: value(n) for name, value in arguments.items()}))

    return {
        "api/search": request(searching.search, q=props.query, facet=lambda _: FACETS),
        "api/search, no query": request(searching.search, facet=lambda _: FACETS),
        "api/search, while typing": request(
            searching.search, q=lambda n: props.word(n)[:2], prefix=lambda _: True, facet=lambda _: FACETS
        ),
        "api/keys": request(searching.keys),
        "api/document": request(documents.document, id=props.id, q=props.common),
        "api/keywords": request(documents.keywords, id=props.id),
        "api/similar": request(documents.similar, id=props.id),
        "api/explain": request(vectors.explain, id=props.id, q=props.common),
        "api/similarity": request(vectors.similarity, id=props.id, other=lambda n: props.id(n + 1)),
        "api/term": request(vectors.term, word=props.word),
        "api/collections": request(overview.collections),
        "api/stats": request(overview.stats),
        "api/duplicates": request(overview.duplicates),
        "api/map": request(overview.map),
    }


def table_ids(props: Props, n: int) -> list[str]:
    return [props.id(n + step) for step in range(TABLE_ROWS)]


def spare_collection(store: Store, props: Props, n: int) -> str:
    """Put a document in another collection, and return that collection's name."""
    store.collection(SPARE).add(props.text(n))
    return SPARE
