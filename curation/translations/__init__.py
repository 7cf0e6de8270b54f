"""Reviewing the translations of terms."""
