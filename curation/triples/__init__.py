"""Reviewing triples: the questions, their cards and evidence, and edits by hand."""
