"""Reading and writing the versioned graph."""
