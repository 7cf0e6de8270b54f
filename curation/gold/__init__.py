"""Gold sets: blind annotation, agreement, adjudication and frozen versions."""
