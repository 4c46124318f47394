"""Trials of a store's reliability. `scripts/stress` runs them at length, and the tests run them briefly."""
