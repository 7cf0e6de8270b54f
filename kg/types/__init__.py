"""Semantic types: the built-in scheme, and the types that an installation adds to it."""
