"""Benchmarks of what is done to terms."""
