"""Importing patents, and analysing what the graph found in any corpus."""
