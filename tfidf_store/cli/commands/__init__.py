"""The commands. Each reads its options, calls the store, and hands the result to a view."""
