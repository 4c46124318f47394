"""Everything that reads the index to answer a question."""
