"""Keeps a store in step with files and folders. Begin at syncer.py."""
