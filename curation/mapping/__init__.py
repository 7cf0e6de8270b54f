"""Mapping concepts to the entries of a vocabulary."""
