"""Compiled from tables/statements/log.py. Do not edit."""

NEWEST_STAMP = """\
SELECT CASE
           WHEN (EXISTS
                   (SELECT *
                    FROM tfidf_followed
                    WHERE tfidf_followed.collection = :collection
                      AND (tfidf_followed.schema_version IS NOT
                             (SELECT pragma_schema_version.schema_version
                              FROM pragma_schema_version)
                           OR (EXISTS
                                 (SELECT *
                                  FROM tfidf_queue
                                  WHERE tfidf_queue.collection = :collection))))) THEN -1 ELSE tfidf_log.stamp
       END AS anon_1
FROM tfidf_log
WHERE tfidf_log.number =
    (SELECT max(tfidf_log.number) AS max_1
     FROM tfidf_log
     WHERE tfidf_log.number >= :collection * 1099511627776
       AND tfidf_log.number < :collection * 1099511627776 + 1099511627776)
UNION ALL
SELECT NULL AS anon_2"""

HEAD = """\
SELECT tfidf_log.number, tfidf_log.stamp, tfidf_log.backlog, tfidf_log.next_document,
       tfidf_log.next_token
FROM tfidf_log
WHERE tfidf_log.number =
    (SELECT max(tfidf_log.number) AS max_1
     FROM tfidf_log
     WHERE tfidf_log.number >= :collection * 1099511627776
       AND tfidf_log.number < :collection * 1099511627776 + 1099511627776)"""

STAMP = 'SELECT tfidf_log.stamp FROM tfidf_log WHERE tfidf_log.number = :number'

LATER = """\
SELECT tfidf_log.number, tfidf_log.stamp, tfidf_log.next_token, tfidf_log.document, tfidf_log.change,
       tfidf_log.length, tfidf_log.new_tokens, tfidf_log.stream
FROM tfidf_log
WHERE tfidf_log.number > :after
  AND tfidf_log.number < :collection * 1099511627776 + 1099511627776
ORDER BY tfidf_log.number"""

NEW_TOKENS = """\
SELECT tfidf_log.new_tokens
FROM tfidf_log
WHERE tfidf_log.number > :after
  AND tfidf_log.number < :collection * 1099511627776 + 1099511627776
  AND tfidf_log.new_tokens IS NOT NULL"""

EDITED = """\
SELECT tfidf_log.document
FROM tfidf_log
WHERE tfidf_log.number > :after
  AND tfidf_log.number < :collection * 1099511627776 + 1099511627776
  AND tfidf_log.change = 0
  AND tfidf_log.document IS NOT NULL"""

ADDED = """\
SELECT tfidf_log.document, tfidf_log.number
FROM tfidf_log
WHERE tfidf_log.number > :after
  AND tfidf_log.number < :collection * 1099511627776 + 1099511627776
  AND tfidf_log.change = 1
ORDER BY tfidf_log.number"""

TOKENS = 'SELECT tfidf_log.tokens FROM tfidf_log WHERE tfidf_log.number = :number'

REMOVED_TOKENS = """\
SELECT CAST(tfidf_log.tokens AS BLOB) AS tokens
FROM tfidf_log
WHERE tfidf_log.number > :after
  AND tfidf_log.number < :collection * 1099511627776 + 1099511627776
  AND tfidf_log.change = -1"""

FREQUENCY_CHANGES = """\
SELECT json_group_array(anon_1.value) AS json_group_array_1, json_group_array(anon_1.change) AS json_group_array_2
FROM
  (SELECT anon_2.value AS value, sum(tfidf_log.change) AS change
   FROM tfidf_log
   JOIN json_each(tfidf_log.tokens) AS anon_2 ON 1 = 1
   WHERE tfidf_log.number > :after
     AND tfidf_log.number < :collection * 1099511627776 + 1099511627776
   GROUP BY anon_2.value) AS anon_1"""

APPEND = """\
INSERT OR FAIL INTO tfidf_log (number, stamp, backlog, next_document,
    next_token, document, change, length, new_tokens, tokens, stream)
VALUES (:number, :stamp, :backlog, :next_document, :next_token, :document,
    :change, :length, :new_tokens, :tokens, :stream)"""

TRIM = """\
DELETE
FROM tfidf_log
WHERE tfidf_log.number >= :collection * 1099511627776
  AND tfidf_log.number <= :number"""

STRIP = """\
UPDATE
OR FAIL tfidf_log
SET new_tokens=NULL, tokens=NULL, stream=NULL
WHERE tfidf_log.number > :after
  AND tfidf_log.number < :collection * 1099511627776 + 1099511627776
  AND (tfidf_log.tokens IS NOT NULL
       OR tfidf_log.new_tokens IS NOT NULL)"""
