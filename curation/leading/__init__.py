"""Leading a team: who is asked what, and how far the work has come."""
