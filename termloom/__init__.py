"""The Django project: settings, URLs, accounts, and the commands that serve."""
