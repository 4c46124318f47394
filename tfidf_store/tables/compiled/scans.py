"""Compiled from tables/statements/scans.py. Do not edit."""

SIZES = """\
SELECT tfidf_documents.number,
       ifnull(length(CAST(tfidf_documents.text AS BLOB)), 0) + ifnull(length(CAST(tfidf_documents.title AS BLOB)),
                                                                 0) + ifnull(length(CAST(tfidf_metadata.json AS BLOB)),
                                                                        0) + ifnull(length(CAST(tfidf_documents.headings AS BLOB)),
                                                                               0) AS anon_1
FROM tfidf_documents
LEFT OUTER JOIN tfidf_metadata ON tfidf_metadata.document = tfidf_documents.number
WHERE tfidf_documents.number > :after
  AND tfidf_documents.number < :collection * 1099511627776 + 1099511627776
ORDER BY tfidf_documents.number
LIMIT :count
OFFSET 0"""

BETWEEN = """\
SELECT CAST(tfidf_documents.id AS BLOB) AS id, CAST(tfidf_documents.source AS BLOB) AS source, tfidf_documents.line,
       tfidf_documents.page, CAST(tfidf_documents.title AS BLOB) AS title,
       CAST(tfidf_metadata.json AS BLOB) AS json, CAST(tfidf_documents.text AS BLOB) AS text, tfidf_documents.is_chunk,
       tfidf_documents.overlap, CAST(tfidf_documents.name AS BLOB) AS name,
       CASE
           WHEN (typeof(tfidf_documents.id) != 'blob'
                 AND typeof(tfidf_documents.source) != 'blob') THEN tfidf_documents.checksum
       END AS anon_1, tfidf_documents.number, tfidf_metadata.checksum,
       CAST(tfidf_documents.headings AS BLOB) AS headings
FROM tfidf_documents
LEFT OUTER JOIN tfidf_metadata ON tfidf_metadata.document = tfidf_documents.number
WHERE tfidf_documents.number BETWEEN :low AND :high
ORDER BY tfidf_documents.number"""

METADATA_COUNT = """\
SELECT count(*) AS count_1
FROM tfidf_metadata
WHERE tfidf_metadata.document >= :collection * 1099511627776
  AND tfidf_metadata.document < :collection * 1099511627776 + 1099511627776"""

LOGGED_TOKENS = """\
SELECT tfidf_log.stream, tfidf_log.tokens
FROM tfidf_log
WHERE tfidf_log.number > :after
  AND tfidf_log.number < :collection * 1099511627776 + 1099511627776
  AND tfidf_log.change = 1"""
