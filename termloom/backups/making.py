"""Makes a backup of one moment, while people work."""

import json
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from django.utils.translation import gettext_noop

from kg import jobs
from kg.errors import UserError
from kg.exporting import replacing_file
from kg.models import Job
from kg.snapshots import reporting_snapshot
from termloom.accounts.models import User
from termloom.backups import FOLDERS, FORMAT, MANIFEST, tables

KIND = "backup"


def folder() -> Path:
    return settings.TERMLOOM_HOME / "backups"


def create_backup(author: User | None = None, file: str = "") -> Job:
    target = Path(file or folder() / f"termloom-{timezone.now():%Y%m%d-%H%M%S}.zip").resolve()
    if any(target.is_relative_to(settings.TERMLOOM_HOME / name) for name in FOLDERS):
        raise UserError("A backup cannot lie among the files that it holds.")
    return jobs.create(KIND, "Back up", back_up, author, target=str(target))


def _files() -> Iterator[Path]:
    """Without those that a job is still writing."""
    for name in FOLDERS:
        for inner in sorted((settings.TERMLOOM_HOME / name).glob("*")):
            below = [inner] if inner.name.startswith(".") else sorted(inner.rglob("*"))
            yield from filter(Path.is_file, below)


def back_up(reporter: jobs.Reporter, target: str) -> dict[str, Any]:
    rows = {}
    folder().mkdir(exist_ok=True)
    # Under the lock nothing is pruned, so every file that the rows name is there afterwards.
    with (
        jobs.lock("artifacts"),
        replacing_file(Path(target)) as scratch,
        open(scratch, "wb", opener=_private) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with reporting_snapshot(reporter) as step:
            migrations = list(MigrationRecorder(connection).applied_migrations())
            progress = step(gettext_noop("Copying the database"))
            for done, model in enumerate(every := tables.models_in(apps)):
                name = model._meta.db_table
                with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as lines:
                    for rows[name], row in enumerate(tables.dump(model)):
                        lines.write(f"{json.dumps(row, default=tables.as_json)}\n".encode())
                progress(done, len(every))
        reporter.step(gettext_noop("Copying the files"))
        for done, path in enumerate(files := list(_files())):
            archive.write(path, path.relative_to(settings.TERMLOOM_HOME), zipfile.ZIP_STORED)
            reporter.progress(done, len(files))
        about = {"format": FORMAT, "made_at": timezone.now().isoformat(), "job": reporter.job.pk}
        about |= {"id_prefix": settings.TERMLOOM_ID_PREFIX, "migrations": migrations, "rows": rows}
        archive.writestr(MANIFEST, json.dumps(about, indent=1))
        archive.close()
        stream.flush()
        os.fsync(stream.fileno())
    return {"file": Path(target).name, "rows": sum(rows.values()), "files": len(files)}


def _private(path: str, flags: int) -> int:
    """It holds password hashes and blind work."""
    return os.open(path, flags, 0o600)
