"""The folder that holds an installation's state."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def configured_home() -> Path:
    return (
        Path(os.environ.get("TERMLOOM_HOME") or user_data_path("termloom")).expanduser().resolve()
    )


def open_home() -> Path:
    home = configured_home()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (home / "locks").mkdir(exist_ok=True)
    except OSError as error:
        raise SystemExit(f"Cannot use {home} as TERMLOOM_HOME: {error.strerror}.") from error
    return home


def secret_key(home: Path) -> str:
    path = home / "secret_key"
    with FileLock(home / "locks" / "secret_key"):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
