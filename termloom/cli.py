"""The `termloom` program."""

import gc
import io
import os
import sys

from django.core.management import execute_from_command_line

from termloom.home import configured_home

# Starting up and jobs build millions of small objects, which Python would rescan over and over.
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    os.environ["DJANGO_SETTINGS_MODULE"] = "termloom.settings"
    if sys.argv[1:2] == ["demo"]:
        # Settings are read once, so the demo has to leave real work behind before that.
        os.environ["TERMLOOM_HOME"] = str(configured_home() / "demo")
        os.environ["TERMLOOM_DEMO"] = "1"
        os.environ.pop("DATABASE_URL", None)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A Chinese label must not fail a finished job.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        execute_from_command_line(["termloom", *sys.argv[1:]])
    except KeyboardInterrupt:
        sys.exit(130)
