"""Owning a terminology: statuses, definitions, the hierarchy, the table and subsets."""
