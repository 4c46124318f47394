"""Turning files into text and records. Nothing here knows of the database.

Nothing is imported here, so that a command pays only for the readers that it uses.
"""
