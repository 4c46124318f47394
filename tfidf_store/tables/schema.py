"""The tables and views. docs/architecture.md says what each is for."""

from sqlalchemy import Boolean, Column, Float, Index, Integer, LargeBinary, MetaData, Table, Text, text

from tfidf_store.tables.format import PREFIX

tables = MetaData()


def _collection(*, is_key: bool = False) -> Column[int]:
    """The default collection has the number 0, which takes no room in a row."""
    return Column("collection", Integer, primary_key=is_key, nullable=False, server_default=text("0"))


# What users gave us. Everything below these can be rebuilt from them.

documents = Table(
    "tfidf_documents",
    tables,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("source", Text),
    Column("line", Integer),
    Column("page", Integer),
    Column("title", Text),
    Column("text", Text, nullable=False),
    Column("name", Text),
    Column("is_chunk", Boolean),
    Column("overlap", Integer),
    Column("original", Integer),
    Column("set_keys", Text),
    Column("checksum", Integer),
    _collection(),
    Column("headings", LargeBinary),
    Index("tfidf_documents_by_id", "collection", "id", unique=True),
)
Index(
    "tfidf_documents_by_source",
    documents.c.collection,
    documents.c.source,
    sqlite_where=documents.c.source.is_not(None),
)
Index("tfidf_documents_by_original", documents.c.original, sqlite_where=documents.c.original.is_not(None))

metadata = Table(
    "tfidf_metadata",
    tables,
    Column("document", Integer, primary_key=True),
    Column("json", Text, nullable=False),
    Column("checksum", Integer),
)

settings = Table(
    "tfidf_settings",
    tables,
    Column("analyzer", Text, nullable=False),
    Column("ranking", Text, nullable=False),
    Column("dependencies", Text),
    _collection(),
    Column("name", Text, nullable=False, server_default=""),
    Index("tfidf_settings_by_collection", "collection", unique=True),
    Index("tfidf_settings_by_name", "name", unique=True),
)

# Where documents came from. A file or an import owns the live documents numbered `first` to `last`:
# no number is used twice, so a document that anything else has replaced is no longer its own.
# One that was only indexed again, for its new metadata, is owned by its `original` number.

folders = Table(
    "tfidf_folders",
    tables,
    _collection(is_key=True),
    Column("id", Text, primary_key=True),
    Column("options", Text, nullable=False),
    Column("identity", Text),
    sqlite_with_rowid=False,
)

files = Table(
    "tfidf_source_files",
    tables,
    _collection(is_key=True),
    Column("id", Text, primary_key=True),
    Column("first", Integer, nullable=False),
    Column("last", Integer, nullable=False),
    Column("stamp", Integer, nullable=False),
    Column("digest", LargeBinary),
    Column("options", Text),
    Column("problem", Text),
    Column("is_failure", Boolean, nullable=False),
    Column("modified", Integer),
    Column("recipe", Integer),
    Column("identity", Text),
    Column("size", Integer),
    Column("fingerprint", LargeBinary),
    Column("labels", Text),
    sqlite_with_rowid=False,
    quote=True,  # SQLite quotes a renamed table, and a new store must equal an upgraded one.
)

