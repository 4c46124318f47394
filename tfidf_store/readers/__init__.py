"""Turning files into text and records. Nothing here knows of the database."""
