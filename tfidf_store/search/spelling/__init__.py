"""Completions, respellings and near spellings."""
