"""Named releases: the graph of one moment as files that never change."""
