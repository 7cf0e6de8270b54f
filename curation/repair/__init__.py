"""Taking back a source or a stretch of decisions, reversibly."""
