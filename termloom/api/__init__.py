"""What every part of the REST API shares, and its operations on accounts."""
