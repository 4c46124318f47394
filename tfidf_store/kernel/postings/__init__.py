"""The byte formats of posting lists, positions and the forward index, and the ways through them."""
