"""Compiled from tables/statements/segments.py. Do not edit."""

ALL = """\
SELECT tfidf_segments.number, tfidf_segments.first_doc, tfidf_segments.doc_stop, tfidf_segments.size
FROM tfidf_segments
WHERE tfidf_segments.collection = :collection
ORDER BY tfidf_segments.first_doc"""

OTHERS = """\
SELECT tfidf_segments.number
FROM tfidf_segments
WHERE tfidf_segments.collection != :collection
ORDER BY tfidf_segments.number"""

LAST_NUMBER = 'SELECT max(tfidf_segments.number) AS max_1 FROM tfidf_segments'

ADD = """\
INSERT OR FAIL INTO tfidf_segments (number, first_doc, doc_stop, size,
    collection)
VALUES (:number, :first_doc, :doc_stop, :size, :collection)"""

CLEAR = 'DELETE FROM tfidf_segments WHERE tfidf_segments.collection = :collection'

ROWS_BY_NAME = """\
SELECT tfidf_segments.first_doc, tfidf_segments.doc_stop, tfidf_postings."key" % 4294967296 AS anon_1,
       tfidf_postings.lists, anon_2.value, tfidf_tokens.number - :collection * 1099511627776 AS anon_3
FROM json_each(:listed) AS anon_2
LEFT OUTER JOIN tfidf_tokens ON tfidf_tokens.collection = :collection
AND tfidf_tokens.token = anon_2.value
LEFT OUTER JOIN tfidf_segments ON tfidf_tokens.number IS NOT NULL
AND tfidf_segments.collection = :collection
LEFT OUTER JOIN tfidf_postings ON tfidf_postings."key" =
  (SELECT max(tfidf_postings_1."key") AS max_1
   FROM tfidf_postings AS tfidf_postings_1
   WHERE tfidf_postings_1."key" BETWEEN (tfidf_segments.number * 4294967296 + (tfidf_tokens.number - :collection * 1099511627776)) - (tfidf_segments.number * 4294967296 + (tfidf_tokens.number - :collection * 1099511627776)) % 4294967296 AND tfidf_segments.number * 4294967296 + (tfidf_tokens.number - :collection * 1099511627776))"""

POSITIONS_AT = """\
SELECT tfidf_postings."key" % 4294967296 AS anon_1, tfidf_postings.lists, tfidf_positions.lists AS lists_1
FROM json_each(:listed) AS anon_2
LEFT OUTER JOIN tfidf_postings ON tfidf_postings."key" =
  (SELECT max(tfidf_postings_1."key") AS max_1
   FROM tfidf_postings AS tfidf_postings_1
   WHERE tfidf_postings_1."key" BETWEEN anon_2.value - anon_2.value % 4294967296 AND anon_2.value)
LEFT OUTER JOIN tfidf_positions ON tfidf_positions."key" = tfidf_postings."key\""""

POSTINGS_AT = """\
SELECT tfidf_postings."key" % 4294967296 AS anon_1, tfidf_postings.lists
FROM tfidf_postings
WHERE tfidf_postings."key" IN
    (SELECT
       (SELECT max(tfidf_postings_1."key") AS max_1
        FROM tfidf_postings AS tfidf_postings_1
        WHERE tfidf_postings_1."key" BETWEEN anon_3.value - anon_3.value % 4294967296 AND anon_3.value) AS anon_2
     FROM json_each(:listed) AS anon_3)
ORDER BY tfidf_postings."key\""""

FIRST_TOKENS = """\
SELECT json_group_array(tfidf_postings."key" % 4294967296) AS json_group_array_1
FROM tfidf_postings
WHERE tfidf_postings."key" BETWEEN :low AND :high"""

POSTINGS_LISTED = """\
SELECT tfidf_postings.lists
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_postings ON tfidf_postings."key" = anon_1.value"""

VECTORS_AT = """\
SELECT anon_2.value - tfidf_vectors."key" AS anon_1, tfidf_vectors.vectors
FROM json_each(:listed) AS anon_2
LEFT OUTER JOIN tfidf_vectors ON tfidf_vectors."key" =
  (SELECT max(tfidf_vectors_1."key") AS max_1
   FROM tfidf_vectors AS tfidf_vectors_1
   WHERE tfidf_vectors_1."key" BETWEEN anon_2.value - anon_2.value % 4294967296 AND anon_2.value)"""

POSTINGS_BETWEEN = """\
SELECT tfidf_postings."key" % 4294967296 AS anon_1, tfidf_postings.lists, tfidf_positions.lists AS lists_1
FROM tfidf_postings
LEFT OUTER JOIN tfidf_positions ON tfidf_positions."key" = tfidf_postings."key"
WHERE tfidf_postings."key" BETWEEN :low AND :high
ORDER BY tfidf_postings."key"
LIMIT :count
OFFSET 0"""

VECTORS_BETWEEN = """\
SELECT tfidf_vectors."key" % 4294967296 AS anon_1, tfidf_vectors.vectors
FROM tfidf_vectors
WHERE tfidf_vectors."key" BETWEEN :low AND :high
ORDER BY tfidf_vectors."key"
LIMIT :count
OFFSET 0"""

ADD_POSTINGS = 'INSERT OR FAIL INTO tfidf_postings ("key", lists) VALUES (:key, :lists)'

ADD_POSITIONS = 'INSERT OR FAIL INTO tfidf_positions ("key", lists) VALUES (:key, :lists)'

ADD_VECTORS = 'INSERT OR FAIL INTO tfidf_vectors ("key", vectors) VALUES (:key, :vectors)'

DROP_ROWS = (
    'DELETE FROM tfidf_postings WHERE tfidf_postings."key" BETWEEN :low AND :high',
    'DELETE FROM tfidf_positions WHERE tfidf_positions."key" BETWEEN :low AND :high',
    'DELETE FROM tfidf_vectors WHERE tfidf_vectors."key" BETWEEN :low AND :high',
)

GENERATION = """\
SELECT tfidf_generation.version, tfidf_generation.stamp, tfidf_generation.doc_count,
       tfidf_generation.live_count, tfidf_generation.total_length, tfidf_generation.token_count,
       tfidf_generation.run_count, tfidf_generation.floor, tfidf_generation.least_reference,
       tfidf_generation.is_exact
FROM tfidf_generation
WHERE tfidf_generation.version >= :collection * 1099511627776
  AND tfidf_generation.version < :collection * 1099511627776 + 1099511627776"""

ADD_GENERATION = """\
INSERT OR FAIL INTO tfidf_generation (version, stamp, doc_count, live_count,
    total_length, token_count, run_count, floor, least_reference, is_exact)
VALUES (:version, :stamp, :doc_count, :live_count, :total_length, :token_count,
    :run_count, :floor, :least_reference, :is_exact)"""

CLEAR_GENERATION = """\
DELETE
FROM tfidf_generation
WHERE tfidf_generation.version >= :collection * 1099511627776
  AND tfidf_generation.version < :collection * 1099511627776 + 1099511627776"""

PAGES = """\
SELECT tfidf_arrays.page
FROM tfidf_arrays
WHERE tfidf_arrays."key" BETWEEN :low AND :high
ORDER BY tfidf_arrays."key\""""

DROP_PAGES = 'DELETE FROM tfidf_arrays WHERE tfidf_arrays."key" BETWEEN :low AND :high'

SAVE_PAGE = 'INSERT OR REPLACE INTO tfidf_arrays ("key", page) VALUES (:key, :page)'
