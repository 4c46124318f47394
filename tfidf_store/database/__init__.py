"""Connections and transactions, on a file of our own, in memory or through an app's connection."""
