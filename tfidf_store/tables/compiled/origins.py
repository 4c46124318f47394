"""Compiled from tables/statements/origins.py. Do not edit."""

ARE_ANY = """\
SELECT (EXISTS
          (SELECT tfidf_folders.collection, tfidf_folders.id, tfidf_folders.options, tfidf_folders.identity
           FROM tfidf_folders))
OR (EXISTS
      (SELECT "tfidf_source_files".collection, "tfidf_source_files".id, "tfidf_source_files".first,
              "tfidf_source_files".last, "tfidf_source_files".stamp, "tfidf_source_files".digest,
              "tfidf_source_files".options, "tfidf_source_files".problem, "tfidf_source_files".is_failure,
              "tfidf_source_files".modified, "tfidf_source_files".recipe, "tfidf_source_files".identity,
              "tfidf_source_files".size, "tfidf_source_files".fingerprint, "tfidf_source_files".labels
       FROM "tfidf_source_files"))
OR (EXISTS
      (SELECT tfidf_imports.collection, tfidf_imports.id, tfidf_imports.first, tfidf_imports.last,
              tfidf_imports.is_file
       FROM tfidf_imports)) AS anon_1"""

LAST_NUMBERS = """\
SELECT max("tfidf_source_files".last) AS max_1
FROM "tfidf_source_files"
WHERE "tfidf_source_files".collection = :collection
UNION ALL
SELECT max(tfidf_imports.last) AS max_2
FROM tfidf_imports
WHERE tfidf_imports.collection = :collection"""

SOME_FILES = (
    """\
SELECT "tfidf_source_files".id
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN "tfidf_source_files" ON "tfidf_source_files".collection = :collection
AND "tfidf_source_files".id >= json_extract(anon_1.value,
                                 '$[0]')
AND "tfidf_source_files".id < json_extract(anon_1.value,
                                '$[1]')
WHERE ifnull("tfidf_source_files".id, '') != ''
LIMIT 50
OFFSET 0""",
    """\
SELECT tfidf_imports.id
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_imports ON tfidf_imports.collection = :collection
AND tfidf_imports.id >= json_extract(anon_1.value,
                          '$[0]')
AND tfidf_imports.id < json_extract(anon_1.value, '$[1]')
WHERE ifnull(tfidf_imports.id, '') != ''
  AND tfidf_imports.is_file = 1
LIMIT 50
OFFSET 0""",
)

FORGET = (
    """\
DELETE
FROM tfidf_folders
WHERE tfidf_folders.collection = :collection
  AND tfidf_folders.id IN
    (SELECT tfidf_folders.id
     FROM json_each(:listed) AS anon_1
     LEFT OUTER JOIN tfidf_folders ON tfidf_folders.collection = :collection
     AND tfidf_folders.id >= json_extract(anon_1.value,
                               '$[0]')
     AND tfidf_folders.id < json_extract(anon_1.value,
                              '$[1]')
     WHERE ifnull(tfidf_folders.id, '') != '')""",
    """\
DELETE
FROM "tfidf_source_files"
WHERE "tfidf_source_files".collection = :collection
  AND "tfidf_source_files".id IN
    (SELECT "tfidf_source_files".id
     FROM json_each(:listed) AS anon_1
     LEFT OUTER JOIN "tfidf_source_files" ON "tfidf_source_files".collection = :collection
     AND "tfidf_source_files".id >= json_extract(anon_1.value,
                                      '$[0]')
     AND "tfidf_source_files".id < json_extract(anon_1.value,
                                     '$[1]')
     WHERE ifnull("tfidf_source_files".id, '') != '')""",
    """\
DELETE
FROM tfidf_mounts
WHERE tfidf_mounts.collection = :collection
  AND tfidf_mounts.id IN
    (SELECT tfidf_mounts.id
     FROM json_each(:listed) AS anon_1
     LEFT OUTER JOIN tfidf_mounts ON tfidf_mounts.collection = :collection
     AND tfidf_mounts.id >= json_extract(anon_1.value,
                              '$[0]')
     AND tfidf_mounts.id < json_extract(anon_1.value, '$[1]')
     WHERE ifnull(tfidf_mounts.id, '') != '')""",
)

HOME = """\
SELECT tfidf_home.folder, tfidf_home.store_folder, tfidf_home.store_folder_inode
FROM tfidf_home"""

