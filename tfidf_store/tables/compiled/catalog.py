"""Compiled from tables/statements/catalog.py. Do not edit."""

TABLE_NAMES = 'SELECT sqlite_master.name FROM sqlite_master'

DEFINITIONS = 'SELECT CAST(sql AS BLOB) AS sql FROM sqlite_master'

COLUMN_NAMES = 'SELECT anon_1.name FROM pragma_table_info(:table) AS anon_1'

INTEGRITY_CHECK = 'SELECT anon_1.integrity_check FROM pragma_integrity_check(?) AS anon_1'

REVISION = 'SELECT tfidf_alembic_version.version_num FROM tfidf_alembic_version'

ADD_REVISION = 'INSERT OR FAIL INTO tfidf_alembic_version (version_num) VALUES (:version_num)'

SETTINGS = """\
SELECT tfidf_settings.analyzer, tfidf_settings.ranking, tfidf_settings.dependencies, tfidf_settings.name
FROM tfidf_settings
WHERE tfidf_settings.collection = :collection"""

ADD_SETTINGS = """\
INSERT OR FAIL INTO tfidf_settings (analyzer, ranking, dependencies, collection,
    name)
VALUES (:analyzer, :ranking, :dependencies, :collection, :name)"""

CLEAR_SETTINGS = 'DELETE FROM tfidf_settings WHERE tfidf_settings.collection = :collection'

COLLECTIONS = """\
SELECT tfidf_settings.name, tfidf_settings.collection
FROM tfidf_settings
ORDER BY tfidf_settings.name"""

COLLECTION_NAMED = """\
SELECT tfidf_settings.collection
FROM tfidf_settings
WHERE tfidf_settings.name = :name"""

DROP_STRAY_SEGMENTS = """\
DELETE
FROM tfidf_segments
WHERE (tfidf_segments.collection NOT IN
         (SELECT tfidf_settings.collection
          FROM tfidf_settings))"""

CLEAR_INDEX = (
    """\
DELETE
FROM tfidf_log
WHERE tfidf_log.number >= :collection * 1099511627776
  AND tfidf_log.number < :collection * 1099511627776 + 1099511627776""",
    """\
DELETE
FROM tfidf_tokens
WHERE tfidf_tokens.number >= :collection * 1099511627776
  AND tfidf_tokens.number < :collection * 1099511627776 + 1099511627776""",
    """\
DELETE
FROM tfidf_generation
WHERE tfidf_generation.version >= :collection * 1099511627776
  AND tfidf_generation.version < :collection * 1099511627776 + 1099511627776""",
    """\
DELETE
FROM tfidf_arrays
WHERE tfidf_arrays."key" >= :collection * 1099511627776
  AND tfidf_arrays."key" < :collection * 1099511627776 + 1099511627776""",
    'DELETE FROM tfidf_segments WHERE tfidf_segments.collection = :collection',
    'DELETE FROM tfidf_tokens WHERE tfidf_tokens.collection = :collection',
)

CLEAR_DOCUMENTS = (
    """\
DELETE
FROM tfidf_metadata
WHERE tfidf_metadata.document >= :collection * 1099511627776
  AND tfidf_metadata.document < :collection * 1099511627776 + 1099511627776""",
    """\
DELETE
FROM tfidf_documents
WHERE tfidf_documents.number >= :collection * 1099511627776
  AND tfidf_documents.number < :collection * 1099511627776 + 1099511627776""",
    'DELETE FROM tfidf_folders WHERE tfidf_folders.collection = :collection',
    """\
DELETE
FROM "tfidf_source_files"
WHERE "tfidf_source_files".collection = :collection""",
    'DELETE FROM tfidf_imports WHERE tfidf_imports.collection = :collection',
    'DELETE FROM tfidf_mounts WHERE tfidf_mounts.collection = :collection',
)

