"""The speed of encoding, searching, grouping and matching terms."""
