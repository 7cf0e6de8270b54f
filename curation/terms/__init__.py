"""Where a term ends, and whether a string is a term: the questions and what answers do."""
