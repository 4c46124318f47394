"""Compiled from tables/statements/tokens.py. Do not edit."""

NUMBERS = """\
SELECT json_group_array(tfidf_tokens.number - :collection * 1099511627776) AS json_group_array_1
FROM json_each(:listed) AS anon_1
LEFT OUTER JOIN tfidf_tokens ON tfidf_tokens.collection = :collection
AND tfidf_tokens.token = anon_1.value"""

NAMES = """\
SELECT tfidf_tokens.number - :collection * 1099511627776 AS anon_1, tfidf_tokens.token
FROM json_each(:listed) AS anon_2
JOIN tfidf_tokens ON tfidf_tokens.number = :collection * 1099511627776 + anon_2.value"""

WORDS_BETWEEN = """\
SELECT json_group_array(tfidf_tokens.token) AS json_group_array_1,
       json_group_array(tfidf_tokens.number - :collection * 1099511627776) AS json_group_array_2
FROM tfidf_tokens
WHERE tfidf_tokens.collection = :collection
  AND tfidf_tokens.token >= :low
  AND tfidf_tokens.token < :high
  AND instr(tfidf_tokens.token, ' ') = 0"""

ANY_BETWEEN = """\
SELECT tfidf_tokens.number
FROM tfidf_tokens
WHERE tfidf_tokens.collection = :collection
  AND tfidf_tokens.token >= :low
  AND tfidf_tokens.token < :high
LIMIT 1
OFFSET 0"""

EVERYTHING = """\
SELECT json_group_array(tfidf_tokens.token) AS json_group_array_1,
       json_group_array(tfidf_tokens.number - :collection * 1099511627776) AS json_group_array_2
FROM tfidf_tokens
WHERE tfidf_tokens.number >= :collection * 1099511627776
  AND tfidf_tokens.number < :collection * 1099511627776 + 1099511627776"""

IN_ORDER = """\
SELECT json_group_array(tfidf_tokens.token) AS json_group_array_1,
       json_group_array(tfidf_tokens.number - :collection * 1099511627776) AS json_group_array_2
FROM tfidf_tokens
WHERE tfidf_tokens.collection = :collection"""

DFS = """\
SELECT json_group_array(tfidf_tokens.number - :collection * 1099511627776) AS json_group_array_1, json_group_array(tfidf_tokens.df) AS json_group_array_2
FROM tfidf_tokens
WHERE tfidf_tokens.number >= :collection * 1099511627776
  AND tfidf_tokens.number < :collection * 1099511627776 + 1099511627776"""

FREQUENCIES = """\
SELECT tfidf_collection_frequencies.token, tfidf_collection_frequencies.df
FROM tfidf_collection_frequencies
WHERE tfidf_collection_frequencies.collection =
    (SELECT tfidf_settings.name
     FROM tfidf_settings
     WHERE tfidf_settings.collection = :collection)"""

ADD = """\
INSERT OR FAIL INTO tfidf_tokens (number, token, df, collection)
VALUES (:number, :token, :df, :collection)"""

DELETE = """\
DELETE
FROM tfidf_tokens
WHERE tfidf_tokens.number IN
    (SELECT :collection * 1099511627776 + anon_2.value AS anon_1
     FROM json_each(:listed) AS anon_2)"""

ADD_TO_DF = """\
UPDATE
OR FAIL tfidf_tokens
SET df=(tfidf_tokens.df + :change)
WHERE tfidf_tokens.number IN
    (SELECT :collection * 1099511627776 + anon_2.value AS anon_1
     FROM json_each(:listed) AS anon_2)"""
