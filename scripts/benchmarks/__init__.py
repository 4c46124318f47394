"""The code behind `scripts/benchmark` and `scripts/evaluate`."""
