"""Getting files and records into a store: walking folders, syncing them, and cutting chunks."""
