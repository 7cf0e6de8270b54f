"""Measurements of quality, speed and memory. docs/benchmarks.md says how to run them."""
