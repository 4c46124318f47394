"""The vector-space model: weights, keywords, similar documents, duplicates and matrices."""
