"""Compiled from tables/statements/passages.py. Do not edit."""

MODEL = """\
SELECT tfidf_models.name, tfidf_models.fingerprint, tfidf_models.probe, tfidf_models.level,
       tfidf_models.epoch, tfidf_models.passage_count, tfidf_models.swept_count
FROM tfidf_models
WHERE tfidf_models.collection = :collection"""

HAS_MODEL = """\
SELECT tfidf_models.collection
FROM tfidf_models
WHERE tfidf_models.collection = :collection"""

SET_MODEL = """\
INSERT OR REPLACE INTO tfidf_models (collection, name, fingerprint, probe,
    level, epoch, passage_count, swept_count)
VALUES (:collection, :name, :fingerprint, :probe, :level, :epoch,
    :passage_count, :swept_count)"""

DROP_MODEL = 'DELETE FROM tfidf_models WHERE tfidf_models.collection = :collection'

COUNT_ADDED = """\
UPDATE tfidf_models
SET passage_count=(tfidf_models.passage_count + :added)
WHERE tfidf_models.collection = :collection"""

NEW_EPOCH = """\
UPDATE tfidf_models
SET epoch=random(),
    passage_count=
  (SELECT count(*) AS count_1
   FROM tfidf_passages
   WHERE tfidf_passages.number >= :collection * 1099511627776
     AND tfidf_passages.number < :collection * 1099511627776 + 1099511627776),
    swept_count=
  (SELECT count(*) AS count_1
   FROM tfidf_passages
   WHERE tfidf_passages.number >= :collection * 1099511627776
     AND tfidf_passages.number < :collection * 1099511627776 + 1099511627776)
WHERE tfidf_models.collection = :collection"""

PENDING = """\
SELECT tfidf_documents.number
FROM tfidf_documents
WHERE tfidf_documents.number >= :first
  AND tfidf_documents.number < :collection * 1099511627776 + 1099511627776
  AND NOT (EXISTS
             (SELECT *
              FROM tfidf_passages
              WHERE tfidf_passages.document = tfidf_documents.number))
ORDER BY tfidf_documents.number"""

PENDING_AMONG = """\
SELECT tfidf_documents.number, tfidf_documents.checksum
FROM tfidf_documents
WHERE tfidf_documents.number IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)
  AND NOT (EXISTS
             (SELECT *
              FROM tfidf_passages
              WHERE tfidf_passages.document = tfidf_documents.number))"""

LIVE_COUNT = """\
SELECT count(*) AS count_1
FROM tfidf_passages
WHERE tfidf_passages.number >= :collection * 1099511627776
  AND tfidf_passages.number < :collection * 1099511627776 + 1099511627776
  AND (EXISTS
         (SELECT *
          FROM tfidf_documents
          WHERE tfidf_documents.number = tfidf_passages.document))"""

LAST_DOCUMENT = """\
SELECT max(tfidf_passages.document) AS max_1
FROM tfidf_passages
WHERE tfidf_passages.document >= :collection * 1099511627776
  AND tfidf_passages.document < :collection * 1099511627776 + 1099511627776"""

LAST_PASSAGE = """\
SELECT tfidf_passages.number, tfidf_passages.stamp
FROM tfidf_passages
WHERE tfidf_passages.number >= :collection * 1099511627776
  AND tfidf_passages.number < :collection * 1099511627776 + 1099511627776
ORDER BY tfidf_passages.number DESC
LIMIT 1
OFFSET 0"""

STAMP = """\
SELECT tfidf_passages.stamp
FROM tfidf_passages
WHERE tfidf_passages.number = :number"""

AFTER = """\
SELECT tfidf_passages.number, tfidf_passages.stamp, tfidf_passages.document, tfidf_passages.start,
       tfidf_passages.stop, ifnull(CAST(tfidf_embeddings.vector AS BLOB),
                              zeroblob(0)) AS ifnull_1,
       tfidf_passages.checksum
FROM tfidf_passages
LEFT OUTER JOIN tfidf_embeddings ON tfidf_embeddings.number = tfidf_passages.embedding
WHERE tfidf_passages.number > :after
  AND tfidf_passages.number < :collection * 1099511627776 + 1099511627776
ORDER BY tfidf_passages.number
LIMIT :count
OFFSET 0"""

ADD_PASSAGE = """\
INSERT OR FAIL INTO tfidf_passages (number, stamp, document, start, stop,
    embedding, checksum)
VALUES (:number, :stamp, :document, :start, :stop, :embedding, :checksum)"""

CLEAR_PASSAGES = """\
DELETE
FROM tfidf_passages
WHERE tfidf_passages.number >= :collection * 1099511627776
  AND tfidf_passages.number < :collection * 1099511627776 + 1099511627776
  OR tfidf_passages.document >= :collection * 1099511627776
  AND tfidf_passages.document < :collection * 1099511627776 + 1099511627776"""

LAST_EMBEDDING = """\
SELECT ifnull(max(tfidf_embeddings.number), :collection * 1099511627776) AS ifnull_1
FROM tfidf_embeddings
WHERE tfidf_embeddings.number >= :collection * 1099511627776
  AND tfidf_embeddings.number < :collection * 1099511627776 + 1099511627776"""

WITH_KEYS = """\
SELECT tfidf_embeddings."key", tfidf_embeddings.number,
       ifnull(CAST(tfidf_embeddings.vector AS BLOB), zeroblob(0)) AS ifnull_1, tfidf_embeddings.checksum
FROM tfidf_embeddings
WHERE tfidf_embeddings."key" IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)"""

ADD_EMBEDDING = """\
INSERT OR REPLACE INTO tfidf_embeddings (number, "key", vector, checksum)
VALUES (:number, :key, :vector, :checksum)"""

SWEEP = (
    """\
DELETE
FROM tfidf_passages
WHERE tfidf_passages.number >= :collection * 1099511627776
  AND tfidf_passages.number < :collection * 1099511627776 + 1099511627776
  AND NOT (EXISTS
             (SELECT *
              FROM tfidf_documents
              WHERE tfidf_documents.number = tfidf_passages.document))""",
    """\
DELETE
FROM tfidf_embeddings
WHERE tfidf_embeddings.number >= :collection * 1099511627776
  AND tfidf_embeddings.number < :collection * 1099511627776 + 1099511627776
  AND (tfidf_embeddings.number NOT IN
         (SELECT tfidf_passages.embedding
          FROM tfidf_passages
          WHERE tfidf_passages.number >= :collection * 1099511627776
            AND tfidf_passages.number < :collection * 1099511627776 + 1099511627776))""",
    """\
UPDATE tfidf_models
SET epoch=random(),
    passage_count=
  (SELECT count(*) AS count_1
   FROM tfidf_passages
   WHERE tfidf_passages.number >= :collection * 1099511627776
     AND tfidf_passages.number < :collection * 1099511627776 + 1099511627776),
    swept_count=
  (SELECT count(*) AS count_1
   FROM tfidf_passages
   WHERE tfidf_passages.number >= :collection * 1099511627776
     AND tfidf_passages.number < :collection * 1099511627776 + 1099511627776)
WHERE tfidf_models.collection = :collection""",
)