imports = Table(
    "tfidf_imports",
    tables,
    _collection(is_key=True),
    Column("id", Text, primary_key=True),
    Column("first", Integer, nullable=False),
    Column("last", Integer, nullable=False),
    Column("is_file", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

mounts = Table(
    "tfidf_mounts",
    tables,
    _collection(is_key=True),
    Column("id", Text, primary_key=True),
    sqlite_with_rowid=False,
)

home = Table(
    "tfidf_home",
    tables,
    Column("folder", LargeBinary, nullable=False),
    Column("store_folder", LargeBinary, nullable=False),
    Column("store_folder_inode", Text),
)

# The app's table that a collection follows. Triggers queue the keys of its changed rows, in any type. Every
# row is compared again once SQLite's `schema_version` differs from the one that is saved here.

followed = Table(
    "tfidf_followed",
    tables,
    _collection(is_key=True),
    Column("source", Text, nullable=False),
    Column("schema_version", Integer),
    Column("definitions", Text),
)

queue = Table(
    "tfidf_queue",
    tables,
    _collection(is_key=True),
    Column("key", LargeBinary, primary_key=True),
    sqlite_with_rowid=False,
)

failed_rows = Table(
    "tfidf_failed_rows",
    tables,
    _collection(is_key=True),
    Column("id", Text, primary_key=True),
    Column("problem", Text, nullable=False),
    sqlite_with_rowid=False,
)

# The index.

log = Table(
    "tfidf_log",
    tables,
    Column("number", Integer, primary_key=True),
    Column("stamp", Integer, nullable=False),
    Column("backlog", Integer, nullable=False),
    Column("next_document", Integer, nullable=False),
    Column("next_token", Integer, nullable=False),
    Column("document", Integer),
    Column("change", Integer, nullable=False),
    Column("length", Integer),
    Column("new_tokens", Text),
    Column("tokens", Text),
    Column("stream", LargeBinary),
)

tokens = Table(
    "tfidf_tokens",
    tables,
    Column("number", Integer, primary_key=True),
    Column("token", Text, nullable=False),
    Column("df", Integer, nullable=False),
    _collection(),
    Index("tfidf_tokens_by_token", "collection", "token", unique=True),
)

segments = Table(
    "tfidf_segments",
    tables,
    Column("number", Integer, primary_key=True),
    Column("first_doc", Integer, nullable=False),
    Column("doc_stop", Integer, nullable=False),
    Column("size", Integer, nullable=False),
    _collection(),
    Index("tfidf_segments_by_collection", "collection", "first_doc"),
)

postings = Table(
    "tfidf_postings",
    tables,
    Column("key", Integer, primary_key=True),
    Column("lists", LargeBinary, nullable=False),
)

positions = Table(
    "tfidf_positions",
    tables,
    Column("key", Integer, primary_key=True),
    Column("lists", LargeBinary, nullable=False),
)

vectors = Table(
    "tfidf_vectors",
    tables,
    Column("key", Integer, primary_key=True),
    Column("vectors", LargeBinary, nullable=False),
)

generation = Table(
    "tfidf_generation",
    tables,
    Column("version", Integer, primary_key=True),
    Column("stamp", Integer, nullable=False),
    Column("doc_count", Integer, nullable=False),
    Column("live_count", Integer, nullable=False),
    Column("total_length", Integer, nullable=False),
    Column("token_count", Integer, nullable=False),
    Column("run_count", Integer, nullable=False),
    Column("floor", Float, nullable=False),
    Column("least_reference", Float, nullable=False),
    Column("is_exact", Boolean, nullable=False),
)

arrays = Table(
    "tfidf_arrays",
    tables,
    Column("key", Integer, primary_key=True),
    Column("page", LargeBinary, nullable=False),
)

# Search by meaning. Passages are only appended, until a sweep deletes those of removed documents and draws a
# new `epoch`. Equal passages share an embedding, whose `key` is a hash of their text and the model.

models = Table(
    "tfidf_models",
    tables,
    _collection(is_key=True),
    Column("name", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("probe", LargeBinary, nullable=False),
    Column("level", Float, nullable=False),
    Column("epoch", Integer, nullable=False),
    Column("passage_count", Integer, nullable=False),
    Column("swept_count", Integer, nullable=False),
    sqlite_with_rowid=False,
)

passages = Table(
    "tfidf_passages",
    tables,
    Column("number", Integer, primary_key=True),
    Column("stamp", Integer, nullable=False),
    Column("document", Integer, nullable=False),
    Column("start", Integer, nullable=False),
    Column("stop", Integer, nullable=False),
    Column("embedding", Integer, nullable=False),
    Column("checksum", Integer, nullable=False),
    Index("tfidf_passages_by_document", "document"),
)

embeddings = Table(
    "tfidf_embeddings",
    tables,
    Column("number", Integer, primary_key=True),
    Column("key", Text, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    Column("checksum", Integer, nullable=False),
    Index("tfidf_embeddings_by_key", "key", unique=True),
)

VIEWS = (
    """CREATE VIEW tfidf_collection_frequencies AS
SELECT name AS collection, MAX(token) AS token, SUM(df) AS df
FROM (
    SELECT number >> 40 AS collection, number & 0xFFFFFFFF AS number, token, df FROM tfidf_tokens
    UNION ALL
    SELECT number >> 40, named.value, named.key, 0 FROM tfidf_log, json_each(new_tokens) AS named
    UNION ALL
    SELECT number >> 40, held.value, NULL, change FROM tfidf_log, json_each(tokens) AS held
) JOIN tfidf_settings USING (collection)
GROUP BY name, number
HAVING SUM(df) > 0 AND MAX(token) NOT GLOB '~*'""",
    """CREATE VIEW tfidf_frequencies AS
SELECT token, df FROM tfidf_collection_frequencies WHERE collection = ''""",
    """CREATE VIEW tfidf_idf AS
SELECT token, df, ln(1.0 * n / df) AS idf, ln((1.0 + n) / (1 + df)) + 1 AS smooth_idf
FROM tfidf_frequencies, (SELECT COUNT(*) AS n FROM tfidf_documents WHERE collection = 0)""",
    """CREATE VIEW tfidf_document_metadata AS
SELECT tfidf_settings.name AS collection, id, COALESCE(json, '{}') AS metadata
FROM tfidf_documents JOIN tfidf_settings USING (collection) LEFT JOIN tfidf_metadata ON document = number""",
)


def include_name(name: str | None, type_: str, parent_names: object) -> bool:
    """Pass this to an app's own Alembic `context.configure`, so that autogenerate leaves our tables alone."""
    return not (type_ == "table" and (name or "").startswith(PREFIX))
