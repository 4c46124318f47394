"""The inverted index: what a reader holds of it, and how writes change it."""
