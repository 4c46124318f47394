"""Compiled from tables/statements/tokens.py. Do not edit."""

NUMBERS = 'SELECT tfidf_tokens.number FROM json_each(:listed) AS anon_1 LEFT OUTER JOIN tfidf_tokens ON tfidf_tokens.token = anon_1.value'
NAMES = 'SELECT tfidf_tokens.number, tfidf_tokens.token FROM json_each(:listed) AS anon_1 JOIN tfidf_tokens ON tfidf_tokens.number = anon_1.value'
WORDS_BETWEEN = "SELECT json_group_array(tfidf_tokens.token) AS json_group_array_1, json_group_array(tfidf_tokens.number) AS json_group_array_2 FROM tfidf_tokens WHERE tfidf_tokens.token >= :low AND tfidf_tokens.token < :high AND instr(tfidf_tokens.token, ' ') = 0"
EVERYTHING = 'SELECT json_group_array(tfidf_tokens.token) AS json_group_array_1, json_group_array(tfidf_tokens.number) AS json_group_array_2 FROM tfidf_tokens'
DFS = 'SELECT json_group_array(tfidf_tokens.number) AS json_group_array_1, json_group_array(tfidf_tokens.df) AS json_group_array_2 FROM tfidf_tokens'
FREQUENCIES = 'SELECT tfidf_frequencies.token, tfidf_frequencies.df FROM tfidf_frequencies'
DELETE = 'DELETE FROM tfidf_tokens WHERE tfidf_tokens.number IN (SELECT anon_1.value FROM json_each(:listed) AS anon_1)'
ADD_TO_DF = 'UPDATE tfidf_tokens SET df=(tfidf_tokens.df + :change) WHERE tfidf_tokens.number IN (SELECT anon_1.value FROM json_each(:listed) AS anon_1)'
