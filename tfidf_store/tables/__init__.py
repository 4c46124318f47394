"""The schema, and every SQL statement on it."""
