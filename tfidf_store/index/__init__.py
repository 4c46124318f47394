"""The index as a reader sees it: snapshots that never change, and one cache of what is read from them."""
