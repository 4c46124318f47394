"""Connections, the schema, the byte format and every SQL statement."""
