"""Compiled from tables/statements/documents.py. Do not edit."""

ROWS = """\
SELECT tfidf_documents.id, CAST(tfidf_documents.source AS BLOB) AS source, tfidf_documents.line,
       tfidf_documents.page, CAST(tfidf_documents.title AS BLOB) AS title,
       CAST(tfidf_metadata.json AS BLOB) AS json, CAST(tfidf_documents.text AS BLOB) AS text, tfidf_documents.is_chunk,
       tfidf_documents.overlap, CAST(tfidf_documents.name AS BLOB) AS name, tfidf_documents.checksum,
       tfidf_documents.number, tfidf_metadata.checksum AS checksum_1,
       CAST(tfidf_documents.headings AS BLOB) AS headings
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.number = anon_1.value
LEFT OUTER JOIN tfidf_metadata ON tfidf_metadata.document = tfidf_documents.number"""

ROWS_BY_ID = """\
SELECT tfidf_documents.id, CAST(tfidf_documents.source AS BLOB) AS source, tfidf_documents.line,
       tfidf_documents.page, CAST(tfidf_documents.title AS BLOB) AS title,
       CAST(tfidf_metadata.json AS BLOB) AS json, CAST(tfidf_documents.text AS BLOB) AS text, tfidf_documents.is_chunk,
       tfidf_documents.overlap, CAST(tfidf_documents.name AS BLOB) AS name, tfidf_documents.checksum,
       tfidf_documents.number, tfidf_metadata.checksum AS checksum_1,
       CAST(tfidf_documents.headings AS BLOB) AS headings
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.collection = :collection
AND tfidf_documents.id = anon_1.value
LEFT OUTER JOIN tfidf_metadata ON tfidf_metadata.document = tfidf_documents.number"""

IDS = """\
SELECT tfidf_documents.id
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.number = anon_1.value"""

SOURCES = """\
SELECT tfidf_documents.source
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.number = anon_1.value"""

NAMES = """\
SELECT tfidf_documents.name
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.number = anon_1.value"""

ORIGINALS = """\
SELECT coalesce(tfidf_documents.original, tfidf_documents.number) AS coalesce_1
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.number = anon_1.value"""

SET_KEYS = """\
SELECT tfidf_documents.set_keys
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.number = anon_1.value"""

WHOLES = """\
SELECT CASE WHEN tfidf_documents.is_chunk THEN tfidf_documents.source ELSE tfidf_documents.id
       END AS anon_1
FROM json_each(:listed) AS anon_2
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.number = anon_2.value"""

METADATA = """\
SELECT tfidf_metadata.document, CAST(tfidf_metadata.json AS BLOB) AS json, tfidf_metadata.checksum
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_metadata ON tfidf_metadata.document = anon_1.value"""

WITH_IDS = """\
SELECT tfidf_documents.number
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.collection = :collection
AND tfidf_documents.id = anon_1.value"""

WITH_SOURCES = """\
SELECT tfidf_documents.number
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.collection = :collection
AND tfidf_documents.source = anon_1.value"""

NUMBER = """\
SELECT tfidf_documents.number
FROM tfidf_documents
WHERE tfidf_documents.collection = :collection
  AND tfidf_documents.id = :id"""

NUMBERS = """\
SELECT tfidf_documents.number
FROM tfidf_documents
WHERE tfidf_documents.number >= :collection * 1099511627776
  AND tfidf_documents.number < :collection * 1099511627776 + 1099511627776
ORDER BY tfidf_documents.number"""

LAST_NUMBER = """\
SELECT max(tfidf_documents.number) AS max_1
FROM tfidf_documents
WHERE tfidf_documents.number >= :collection * 1099511627776
  AND tfidf_documents.number < :collection * 1099511627776 + 1099511627776"""

COUNT = """\
SELECT count(*) AS count_1
FROM tfidf_documents
WHERE tfidf_documents.collection = :collection"""

ADD = """\
INSERT OR FAIL INTO tfidf_documents (number, id, source, line, page, title,
    text, name, is_chunk, overlap, original, set_keys, checksum, collection,
    headings)
VALUES (:number, :id, :source, :line, :page, :title, :text, :name, :is_chunk,
    :overlap, :original, :set_keys, :checksum, :collection, :headings)"""

ADD_METADATA = """\
INSERT OR FAIL INTO tfidf_metadata (document, json, checksum)
VALUES (:document, :json, :checksum)"""

SET_ORIGINAL = 'UPDATE tfidf_documents SET original=:was WHERE tfidf_documents.number = :now'

SAVE_SET_KEYS = """\
UPDATE tfidf_documents
SET set_keys=:listed_keys
WHERE tfidf_documents.number = :now
  AND tfidf_documents.name IS NOT NULL
  AND tfidf_documents.set_keys IS NOT :listed_keys"""

DELETE_BETWEEN = (
    'DELETE FROM tfidf_documents WHERE tfidf_documents.number BETWEEN :low AND :high',
    'DELETE FROM tfidf_metadata WHERE tfidf_metadata.document BETWEEN :low AND :high',
)

DELETE = """\
DELETE
FROM tfidf_documents
WHERE tfidf_documents.number IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)"""

DELETE_METADATA = """\
DELETE
FROM tfidf_metadata
WHERE tfidf_metadata.document IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)"""
