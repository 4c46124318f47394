"""Documents as sparse rows: their pairs, neighbours and map."""