CREATE_TABLES = (
    """\

CREATE TABLE tfidf_arrays (
	"key" INTEGER NOT NULL, 
	page BLOB NOT NULL, 
	PRIMARY KEY ("key")
)

""",
    """\

CREATE TABLE tfidf_documents (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	source TEXT, 
	line INTEGER, 
	page INTEGER, 
	title TEXT, 
	text TEXT NOT NULL, 
	name TEXT, 
	is_chunk BOOLEAN, 
	overlap INTEGER, 
	original INTEGER, 
	set_keys TEXT, 
	checksum INTEGER, 
	collection INTEGER DEFAULT 0 NOT NULL, 
	headings BLOB, 
	PRIMARY KEY (number)
)

""",
    """\

CREATE TABLE tfidf_embeddings (
	number INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	vector BLOB NOT NULL, 
	checksum INTEGER NOT NULL, 
	PRIMARY KEY (number)
)

""",
    """\

CREATE TABLE tfidf_failed_rows (
	collection INTEGER DEFAULT 0 NOT NULL, 
	id TEXT NOT NULL, 
	problem TEXT NOT NULL, 
	PRIMARY KEY (collection, id)
)
 WITHOUT ROWID

""",
    """\

CREATE TABLE tfidf_folders (
	collection INTEGER DEFAULT 0 NOT NULL, 
	id TEXT NOT NULL, 
	options TEXT NOT NULL, 
	identity TEXT, 
	PRIMARY KEY (collection, id)
)
 WITHOUT ROWID

""",
    """\

CREATE TABLE tfidf_followed (
	collection INTEGER DEFAULT 0 NOT NULL, 
	source TEXT NOT NULL, 
	schema_version INTEGER, 
	definitions TEXT, 
	PRIMARY KEY (collection)
)

""",
    """\

CREATE TABLE tfidf_generation (
	version INTEGER NOT NULL, 
	stamp INTEGER NOT NULL, 
	doc_count INTEGER NOT NULL, 
	live_count INTEGER NOT NULL, 
	total_length INTEGER NOT NULL, 
	token_count INTEGER NOT NULL, 
	run_count INTEGER NOT NULL, 
	floor FLOAT NOT NULL, 
	least_reference FLOAT NOT NULL, 
	is_exact BOOLEAN NOT NULL, 
	PRIMARY KEY (version)
)

""",
    """\

CREATE TABLE tfidf_home (
	folder BLOB NOT NULL, 
	store_folder BLOB NOT NULL, 
	store_folder_inode TEXT
)

""",
    """\

CREATE TABLE tfidf_imports (
	collection INTEGER DEFAULT 0 NOT NULL, 
	id TEXT NOT NULL, 
	first INTEGER NOT NULL, 
	last INTEGER NOT NULL, 
	is_file BOOLEAN NOT NULL, 
	PRIMARY KEY (collection, id)
)
 WITHOUT ROWID

""",
    """\

CREATE TABLE tfidf_log (
	number INTEGER NOT NULL, 
	stamp INTEGER NOT NULL, 
	backlog INTEGER NOT NULL, 
	next_document INTEGER NOT NULL, 
	next_token INTEGER NOT NULL, 
	document INTEGER, 
	change INTEGER NOT NULL, 
	length INTEGER, 
	new_tokens TEXT, 
	tokens TEXT, 
	stream BLOB, 
	PRIMARY KEY (number)
)

""",
    """\

CREATE TABLE tfidf_metadata (
	document INTEGER NOT NULL, 
	json TEXT NOT NULL, 
	checksum INTEGER, 
	PRIMARY KEY (document)
)

""",
    """\

CREATE TABLE tfidf_models (
	collection INTEGER DEFAULT 0 NOT NULL, 
	name TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	probe BLOB NOT NULL, 
	level FLOAT NOT NULL, 
	epoch INTEGER NOT NULL, 
	passage_count INTEGER NOT NULL, 
	swept_count INTEGER NOT NULL, 
	PRIMARY KEY (collection)
)
 WITHOUT ROWID

""",
    """\

CREATE TABLE tfidf_mounts (
	collection INTEGER DEFAULT 0 NOT NULL, 
	id TEXT NOT NULL, 
	PRIMARY KEY (collection, id)
)
 WITHOUT ROWID

""",
    """\

CREATE TABLE tfidf_passages (
	number INTEGER NOT NULL, 
	stamp INTEGER NOT NULL, 
	document INTEGER NOT NULL, 
	start INTEGER NOT NULL, 
	stop INTEGER NOT NULL, 
	embedding INTEGER NOT NULL, 
	checksum INTEGER NOT NULL, 
	PRIMARY KEY (number)
)

""",
    """\

CREATE TABLE tfidf_positions (
	"key" INTEGER NOT NULL, 
	lists BLOB NOT NULL, 
	PRIMARY KEY ("key")
)

""",
    """\

CREATE TABLE tfidf_postings (
	"key" INTEGER NOT NULL, 
	lists BLOB NOT NULL, 
	PRIMARY KEY ("key")
)

""",
    """\

CREATE TABLE tfidf_queue (
	collection INTEGER DEFAULT 0 NOT NULL, 
	"key" BLOB NOT NULL, 
	PRIMARY KEY (collection, "key")
)
 WITHOUT ROWID

""",
    """\

CREATE TABLE tfidf_segments (
	number INTEGER NOT NULL, 
	first_doc INTEGER NOT NULL, 
	doc_stop INTEGER NOT NULL, 
	size INTEGER NOT NULL, 
	collection INTEGER DEFAULT 0 NOT NULL, 
	PRIMARY KEY (number)
)

""",
    """\

CREATE TABLE tfidf_settings (
	analyzer TEXT NOT NULL, 
	ranking TEXT NOT NULL, 
	dependencies TEXT, 
	collection INTEGER DEFAULT 0 NOT NULL, 
	name TEXT DEFAULT '' NOT NULL
)

""",
    """\

CREATE TABLE "tfidf_source_files" (
	collection INTEGER DEFAULT 0 NOT NULL, 
	id TEXT NOT NULL, 
	first INTEGER NOT NULL, 
	last INTEGER NOT NULL, 
	stamp INTEGER NOT NULL, 
	digest BLOB, 
	options TEXT, 
	problem TEXT, 
	is_failure BOOLEAN NOT NULL, 
	modified INTEGER, 
	recipe INTEGER, 
	identity TEXT, 
	size INTEGER, 
	fingerprint BLOB, 
	labels TEXT, 
	PRIMARY KEY (collection, id)
)
 WITHOUT ROWID

""",
    """\

CREATE TABLE tfidf_tokens (
	number INTEGER NOT NULL, 
	token TEXT NOT NULL, 
	df INTEGER NOT NULL, 
	collection INTEGER DEFAULT 0 NOT NULL, 
	PRIMARY KEY (number)
)

""",
    """\

CREATE TABLE tfidf_vectors (
	"key" INTEGER NOT NULL, 
	vectors BLOB NOT NULL, 
	PRIMARY KEY ("key")
)

""",
    """\

CREATE TABLE tfidf_alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT tfidf_alembic_version_pkc PRIMARY KEY (version_num)
)

""",
    'CREATE INDEX tfidf_documents_by_original ON tfidf_documents (original) WHERE original IS NOT NULL',
    'CREATE INDEX tfidf_documents_by_source ON tfidf_documents (collection, source) WHERE source IS NOT NULL',
    'CREATE INDEX tfidf_passages_by_document ON tfidf_passages (document)',
    'CREATE INDEX tfidf_segments_by_collection ON tfidf_segments (collection, first_doc)',
    'CREATE UNIQUE INDEX tfidf_documents_by_id ON tfidf_documents (collection, id)',
    'CREATE UNIQUE INDEX tfidf_embeddings_by_key ON tfidf_embeddings ("key")',
    'CREATE UNIQUE INDEX tfidf_settings_by_collection ON tfidf_settings (collection)',
    'CREATE UNIQUE INDEX tfidf_settings_by_name ON tfidf_settings (name)',
    'CREATE UNIQUE INDEX tfidf_tokens_by_token ON tfidf_tokens (collection, token)',
)

