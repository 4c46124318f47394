"""From what a user asks to a tree. Begin at parser.py for a query, and at filters.py for `where`."""
