"""Files in, records out. A bad file raises BadFile. Nothing here imports Django."""
