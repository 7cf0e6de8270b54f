"""Records in, text out. Nothing here imports Django."""
