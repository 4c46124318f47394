"""Formulas, norms and the search for the best k. Begin at max_score.py."""
