"""The store as a whole in a database: which format it has, upgrading it, and taking it out."""
