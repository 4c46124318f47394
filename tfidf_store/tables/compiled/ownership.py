"""Compiled from tables/statements/ownership.py. Do not edit."""

IMPORTS = """\
SELECT tfidf_imports.id
FROM tfidf_imports
WHERE tfidf_imports.collection = :collection
  AND tfidf_imports.id IN
    (SELECT anon_1.value
     FROM json_each(:listed) AS anon_1)"""
