"""Rules about strings that every app shares. Nothing here imports Django."""
