"""What Termloom remembers of its Label Studio projects."""
