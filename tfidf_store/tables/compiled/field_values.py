"""Compiled from tables/statements/field_values.py. Do not edit."""

METADATA_BETWEEN = """\
SELECT CASE
           WHEN (count(*) != :count) THEN
                  (SELECT CAST(group_concat(tfidf_metadata.document) AS BLOB) AS group_concat_1
                   FROM tfidf_metadata
                   WHERE tfidf_metadata.document BETWEEN :low AND :high)
       END AS anon_1,
       CAST(group_concat(tfidf_metadata.json, :newline) AS BLOB) AS group_concat_2
FROM tfidf_metadata
WHERE tfidf_metadata.document BETWEEN :low AND :high"""

METADATA_LISTED = """\
SELECT CAST(group_concat(tfidf_metadata.document) AS BLOB) AS group_concat_1,
       CAST(group_concat(tfidf_metadata.json, char(10)) AS BLOB) AS group_concat_2
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_metadata ON tfidf_metadata.document = anon_1.value"""

FILES = """\
SELECT "tfidf_source_files".id, "tfidf_source_files".modified
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_documents ON tfidf_documents.number = anon_1.value
LEFT OUTER JOIN "tfidf_source_files" ON "tfidf_source_files".collection = :collection
AND "tfidf_source_files".id = tfidf_documents.source
AND (tfidf_documents.number BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last
     OR tfidf_documents.original BETWEEN "tfidf_source_files".first AND "tfidf_source_files".last)"""

HOME_FOLDER = 'SELECT tfidf_home.folder FROM tfidf_home'
