"""The statements of `tables/statements/` as SQL. `scripts/compile-statements` writes these files."""
