"""The public face of a store. Each method opens a transaction and hands the work on."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, Self, Unpack

from tfidf_store import validation
from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.custom_tokenizer import TokenizerFunction
from tfidf_store.collection import Collection, States
from tfidf_store.database.borrowed import AppConnection, borrow_same_file
from tfidf_store.database.database import Database
from tfidf_store.database.targets import Target, connect
from tfidf_store.errors import DocumentNotFoundError, InvalidInputError
from tfidf_store.index.cache import Cache
from tfidf_store.index.reader import Reader
from tfidf_store.models import Document, Id, Metadata, Progress, Where, real_number, whole_number
from tfidf_store.opening import drop_collection, open_collection, open_or_create
from tfidf_store.options import MatchOptions, SearchOptions, with_defaults
from tfidf_store.rankings import Ranking, RankingChoice, ranking_from
from tfidf_store.search.filters.passing import selected
from tfidf_store.search.hits import Hits
from tfidf_store.search.searcher import Searcher
from tfidf_store.tables import catalog, documents, followed, passages
from tfidf_store.values import as_id
from tfidf_store.writing.writer import WriterState

if TYPE_CHECKING:
    from tfidf_store.ingest.paths import AnyPath
    from tfidf_store.ingest.report import Report
    from tfidf_store.ingest.source_files import SourceFile
    from tfidf_store.meaning.model import ModelChoice
    from tfidf_store.readers.records.frames import Frame
    from tfidf_store.search.explanation import Explanation
    from tfidf_store.search.page import Page
    from tfidf_store.search.statistics import Stats
    from tfidf_store.similarity.lists import Matches
    from tfidf_store.similarity.maps import Point
    from tfidf_store.similarity.matrices import Matrix
    from tfidf_store.similarity.pairs import Duplicates
    from tfidf_store.similarity.table import Table
    from tfidf_store.similarity.weights import Term


class Store:
    """Documents and their index in one SQLite database. Threads may share a Store.

    `target` is a path, ":memory:", or an app's own `sqlite3` or SQLAlchemy connection. The analyzer and the
    default ranking are saved when the store is created. `progress` follows the upgrade of an older store.
    `install` lets a path name an app's database that holds no store yet.
    """

    def __init__(
        self,
        target: Target,
        *,
        analyzer: Analyzer | None = None,
        ranking: RankingChoice = None,
        collection: str | None = None,
        readonly: bool = False,
        install: bool = False,
        timeout: float = 30,
        progress: Progress | None = None,
    ) -> None:
        analyzer, chosen = _checked_settings(analyzer, ranking)
        name = "" if collection is None else validation.collection_name(collection)
        database = connect(target, real_number("timeout", timeout, 0, 1e9), readonly)
        state = self._start_afresh(name, analyzer.tokenizer if analyzer else None)
        try:
            self._collection = open_or_create(database, state, analyzer, chosen, progress, install)
        except BaseException:
            database.close()
            raise

    # Writing

    def add(
        self,
        text: str,
        *,
        id: Id | None = None,
        title: str | None = None,
        metadata: Metadata | None = None,
        chunk: int | None = None,
        overlap: int | None = None,
    ) -> str:
        """Add a document, or replace the one with this id, and return the id. `chunk` splits it, in words."""
        from tfidf_store.ingest.texts import add

        document = Document(text, id=as_id(id), title=title, metadata={} if metadata is None else metadata)
        return add(self._collection, document, chunk, overlap)

    def add_many(self, documents: Iterable[Document | str], *, progress: Progress | None = None) -> int:
        """Add documents, all or none, and return how many."""
        from tfidf_store.ingest.texts import add_many

        with self._collection.loading(progress) as collection:
            return add_many(collection, documents, progress)

    def set_metadata(self, id: Id, metadata: Metadata | None) -> None:
        """Replace a document's metadata, or that of all the chunks of a source."""
        from tfidf_store.ingest.metadata import set_metadata

        set_metadata(self._collection, as_id(id), metadata)

    def update_metadata(
        self, id: Id, metadata: Metadata | None = None, *, remove: Iterable[str] = ()
    ) -> None:
        """Set some keys of a document's metadata and remove others. The rest stay as they are."""
        from tfidf_store.ingest.metadata import update_metadata

        update_metadata(self._collection, as_id(id), metadata, remove)

    def remove(self, *ids: Id, where: Where | None = None, dry_run: bool = False) -> int:
        """Remove the documents with these ids, or else those that pass a filter, and return how many."""
        from tfidf_store.ingest.removal import ByIds, remove

        if ids and where is not None:
            raise InvalidInputError(
                "remove takes ids or where, not both, as with no ids it would take all that pass; "
                "put them in the filter: {'$and': [where, {'$id': {'$in': ids}}]}"
            )
        choice = ByIds(list(map(as_id, ids))) if where is None else None
        return remove(self._collection, choice, where, dry_run)

    @contextmanager
    def transaction(self) -> Iterator[Self]:
        """Group this thread's writes, so that all or none happen. Its searches see them."""
        with self._collection.transaction():
            yield self

    def using(self, connection: AppConnection) -> Self:
        """Return this store, with its caches, in the transaction of an app's connection to its file."""
        borrowed = borrow_same_file(self._collection.database, connection)
        own = self._collection
        return self._with(type(own)(borrowed, own.number, own.state), closes=True)

    def clear(self) -> int:
        """Remove every document and forget the saved folders. Settings stay. Return how many there were."""
        return self._collection.clear()

    # Collections

    def collection(
        self, name: str | None, *, analyzer: Analyzer | None = None, ranking: RankingChoice = None
    ) -> Self:
        """Return another collection of this file, creating it if need be. None is the default collection.

        It shares this store's connections, transactions and cache, and is closed when this store is.
        """
        analyzer, chosen = _checked_settings(analyzer, ranking)
        name = "" if name is None else validation.collection_name(name)
        opened = open_collection(self._collection.database, self._states.of(name), analyzer, chosen, None)
        return self._with(opened, closes=False)

    @property
    def collection_name(self) -> str | None:
        """The name of this store's collection, or None for the default one."""
        return self._collection.name or None

    def collections(self) -> list[str]:
        """Return the names of the file's collections, in order. The default one has no name."""
        with self._collection.tables() as sql:
            return list(filter(None, catalog.collections(sql)))

    def drop_collection(self, name: str) -> int:
        """Remove a collection with all that it holds, and return how many documents it had."""
        count = drop_collection(self._collection.database, validation.collection_name(name))
        self._states.forget(name)
        return count

    # An app's tables

    def follow(
        self,
        table: str,
        *,
        id: str = "id",
        text: str | Sequence[str] = "text",
        title: str | None = None,
        metadata: str | Sequence[str] = (),
        select: str | None = None,
        also: Mapping[str, str | None] | None = None,
        progress: Progress | None = None,
    ) -> "Report":
        """Index a table of the same database, and stay in step with it, whoever writes.

        `id`, `text`, `title` and `metadata` name its columns, or those of the query `select`. `also` gives
        each other table that the query reads, with the column that holds the key, or None.
        """
        from tfidf_store.ingest.tables import checked_source, follow

        source = checked_source(table, id, text, title, metadata, select, also)
        with self._collection.loading(progress) as collection:
            return follow(collection, source, progress)

    def unfollow(self) -> int:
        """Stop following a table. Remove its triggers and its documents, and return how many."""
        from tfidf_store.ingest.tables import unfollow

        return unfollow(self._collection)

    @property
    def follows(self) -> str | None:
        """The name of the table that the collection follows."""
        with self._collection.tables() as sql:
            source = followed.source_of(sql)
        return source.table if source else None

    @staticmethod
    def drop(target: Target) -> None:
        """Take the store out of a database, with all its collections and triggers. The app's tables stay."""
        from tfidf_store.tables.lifecycle.uninstall import drop_everything

        connect(target, 30, readonly=True).close()  # A mistyped path must not make a file.
        with closing(connect(target, 30, readonly=False)) as database, database.writing(is_setup=True) as sql:
            drop_everything(sql)

    # Files

    def add_files(
        self,
        *paths: "AnyPath",
        include: Iterable[str] | None = None,
        exclude: Iterable[str] | None = None,
        metadata: Metadata | None = None,
        chunk: int | None = None,
        overlap: int | None = None,
        encoding: str | None = None,
        reset: bool = False,
        progress: Progress | None = None,
    ) -> "Report":
        """Add files, and the files under folders. Options are saved, and stay until replaced or `reset`."""
        from tfidf_store.ingest.options import Options
        from tfidf_store.ingest.sync.syncer import add_files

        given = Options.checked(include, exclude, metadata, chunk, encoding, overlap, reset)
        self._refuse_if_following()
        with self._collection.loading(progress) as collection:
            return add_files(collection, paths, given, progress)

    def sync(
        self,
        folder: "AnyPath | None" = None,
        *,
        include: Iterable[str] | None = None,
        exclude: Iterable[str] | None = None,
        metadata: Metadata | None = None,
        chunk: int | None = None,
        overlap: int | None = None,
        encoding: str | None = None,
        reset: bool = False,
        force: bool = False,
        dry_run: bool = False,
        added_only: bool = False,
        progress: Progress | None = None,
    ) -> "Report":
        """Mirror a folder, all that were added, or a followed table. Options left None stay as saved."""
        from tfidf_store.ingest.options import Options
        from tfidf_store.ingest.sync.syncer import sync, sync_all

        given = Options.checked(include, exclude, metadata, chunk, encoding, overlap, reset)
        with self._collection.loading(progress) as collection:
            if folder is None and given == Options() and self.follows:
                from tfidf_store.ingest.tables import sync_table

                report = sync_table(collection, force, dry_run, progress)
                collection.finish_vectors()
                return report
            self._refuse_if_following()
            if folder is None:
                return sync_all(collection, given, force, dry_run, progress)
            return sync(collection, folder, given, force, dry_run, progress, added_only)

    def folders(self) -> list[str]:
        """Return the paths of the folders that were added."""
        from tfidf_store.ingest.source_files import saved_folders

        with self._collection.tables() as sql:
            return saved_folders(sql, self._collection.file)

    def knows(self, path: "AnyPath") -> bool:
        """Say whether the store has a record of a file or folder, even one that has no documents now."""
        from tfidf_store.ingest.removal import ByPaths

        with self._collection.tables() as sql:
            return ByPaths([path], self._collection.file).is_known(sql)

    def files_of(self, ids: Iterable[Id]) -> dict[str, "SourceFile"]:
        """Return the file that each of these documents was read or imported from, if it has one."""
        from tfidf_store.ingest.source_files import files_of

        with self._collection.tables() as sql:
            return files_of(sql, self._collection.file, validation.ids(ids))

    def remove_files(self, *paths: "AnyPath", where: Where | None = None, dry_run: bool = False) -> int:
        """Remove what was read or imported from these files and folders, and return how many documents."""
        from tfidf_store.ingest.removal import ByPaths, remove

        return remove(self._collection, ByPaths(paths, self._collection.file), where, dry_run)

    def ids_from(self, *paths: "AnyPath", where: Where | None = None) -> list[str]:
        """Return the ids of the documents that were read or imported from these files and folders."""
        from tfidf_store.ingest.removal import ByPaths, ids

        return ids(self._collection, ByPaths(paths, self._collection.file), where)

    def import_records(
        self,
        source: "AnyPath | IO[bytes] | Frame",
        *,
        id: str | None = None,
        text: str | Sequence[str] | None = None,
        title: str | None = None,
        metadata: Metadata | None = None,
        chunk: int | None = None,
        overlap: int | None = None,
        encoding: str | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        replace: bool = False,
        progress: Progress | None = None,
    ) -> int:
        """Add the records of JSON Lines, JSON, CSV, TSV or a data frame, all or none. Return how many.

        `id`, `text` and `title` name fields. The records that the same file gave before are replaced.
        `decimal` and `dates` settle the columns of a table whose numbers or dates are ambiguous.
        """
        from tfidf_store.ingest.options import Options
        from tfidf_store.ingest.records.importer import Fields, import_records

        given = Options.checked(
            metadata=metadata, chunk=chunk, encoding=encoding, overlap=overlap
        ).check_overlap()
        fields = Fields(id, text, title, decimal, dates)
        with self._collection.loading(progress) as collection:
            return import_records(collection, source, fields, given, replace, progress)

    def export(self, target: "AnyPath | IO[str]", *, where: Where | None = None) -> int:
        """Write the documents that pass the filter, from one snapshot, and return how many.

        They are JSON Lines, unless the file's name ends in .json, .csv or .tsv.
        """
        from tfidf_store.ingest.records.exporter import export
        from tfidf_store.search.listing import from_snapshot

        with self._collection.read() as context:
            return export(lambda: from_snapshot(context, where), target, self._collection.file)

    def file_id(self, path: "AnyPath") -> str:
        """Return the id that a file or folder has in this store, whether or not it exists."""
        from tfidf_store.ingest.home import paths_of
        from tfidf_store.ingest.paths import real_path

        with self._collection.tables() as sql:
            return paths_of(sql, self._collection.file).id_of(real_path(path))

    # Documents

    def ids(self, *names: Id, where: Where | None = None) -> list[str]:
        """Return the ids of the documents that pass the filter. Names choose documents as in `remove`."""
        from tfidf_store.ingest.removal import ByIds, ids

        return ids(self._collection, ByIds(list(map(as_id, names))) if names else None, where)

    def get(self, id: Id) -> Document:
        """Return a document exactly as it was stored."""
        with self._collection.rows_of(as_id(id)) as sql:
            document = documents.get(sql, as_id(id))
            if document is None:
                raise documents.not_found(sql, as_id(id))
        return document

    def chunks(self, id: Id, *, around: int | None = None) -> list[Document]:
        """Return a text's chunks in order, given its id or a chunk's. `around` keeps so many on each side."""
        from tfidf_store.search.chunks import chunks

        with self._collection.rows_of(as_id(id)) as sql:
            return chunks(sql, as_id(id), around)

    def joined(self, id: Id, *, around: int | None = None) -> Document:
        """Return what `chunks` does as one document, without repeating their overlap."""
        from tfidf_store.search.chunks import joined

        with self._collection.rows_of(as_id(id)) as sql:
            return joined(sql, as_id(id), around)

    def documents(self, where: Where | None = None) -> Iterator[Document]:
        """Go through the documents that pass the filter now, oldest first. The store may change meanwhile."""
        from tfidf_store.search.listing import while_changing

        return while_changing(self._collection.read, where)

    def __len__(self) -> int:
        with self._collection.read() as context:
            return context.snapshot.live_count

    def __contains__(self, id: object) -> bool:
        with suppress(DocumentNotFoundError), self._collection.rows_of(as_id(id)) as sql:
            return documents.number_of(sql, as_id(id)) is not None
        return False

    def __bool__(self) -> bool:
        return True

    # Searching

    def search(self, query: str | None, **options: Unpack[SearchOptions]) -> Hits:
        """Return the best hits first, and among equal scores the oldest first. With no query, browse.

        Options: limit, offset, where, order_by and the others of `SearchOptions`.
        """
        with self._collection.read() as context:
            return Searcher(context, query, with_defaults(options), True).hits()

    def search_many(self, queries: Iterable[str], **options: Unpack[SearchOptions]) -> list[Hits]:
        """Return what `search` would for each query, all from one snapshot."""
        if isinstance(queries, str) or not isinstance(queries, Iterable):
            raise InvalidInputError("search_many takes several queries; use search for a single one")
        listed, chosen = list(queries), with_defaults(options)
        with self._collection.read() as context:
            return [Searcher(context, query, chosen, True).hits() for query in listed]

    def scores(self, query: str | None, **options: Unpack[SearchOptions]) -> dict[str, float]:
        """Return the id and the score of each hit that `search` would, in order, without loading texts."""
        with self._collection.read() as context:
            return Searcher(context, query, with_defaults(options), True).scores()

    def search_page(self, query: str | None, *, facets: Any = (), **options: Unpack[SearchOptions]) -> "Page":
        """Return hits, their total, facets and a respelling, from one snapshot."""
        from tfidf_store.search.page import search_page

        with self._collection.read() as context:
            return search_page(context, query, facets, with_defaults(options))

    def count(self, query: str | None = None, **options: Unpack[MatchOptions]) -> int:
        """Return how many documents match."""
        with self._collection.read() as context:
            return Searcher(context, query, with_defaults(options, MatchOptions)).count()

    def matches(self, query: str | None, **options: Unpack[MatchOptions]) -> list[str]:
        """Return the ids of all the documents that match, oldest first, without ranking or loading them."""
        with self._collection.read() as context:
            return context.ids_of(Searcher(context, query, with_defaults(options, MatchOptions)).matches())

    def facets(
        self,
        key: str,
        query: str | None = None,
        *,
        limit: int | None = None,
        ranges: Sequence[Any] | None = None,
        **options: Unpack[MatchOptions],
    ) -> dict[Any, int]:
        """Return how many of the matching documents have each value of a metadata key, commonest first."""
        from tfidf_store.search.filters.facets import Facet

        facet = Facet.checked(key, limit, ranges)
        with self._collection.read() as context:
            return facet.counts(
                context, Searcher(context, query, with_defaults(options, MatchOptions)).matches()
            )

    def metadata_keys(self) -> dict[str, int]:
        """Return how many documents have each metadata key, commonest first."""
        from tfidf_store.search.filters.metadata_keys import metadata_keys

        with self._collection.read() as context:
            return metadata_keys(context)

    def unknown_keys(
        self, *, where: Where | None = None, order_by: str | Sequence[str] | None = None
    ) -> list[str]:
        """Return the metadata keys that a filter or an order names, and that no document has."""
        from tfidf_store.search.filters.metadata_keys import unknown_keys

        with self._collection.read() as context:
            return unknown_keys(context, where, order_by)

    def complete(self, prefix: str, limit: int = 10, *, where: Where | None = None) -> list[str]:
        """Return words that begin with a prefix, commonest first."""
        from tfidf_store.search.spelling.suggestions import complete

        with self._collection.read() as context:
            return complete(context, prefix, whole_number("limit", limit), selected(context, where))

    def suggest(self, query: str, *, where: Where | None = None) -> str | None:
        """Return the query with its unknown words respelled, or None if none can be."""
        from tfidf_store.search.spelling.suggestions import suggest

        with self._collection.read() as context:
            return suggest(context, query, selected(context, where))

    # The vector-space model

    def explain(self, query: str, id: Id, **options: Unpack[MatchOptions]) -> "Explanation":
        """Return a document's score for a query, word by word."""
        from tfidf_store.search.explanation import explain

        with self._collection.read() as context:
            return explain(context, query, as_id(id), with_defaults(options, MatchOptions))

    def df(self, token: str) -> int:
        """Return how many documents hold a token."""
        from tfidf_store.search.statistics import df

        with self._collection.read() as context:
            return df(context, token)

    def idf(self, token: str, *, ranking: RankingChoice = None) -> float:
        """Return a token's idf, which is 0 if no document holds it."""
        from tfidf_store.search.statistics import idf

        with self._collection.read() as context:
            return idf(context, token, ranking)

    def postings(self, token: str) -> dict[str, int]:
        """Return a token's count in each document that holds it."""
        from tfidf_store.search.statistics import postings

        with self._collection.read() as context:
            return postings(context, token)

    def term(self, token: str, *, ranking: RankingChoice = None, limit: int | None = None) -> "Term":
        """Return a token's df and idf, and its count, tf and weight in each document, heaviest first."""
        from tfidf_store.similarity.weights import term

        with self._collection.read() as context:
            return term(context, token, ranking, limit)

    def vocabulary(
        self, *, min_df: float = 1, max_df: float = 1.0, max_features: int | None = None
    ) -> dict[str, int]:
        """Return each token's df, in alphabetical order. The limits are scikit-learn's."""
        from tfidf_store.similarity.vocabulary import Limits, vocabulary

        with self._collection.read() as context:
            return vocabulary(context, Limits(min_df, max_df, max_features))

    def idfs(
        self,
        *,
        ranking: RankingChoice = None,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
    ) -> dict[str, float]:
        """Return the idf of each token of the `vocabulary`."""
        from tfidf_store.similarity.vocabulary import Limits, idfs

        with self._collection.read() as context:
            return idfs(context, ranking, Limits(min_df, max_df, max_features))

    def vector(self, id: Id, *, ranking: RankingChoice = None) -> dict[str, float]:
        """Return tf × idf for each of a document's tokens, not normalised, heaviest first."""
        from tfidf_store.similarity.weights import vector

        with self._collection.read() as context:
            return vector(context, as_id(id), ranking)

    def keywords(
        self,
        id: Id | None = None,
        limit: int = 10,
        *,
        text: str | None = None,
        where: Where | None = None,
        against: Where | None = None,
    ) -> list[tuple[str, float]]:
        """Return the heaviest words of a document or a text, or those that set a group of documents apart."""
        from tfidf_store.similarity.keywords import keywords

        with self._collection.read() as context:
            return keywords(context, as_id(id), text, where, against, whole_number("limit", limit))

    def similar(
        self,
        id: Id | None = None,
        *,
        text: str | None = None,
        limit: int = 10,
        where: Where | None = None,
        min_score: float | None = None,
        ranking: RankingChoice = None,
        meaning: float = 0,
    ) -> Hits:
        """Return the documents nearest by cosine to one of them, or to a new text."""
        from tfidf_store.similarity.nearest import similar

        with self._collection.read() as context:
            return similar(context, as_id(id), text, limit, where, min_score, ranking, meaning)

    def similar_many(
        self,
        texts: Iterable[str | None] | None = None,
        *,
        ids: Iterable[Id | None] | None = None,
        limit: int = 10,
        where: Where | None = None,
        min_score: float | None = None,
        ranking: RankingChoice = None,
        progress: Progress | None = None,
    ) -> "Matches":
        """Return the documents nearest by cosine to each text or id, from one snapshot and on all cores."""
        from tfidf_store.similarity.lists import listed_queries, similar_many

        queries = listed_queries(texts, ids)
        with self._collection.read() as context:
            return similar_many(context, queries, ids is not None, limit, where, min_score, ranking, progress)

    def similarity(self, id_a: Id, id_b: Id, *, ranking: RankingChoice = None) -> float:
        """Return the cosine of two documents."""
        return self.explain_similarity(id_a, id_b, ranking=ranking).score

    def explain_similarity(self, id_a: Id, id_b: Id, *, ranking: RankingChoice = None) -> "Explanation":
        """Return the cosine of two documents, word by word. The first stands in the query's place."""
        from tfidf_store.similarity.nearest import explain_similarity

        with self._collection.read() as context:
            return explain_similarity(context, as_id(id_a), as_id(id_b), ranking)

    def duplicates(
        self,
        threshold: float = 0.9,
        *,
        where: Where | None = None,
        ranking: RankingChoice = None,
        progress: Progress | None = None,
    ) -> "Duplicates":
        """Return every pair of documents whose cosine is at or above the threshold."""
        from tfidf_store.similarity.duplicates import duplicates

        return duplicates(self._collection.read(), threshold, where, ranking, progress)

    def matrix(
        self,
        *,
        ids: Iterable[Id] | None = None,
        ranking: RankingChoice = None,
        where: Where | None = None,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
    ) -> "Matrix":
        """Return the documents as the unit rows of a SciPy matrix. It needs the `matrix` extra."""
        from tfidf_store.similarity.matrices import matrix
        from tfidf_store.similarity.vocabulary import Limits

        with self._collection.read() as context:
            return matrix(context, _listed(ids), where, ranking, Limits(min_df, max_df, max_features))

    def table(
        self,
        cells: str = "weight",
        *,
        ids: Iterable[Id] | None = None,
        ranking: RankingChoice = None,
        where: Where | None = None,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
    ) -> "Table":
        """Return every token's "count", "tf" or "weight" in every document, for a small store."""
        from tfidf_store.similarity.table import table
        from tfidf_store.similarity.vocabulary import Limits

        with self._collection.read() as context:
            return table(context, cells, _listed(ids), where, ranking, Limits(min_df, max_df, max_features))

    def map(self, size: int = 400, *, where: Where | None = None) -> "list[Point]":
        """Return a sample of the documents as points on a plane, where similar ones lie close together."""
        from tfidf_store.similarity.maps import points

        with self._collection.read() as context:
            return points(context, size, where)

    # Meaning

    def embed(self, model: "ModelChoice" = None, progress: Progress | None = None) -> int:
        """Give the collection a model, or keep its own. Compute the vectors it lacks, and return how many.

        `model` is a name on Hugging Face, a folder, or a function from a list of texts to their vectors.
        """
        from tfidf_store.meaning.embedder import Embedder

        with self._collection.loading(None) as own:
            if self.follows:  # The model is to read the rows as they are now.
                own.try_to_catch_up()
            return Embedder(own.database, own.number, own.reader.cache).embed(model, progress, own.write)

    def drop_model(self) -> None:
        """Remove the collection's model and its vectors, and search by words alone again."""
        with self._collection.write() as writer:
            passages.drop_model(writer.sql)
            writer.flush()  # Readers look for a model once for each snapshot.

    # Upkeep

    @property
    def path(self) -> str | None:
        """The absolute path of the store's file, or None if it is in memory."""
        return self._collection.file

    @property
    def analyzer(self) -> Analyzer:
        """The analyzer that is saved in the store."""
        return self._collection.settings().analyzer

    @property
    def ranking(self) -> Ranking:
        """The default ranking that is saved in the store."""
        return self._collection.settings().ranking

    def stats(self) -> "Stats":
        """Return the store's size and settings."""
        from tfidf_store.search.statistics import stats

        with self._collection.read() as context:
            return stats(context)

    def check(self, *, progress: Progress | None = None) -> list[str]:
        """Compare the whole index with the stored text and any followed table, and return the problems."""
        from tfidf_store.check.checker import find_problems
        from tfidf_store.follow.changes import problems

        with self._collection.tables() as sql:
            found = find_problems(sql, self._collection.reader.tokenizer, progress)
            return found or list(problems(sql))

    def optimize(self) -> None:
        """Merge the indexes and shrink the file, leaving no trace of what any collection has removed."""
        from tfidf_store.ingest.removal import forget_what_is_gone

        if self._collection.database.is_writing and not self._collection.database.is_borrowed:
            raise InvalidInputError("optimize cannot shrink the file inside a transaction; call it after")
        with self._collection.transaction():
            for name in (None, *self.collections()):
                (each := self.collection(name))._sync_if_following()
                with each._collection.write() as writer:
                    forget_what_is_gone(writer.sql, self._collection.file)
                    passages.sweep(writer.sql)
                    writer.optimize()
        self._collection.database.shrink()
        for name in (None, *self.collections()):  # Shrinking changes the schema. Spare the next search.
            self.collection(name)._sync_if_following()

    def reindex(
        self,
        analyzer: Analyzer | None = None,
        ranking: RankingChoice = None,
        *,
        progress: Progress | None = None,
    ) -> None:
        """Build the index again from the stored text, all or nothing. Settings not given stay as they are."""
        from tfidf_store.writing.rebuild import rebuild

        analyzer, chosen = _checked_settings(analyzer, ranking)
        with self._collection.transaction() as sql:
            rebuild(sql, self._collection.state, analyzer, chosen, progress)
            self._sync_if_following(force=True)

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Write a consistent copy to a new file, while others go on writing."""
        from tfidf_store.backup import backup

        backup(self._collection.database, path)

    def close(self) -> None:
        """Close our connections. An app's own stays open."""
        if self._closes:
            self._collection.database.close()
            # The caches go too, though the program may hold on to the closed store.
            closed = self._collection
            self._collection = Collection(
                closed.database, closed.number, self._start_afresh(closed.name, None)
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[Database, str, TokenizerFunction | None, dict[str, Any]]:
        """A pickled store is its path and options. It connects anew, with empty caches."""
        own = self._collection
        return own.database, own.name, own.reader.tokenizer, own.reader.cache.models

    def __setstate__(self, state: tuple[Database, str, TokenizerFunction | None, dict[str, Any]]) -> None:
        database, name, tokenizer, models = state
        self._collection = open_or_create(database, self._start_afresh(name, tokenizer), None, None, None)
        self._collection.reader.cache.models.update(models)

    def __repr__(self) -> str:
        collection = f", collection={self._collection.name!r}" if self._collection.name else ""
        return f"Store({str(self._collection.file or ':memory:')!r}{collection})"

    def _sync_if_following(self, force: bool = False) -> None:
        if self.follows:
            from tfidf_store.ingest.tables import sync_table

            with suppress(InvalidInputError):  # Upkeep goes on though the table is gone.
                sync_table(self._collection, force)

    def _refuse_if_following(self) -> None:
        with self._collection.tables() as sql:
            followed.refuse_other_writes(sql)

    def _start_afresh(self, name: str, tokenizer: TokenizerFunction | None) -> WriterState:
        state = WriterState(name, Reader(tokenizer, Cache()))
        self._states, self._closes = States(state), True
        return state

    def _with(self, collection: Collection, *, closes: bool) -> Self:
        store = object.__new__(type(self))  # A copy would go through __getstate__, and lose the caches.
        vars(store).update(vars(self), _collection=collection, _closes=closes)
        return store


def _listed(ids: Iterable[Id] | None) -> list[str] | None:
    return None if ids is None else validation.ids(ids)


def _checked_settings(
    analyzer: Analyzer | None, ranking: RankingChoice
) -> tuple[Analyzer | None, Ranking | None]:
    if not isinstance(analyzer, Analyzer | None):
        raise InvalidInputError(
            f"analyzer must be an Analyzer, such as Analyzer(language='english'), not {analyzer!r}"
        )
    return analyzer, None if ranking is None else ranking_from(ranking)
