"""Relations between concepts: their types, and the triples that state them."""
