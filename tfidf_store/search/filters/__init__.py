"""What a search does with metadata: filters, ordering, facets and boosts."""
