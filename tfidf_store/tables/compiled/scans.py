"""Compiled from tables/statements/scans.py. Do not edit."""

OUTLINE = """\
SELECT count(*) AS count_1, max(anon_1.number) AS max_1,
       json_object('text',
         sum(anon_1.text), 'id', sum(anon_1.id), 'title', sum(anon_1.title), 'source',
         sum(anon_1.source), 'name', sum(anon_1.name), 'json', sum(anon_1.json), 'line', sum(anon_1.line),
         'page', sum(anon_1.page), 'is_chunk', sum(anon_1.is_chunk), 'overlap',
         sum(anon_1.overlap)) AS json_object_1
FROM
  (SELECT tfidf_documents.number AS number, length(CAST(tfidf_documents.text AS BLOB)) AS text,
          length(CAST(tfidf_documents.id AS BLOB)) AS id, length(CAST(tfidf_documents.title AS BLOB)) AS title,
          length(CAST(tfidf_documents.source AS BLOB)) AS source, length(CAST(tfidf_documents.name AS BLOB)) AS name,
          length(CAST(tfidf_metadata.json AS BLOB)) AS json, length(CAST(nullif(tfidf_documents.line,
                                                                           0) AS BLOB)) AS line,
          length(CAST(nullif(tfidf_documents.page, 0) AS BLOB)) AS page, length(CAST(nullif(tfidf_documents.is_chunk,

                                                                                       0) AS BLOB)) AS is_chunk,
          length(CAST(nullif(tfidf_documents.overlap, 0) AS BLOB)) AS overlap
   FROM tfidf_documents
   LEFT OUTER JOIN tfidf_metadata ON tfidf_metadata.document = tfidf_documents.number
   WHERE tfidf_documents.number > :number
     AND tfidf_documents.number < :collection * 1099511627776 + 1099511627776
   ORDER BY tfidf_documents.number
   LIMIT :count
   OFFSET 0) AS anon_1"""

BETWEEN = """\
SELECT tfidf_documents.number, CAST(tfidf_documents.checksum AS INTEGER) AS checksum,
       coalesce(CAST(tfidf_metadata.checksum AS INTEGER), tfidf_documents.number & 4294967295) AS json_checksum, tfidf_documents.text AS text, tfidf_documents.id AS id,
       tfidf_documents.title AS title, tfidf_documents.source AS source, tfidf_documents.name AS name,
       tfidf_metadata.json AS json, nullif(tfidf_documents.line,
                                      0) AS line,
       nullif(tfidf_documents.page, 0) AS page, nullif(tfidf_documents.is_chunk,
                                                  0) AS is_chunk,
       nullif(tfidf_documents.overlap, 0) AS overlap, length(CAST(tfidf_documents.text AS BLOB)) AS text_size,
       CASE typeof(tfidf_documents.id) WHEN 'text' THEN length(CAST(tfidf_documents.id AS BLOB)) WHEN 'null' THEN 0
       END AS id_size,
       CASE typeof(tfidf_documents.title) WHEN 'text' THEN length(CAST(tfidf_documents.title AS BLOB)) WHEN 'null' THEN 0
       END AS title_size,
       CASE typeof(tfidf_documents.source) WHEN 'text' THEN length(CAST(tfidf_documents.source AS BLOB)) WHEN 'null' THEN 0
       END AS source_size,
       CASE typeof(tfidf_documents.name) WHEN 'text' THEN length(CAST(tfidf_documents.name AS BLOB)) WHEN 'null' THEN 0
       END AS name_size,
       CASE typeof(tfidf_metadata.json) WHEN 'text' THEN length(CAST(tfidf_metadata.json AS BLOB)) WHEN 'null' THEN 0
       END AS json_size,
       CASE typeof(nullif(tfidf_documents.line, 0))
           WHEN 'integer' THEN length(CAST(nullif(tfidf_documents.line,
                                             0) AS BLOB)) WHEN 'null' THEN 0
       END AS line_size,
       CASE typeof(nullif(tfidf_documents.page, 0))
           WHEN 'integer' THEN length(CAST(nullif(tfidf_documents.page,
                                             0) AS BLOB)) WHEN 'null' THEN 0
       END AS page_size,
       CASE typeof(nullif(tfidf_documents.is_chunk, 0))
           WHEN 'integer' THEN length(CAST(nullif(tfidf_documents.is_chunk,
                                             0) AS BLOB)) WHEN 'null' THEN 0
       END AS is_chunk_size,
       CASE typeof(nullif(tfidf_documents.overlap, 0))
           WHEN 'integer' THEN length(CAST(nullif(tfidf_documents.overlap,
                                             0) AS BLOB)) WHEN 'null' THEN 0
       END AS overlap_size
FROM tfidf_documents
LEFT OUTER JOIN tfidf_metadata ON tfidf_metadata.document = tfidf_documents.number
WHERE tfidf_documents.number BETWEEN :low AND :high"""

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