ADD_HOME = """\
INSERT OR FAIL INTO tfidf_home (folder, store_folder, store_folder_inode)
VALUES (:folder, :store_folder, :store_folder_inode)"""

DELETE_HOME = 'DELETE FROM tfidf_home'

MOUNTS = """\
SELECT tfidf_mounts.id
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_mounts ON tfidf_mounts.collection = :collection
AND tfidf_mounts.id >= json_extract(anon_1.value, '$[0]')
AND tfidf_mounts.id < json_extract(anon_1.value, '$[1]')
WHERE ifnull(tfidf_mounts.id, '') != ''"""

ADD_MOUNTS = 'INSERT OR FAIL INTO tfidf_mounts (collection, id) VALUES (:collection, :id)'

DELETE_MOUNTS = """\
DELETE
FROM tfidf_mounts
WHERE tfidf_mounts.collection = :collection
  AND tfidf_mounts.id IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)"""

FOLDERS = """\
SELECT tfidf_folders.id, tfidf_folders.options
FROM tfidf_folders
WHERE tfidf_folders.collection = :collection"""

FOLDER_IDENTITIES = """\
SELECT tfidf_folders.id, tfidf_folders.identity
FROM tfidf_folders
WHERE tfidf_folders.collection = :collection"""

SAVE_FOLDER = """\
INSERT OR REPLACE INTO tfidf_folders (collection, id, options, identity)
VALUES (:collection, :id, :options, :identity)"""

DELETE_FOLDERS = """\
DELETE
FROM tfidf_folders
WHERE tfidf_folders.collection = :collection
  AND tfidf_folders.id IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)"""

STAMPS = """\
SELECT "tfidf_source_files".id,
       CASE
           WHEN ("tfidf_source_files".problem IS NULL
                 AND
                   (SELECT count(*) AS count_1
                    FROM tfidf_documents
                    WHERE tfidf_documents.collection = :collection
                      AND tfidf_documents.source = "tfidf_source_files".id
                      AND (tfidf_documents.number BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last
                           OR tfidf_documents.original BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last)) > "tfidf_source_files".last - "tfidf_source_files".first) THEN "tfidf_source_files".stamp
       END AS anon_1, "tfidf_source_files".recipe
FROM json_each(:listed) AS anon_2
LEFT OUTER JOIN "tfidf_source_files" ON "tfidf_source_files".collection = :collection
AND "tfidf_source_files".id >= json_extract(anon_2.value,
                                 '$[0]')
AND "tfidf_source_files".id < json_extract(anon_2.value,
                                '$[1]')
WHERE ifnull("tfidf_source_files".id, '') != ''"""

TIMES = """\
SELECT "tfidf_source_files".id, "tfidf_source_files".modified
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN "tfidf_source_files" ON "tfidf_source_files".collection = :collection
AND "tfidf_source_files".id >= json_extract(anon_1.value,
                                 '$[0]')
AND "tfidf_source_files".id < json_extract(anon_1.value,
                                '$[1]')
WHERE ifnull("tfidf_source_files".id, '') != ''
  AND (EXISTS
         (SELECT *
          FROM tfidf_documents
          WHERE tfidf_documents.number BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last
            OR tfidf_documents.original BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last))"""

OWN_OPTIONS = """\
SELECT "tfidf_source_files".id, "tfidf_source_files".options
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN "tfidf_source_files" ON "tfidf_source_files".collection = :collection
AND "tfidf_source_files".id >= json_extract(anon_1.value,
                                 '$[0]')
AND "tfidf_source_files".id < json_extract(anon_1.value,
                                '$[1]')
WHERE ifnull("tfidf_source_files".id, '') != ''
  AND ifnull("tfidf_source_files".options, '') != ''"""

FILES = """\
SELECT "tfidf_source_files".id, "tfidf_source_files".first, "tfidf_source_files".last,
       "tfidf_source_files".stamp, "tfidf_source_files".digest, "tfidf_source_files".options,
       "tfidf_source_files".problem, "tfidf_source_files".is_failure, "tfidf_source_files".modified,
       "tfidf_source_files".recipe, "tfidf_source_files".identity, "tfidf_source_files".size,
       "tfidf_source_files".fingerprint, "tfidf_source_files".labels
FROM "tfidf_source_files"
WHERE "tfidf_source_files".collection = :collection
  AND "tfidf_source_files".id IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)"""

