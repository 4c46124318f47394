"""Documents as vectors: weights, keywords, similar documents, duplicates and matrices."""
