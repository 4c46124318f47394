"""The work behind `Store`'s calls on documents: adding, listing and removing them, and their metadata."""