LOOKALIKES = """\
SELECT "tfidf_source_files".id, "tfidf_source_files".first, "tfidf_source_files".last,
       "tfidf_source_files".stamp, "tfidf_source_files".digest, "tfidf_source_files".options,
       "tfidf_source_files".problem, "tfidf_source_files".is_failure, "tfidf_source_files".modified,
       "tfidf_source_files".recipe, "tfidf_source_files".identity, "tfidf_source_files".size,
       "tfidf_source_files".fingerprint, "tfidf_source_files".labels
FROM "tfidf_source_files"
WHERE "tfidf_source_files".collection = :collection
  AND (coalesce("tfidf_source_files".identity, "tfidf_source_files".modified) IN
         (SELECT anon_1.value
          FROM json_each(:listed) AS anon_1)
       OR "tfidf_source_files".size IN
         (SELECT anon_1.value
          FROM json_each(:listed) AS anon_1))"""

WITHOUT_DOCUMENTS = """\
SELECT "tfidf_source_files".id
FROM "tfidf_source_files"
WHERE "tfidf_source_files".collection = :collection
  AND NOT (EXISTS
             (SELECT *
              FROM tfidf_documents
              WHERE tfidf_documents.number BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last
                OR tfidf_documents.original BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last))"""

ADD_FILES = """\
INSERT OR FAIL INTO "tfidf_source_files" (collection, id, first, last, stamp,
    digest, options, problem, is_failure, modified, recipe, identity, size,
    fingerprint, labels)
VALUES (:collection, :id, :first, :last, :stamp, :digest, :options, :problem,
    :is_failure, :modified, :recipe, :identity, :size, :fingerprint, :labels)"""

FORGET_MARKS = """\
UPDATE "tfidf_source_files"
SET recipe=NULL, identity='', size=NULL, fingerprint=NULL
WHERE "tfidf_source_files".collection = :collection
  AND "tfidf_source_files".id = :file
  AND "tfidf_source_files".identity IS :was"""

DELETE_FILES = """\
DELETE
FROM "tfidf_source_files"
WHERE "tfidf_source_files".collection = :collection
  AND "tfidf_source_files".id IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)"""

FORGET_EMPTIED_FILES = """\
DELETE
FROM "tfidf_source_files"
WHERE "tfidf_source_files".collection = :collection
  AND "tfidf_source_files".id IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)
  AND NOT (EXISTS
             (SELECT *
              FROM tfidf_documents
              WHERE tfidf_documents.number BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last
                OR tfidf_documents.original BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last))"""

OWNED = """\
SELECT anon_1.value, tfidf_documents.number
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN "tfidf_source_files" ON "tfidf_source_files".collection = :collection
AND "tfidf_source_files".id = anon_1.value
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.number BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last
OR tfidf_documents.original BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last"""

READ_FROM = """\
SELECT tfidf_documents.number
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN "tfidf_source_files" ON "tfidf_source_files".collection = :collection
AND "tfidf_source_files".id >= json_extract(anon_1.value,
                                 '$[0]')
AND "tfidf_source_files".id < json_extract(anon_1.value,
                                '$[1]')
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.number BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last
OR tfidf_documents.original BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last
WHERE ifnull("tfidf_source_files".id, '') != ''"""

SAVE_IMPORT = """\
INSERT OR REPLACE INTO tfidf_imports (collection, id, first, last, is_file)
VALUES (:collection, :id, :first, :last, :is_file)"""

IMPORTED = """\
SELECT tfidf_documents.number
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_imports ON tfidf_imports.collection = :collection
AND tfidf_imports.id = anon_1.value
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.number BETWEEN tfidf_imports.first AND tfidf_imports.last
OR tfidf_documents.original BETWEEN tfidf_imports.first AND tfidf_imports.last"""

IMPORTER = """\
SELECT tfidf_imports.id
FROM tfidf_imports
WHERE tfidf_imports.collection = :collection
  AND
    (SELECT coalesce(tfidf_documents.original, tfidf_documents.number) AS coalesce_1
     FROM tfidf_documents
     WHERE tfidf_documents.number = :number) BETWEEN tfidf_imports.first AND tfidf_imports.last"""

