"""Translating terms, and checking each by its round trip. No Django."""
