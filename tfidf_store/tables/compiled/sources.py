"""Compiled from tables/statements/sources.py. Do not edit."""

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
