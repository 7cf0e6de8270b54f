"""Backups: a zip of the database's rows, the artifacts and the releases."""

FORMAT = 1
MANIFEST = "backup.json"
FOLDERS = ("artifacts", "releases")
# Django makes the first two anew, and a sign-in should not outlive a restore.
LEFT_OUT = ("contenttypes", "auth", "sessions")