VIEWS = {
    'tfidf_collection_frequencies': """\
CREATE VIEW tfidf_collection_frequencies AS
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
    'tfidf_frequencies': """\
CREATE VIEW tfidf_frequencies AS
SELECT token, df FROM tfidf_collection_frequencies WHERE collection = ''""",
    'tfidf_idf': """\
CREATE VIEW tfidf_idf AS
SELECT token, df, ln(1.0 * n / df) AS idf, ln((1.0 + n) / (1 + df)) + 1 AS smooth_idf
FROM tfidf_frequencies, (SELECT COUNT(*) AS n FROM tfidf_documents WHERE collection = 0)""",
    'tfidf_document_metadata': """\
CREATE VIEW tfidf_document_metadata AS
SELECT tfidf_settings.name AS collection, id, COALESCE(json, '{}') AS metadata
FROM tfidf_documents JOIN tfidf_settings USING (collection) LEFT JOIN tfidf_metadata ON document = number""",
}

DROP_VIEW = {
    'tfidf_collection_frequencies': 'DROP VIEW IF EXISTS tfidf_collection_frequencies',
    'tfidf_frequencies': 'DROP VIEW IF EXISTS tfidf_frequencies',
    'tfidf_idf': 'DROP VIEW IF EXISTS tfidf_idf',
    'tfidf_document_metadata': 'DROP VIEW IF EXISTS tfidf_document_metadata',
}

COLUMNS = {
    'tfidf_documents': ['number', 'id', 'source', 'line', 'page', 'title', 'text', 'name', 'is_chunk', 'overlap', 'original', 'set_keys', 'checksum', 'collection', 'headings'],
    'tfidf_metadata': ['document', 'json', 'checksum'],
    'tfidf_settings': ['analyzer', 'ranking', 'dependencies', 'collection', 'name'],
    'tfidf_folders': ['collection', 'id', 'options', 'identity'],
    'tfidf_source_files': ['collection', 'id', 'first', 'last', 'stamp', 'digest', 'options', 'problem', 'is_failure', 'modified', 'recipe', 'identity', 'size', 'fingerprint', 'labels'],
    'tfidf_imports': ['collection', 'id', 'first', 'last', 'is_file'],
    'tfidf_mounts': ['collection', 'id'],
    'tfidf_home': ['folder', 'store_folder', 'store_folder_inode'],
    'tfidf_followed': ['collection', 'source', 'schema_version', 'definitions'],
    'tfidf_queue': ['collection', 'key'],
    'tfidf_failed_rows': ['collection', 'id', 'problem'],
    'tfidf_log': ['number', 'stamp', 'backlog', 'next_document', 'next_token', 'document', 'change', 'length', 'new_tokens', 'tokens', 'stream'],
    'tfidf_tokens': ['number', 'token', 'df', 'collection'],
    'tfidf_segments': ['number', 'first_doc', 'doc_stop', 'size', 'collection'],
    'tfidf_postings': ['key', 'lists'],
    'tfidf_positions': ['key', 'lists'],
    'tfidf_vectors': ['key', 'vectors'],
    'tfidf_generation': ['version', 'stamp', 'doc_count', 'live_count', 'total_length', 'token_count', 'run_count', 'floor', 'least_reference', 'is_exact'],
    'tfidf_arrays': ['key', 'page'],
    'tfidf_models': ['collection', 'name', 'fingerprint', 'probe', 'level', 'epoch', 'passage_count', 'swept_count'],
    'tfidf_passages': ['number', 'stamp', 'document', 'start', 'stop', 'embedding', 'checksum'],
    'tfidf_embeddings': ['number', 'key', 'vector', 'checksum'],
}
