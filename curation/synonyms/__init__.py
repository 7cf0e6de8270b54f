"""Synonym review: its cards, its answers, edits to concepts, and its quality figures."""
