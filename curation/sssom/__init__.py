"""Decisions about pairs of terms, in and out as SSSOM mappings."""