IMPORTED_FROM = """\
SELECT tfidf_documents.number
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_imports ON tfidf_imports.collection = :collection
AND tfidf_imports.id >= json_extract(anon_1.value,
                          '$[0]')
AND tfidf_imports.id < json_extract(anon_1.value, '$[1]')
LEFT OUTER JOIN tfidf_documents ON (tfidf_documents.number BETWEEN tfidf_imports.first AND tfidf_imports.last
                                    OR tfidf_documents.original BETWEEN tfidf_imports.first AND tfidf_imports.last)
AND tfidf_imports.is_file = 1
WHERE ifnull(tfidf_imports.id, '') != ''"""

FORGET_EMPTIED_IMPORTS = """\
DELETE
FROM tfidf_imports
WHERE tfidf_imports.collection = :collection
  AND tfidf_imports.id IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)
  AND NOT (EXISTS
             (SELECT *
              FROM tfidf_documents
              WHERE tfidf_documents.number BETWEEN tfidf_imports.first AND tfidf_imports.last
                OR tfidf_documents.original BETWEEN tfidf_imports.first AND tfidf_imports.last))"""

HOLDERS = """\
SELECT anon_1.value, tfidf_documents.number, tfidf_documents.is_chunk,
       tfidf_documents_1.number AS number_1
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.collection = :collection
AND tfidf_documents.id = anon_1.value
LEFT OUTER JOIN tfidf_documents AS tfidf_documents_1 ON tfidf_documents_1.collection = :collection
AND tfidf_documents_1.source = anon_1.value
AND tfidf_documents_1.is_chunk = 1
WHERE tfidf_documents.number IS NOT NULL
  OR tfidf_documents_1.number IS NOT NULL"""

TAKEN = """\
SELECT anon_1.value
FROM json_each(:listed) AS anon_1
WHERE ((EXISTS
          (SELECT *
           FROM tfidf_documents
           WHERE tfidf_documents.collection = :collection
             AND tfidf_documents.id = anon_1.value))
       OR (EXISTS
             (SELECT *
              FROM tfidf_documents
              WHERE tfidf_documents.collection = :collection
                AND tfidf_documents.source = anon_1.value
                AND tfidf_documents.is_chunk = 1))
       OR (EXISTS
             (SELECT *
              FROM tfidf_imports, tfidf_documents
              WHERE tfidf_imports.collection = :collection
                AND tfidf_imports.id = anon_1.value
                AND (tfidf_documents.number BETWEEN tfidf_imports.first AND tfidf_imports.last
                     OR tfidf_documents.original BETWEEN tfidf_imports.first AND tfidf_imports.last))))
  AND NOT (EXISTS
             (SELECT *
              FROM "tfidf_source_files", tfidf_documents
              WHERE "tfidf_source_files".collection = :collection
                AND "tfidf_source_files".id = anon_1.value
                AND (tfidf_documents.number BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last
                     OR tfidf_documents.original BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last)))"""

SOURCES = """\
SELECT DISTINCT coalesce(tfidf_documents.source, tfidf_documents.id) AS coalesce_1
FROM json_each(:listed) AS anon_1
JOIN tfidf_documents ON tfidf_documents.number = anon_1.value"""

FILES_OF = """\
SELECT tfidf_documents.id, tfidf_documents.source, tfidf_documents.line, tfidf_imports.id IS NOT NULL AS anon_1,
                                                                                                         "tfidf_source_files".modified,
                                                                                                         "tfidf_source_files".problem IS NOT NULL AS anon_2
FROM json_each(:listed) AS anon_3
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.collection = :collection
AND tfidf_documents.id = anon_3.value
LEFT OUTER JOIN "tfidf_source_files" ON "tfidf_source_files".collection = :collection
AND "tfidf_source_files".id = tfidf_documents.source
AND (tfidf_documents.number BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last
     OR tfidf_documents.original BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last)
LEFT OUTER JOIN tfidf_imports ON tfidf_imports.collection = :collection
AND tfidf_imports.id = tfidf_documents.source
AND (tfidf_documents.number BETWEEN tfidf_imports.first AND tfidf_imports.last
     OR tfidf_documents.original BETWEEN tfidf_imports.first AND tfidf_imports.last)
AND tfidf_imports.is_file = 1
WHERE coalesce("tfidf_source_files".id, tfidf_imports.id) IS NOT NULL"""

IMPORTS = """\
SELECT tfidf_imports.id
FROM tfidf_imports
WHERE tfidf_imports.collection = :collection
  AND tfidf_imports.id IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)"""
