"""Relation extraction by distant supervision, after BIOS section 3.6. No Django."""
