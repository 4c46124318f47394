"""Keeping a collection in step with an app's table."""
