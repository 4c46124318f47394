"""A store's documents as users name them: adding, listing, labelling and removing."""
