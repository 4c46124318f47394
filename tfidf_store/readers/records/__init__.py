"""JSON, CSV, TSV and data frames as records. Begin at reader.py."""
