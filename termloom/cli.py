"""The `termloom` program."""

import io
import os
import sys

from django.core.management import execute_from_command_line

from termloom.home import configured_home


def main() -> None:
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
