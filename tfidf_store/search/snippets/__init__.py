"""Where a query's words stand in a hit, and the passage that shows them."""
