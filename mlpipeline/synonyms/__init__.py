"""From terms to concepts: encoder, pair scorer and grouping. No Django."""
