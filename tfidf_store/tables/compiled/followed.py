"""Compiled from tables/statements/followed.py. Do not edit."""

IS_BEHIND = """\
SELECT EXISTS
  (SELECT *
   FROM tfidf_followed
   WHERE tfidf_followed.collection = :collection
     AND (tfidf_followed.schema_version IS NOT
            (SELECT pragma_schema_version.schema_version
             FROM pragma_schema_version)
          OR (EXISTS
                (SELECT *
                 FROM tfidf_queue
                 WHERE tfidf_queue.collection = :collection)))) AS anon_1"""

SAVED = """\
SELECT tfidf_followed.source, tfidf_followed.definitions, tfidf_followed.schema_version IS NOT
  (SELECT pragma_schema_version.schema_version
   FROM pragma_schema_version) AS anon_1
FROM tfidf_followed
WHERE tfidf_followed.collection = :collection"""

SOURCE = """\
SELECT tfidf_followed.source
FROM tfidf_followed
WHERE tfidf_followed.collection = :collection"""

SAVE = """\
INSERT OR FAIL INTO tfidf_followed (collection, source, schema_version,
    definitions)
VALUES (:collection, :source, :schema_version, :definitions)"""

FORGET = 'DELETE FROM tfidf_followed WHERE tfidf_followed.collection = :collection'

SCHEMA_VERSION = """\
SELECT
  (SELECT pragma_schema_version.schema_version
   FROM pragma_schema_version) AS anon_1"""

CARRY_SCHEMA_VERSION = """\
UPDATE tfidf_followed
SET schema_version=
  (SELECT pragma_schema_version.schema_version
   FROM pragma_schema_version)
WHERE tfidf_followed.schema_version = :was"""

QUEUED = """\
SELECT CASE typeof(tfidf_queue."key") WHEN 'text' THEN CAST(tfidf_queue."key" AS BLOB) WHEN 'blob' THEN hex(tfidf_queue."key") ELSE tfidf_queue."key"
       END AS anon_1
FROM tfidf_queue
WHERE tfidf_queue.collection = :collection"""

CLEAR_QUEUE = 'DELETE FROM tfidf_queue WHERE tfidf_queue.collection = :collection'

FAILED = """\
SELECT tfidf_failed_rows.id, tfidf_failed_rows.problem
FROM tfidf_failed_rows
WHERE tfidf_failed_rows.collection = :collection"""

ADD_FAILED = """\
INSERT OR FAIL INTO tfidf_failed_rows (collection, id, problem)
VALUES (:collection, :id, :problem)"""

CLEAR_FAILED = 'DELETE FROM tfidf_failed_rows WHERE tfidf_failed_rows.collection = :collection'

FORGET_FAILED = """\
DELETE
FROM tfidf_failed_rows
WHERE tfidf_failed_rows.collection = :collection
  AND tfidf_failed_rows.id IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)"""

IDS = """\
SELECT tfidf_documents.id
FROM tfidf_documents
WHERE tfidf_documents.collection = :collection"""

STORED = """\
SELECT tfidf_documents.id, tfidf_documents.number, tfidf_documents.title, tfidf_documents.text,
       coalesce(tfidf_metadata.json, '') AS coalesce_1
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.collection = :collection
AND tfidf_documents.id = anon_1.value
LEFT OUTER JOIN tfidf_metadata ON tfidf_metadata.document = tfidf_documents.number"""
