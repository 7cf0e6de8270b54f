"""Restores a backup into an empty installation, on either database and any later version."""

import json
import zipfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.color import no_style
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from kg import database
from kg.errors import UserError
from kg.readers.files import blaming
from termloom.backups import FOLDERS, FORMAT, MANIFEST, tables

_NOT_EMPTY = "Restore into a new TERMLOOM_HOME and, on PostgreSQL, an empty database."


def _manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    if MANIFEST not in archive.namelist():
        raise UserError("That file is no backup of Termloom.")
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["id_prefix"] != settings.TERMLOOM_ID_PREFIX:
        raise UserError(
            f"Set TERMLOOM_ID_PREFIX={manifest['id_prefix']}, as it was for the backup."
        )
    return manifest


def _is_in_use() -> bool:
    present = {"accounts_user", "kg_job"} & set(connection.introspection.table_names())
    return any(database.select(f"SELECT 1 FROM {table} LIMIT 1") for table in present)


def _as_it_was(manifest: dict[str, Any]) -> Any:
    """Builds the tables of the backup's version, and returns their models."""
    executor = MigrationExecutor(connection)
    loader, wanted = executor.loader, set(map(tuple, manifest["migrations"]))
    if manifest["format"] > FORMAT or wanted - loader.graph.nodes.keys():
        raise UserError("A later version of Termloom made this backup. Upgrade first.")
    if _is_in_use() or loader.applied_migrations.keys() - wanted:
        raise UserError(f"This installation is not empty. {_NOT_EMPTY}")
    nodes = loader.graph.node_map
    last = [key for key in wanted if not any(c.key in wanted for c in nodes[key].children)]
    executor.migrate(last)
    return loader.project_state(last).apps


def restore(file: Path) -> dict[str, Any]:
    """The rows go in by one transaction, so a restore that fails can be repeated."""
    with blaming(file.name), zipfile.ZipFile(file) as archive:
        manifest = _manifest(archive)
        apps = _as_it_was(manifest)
        files = [name for name in archive.namelist() if name.partition("/")[0] in FOLDERS]
        archive.extractall(settings.TERMLOOM_HOME, files)
        models = tables.models_in(apps)
        with database.writing():
            for model in models:  # The migrations put starting rows in.
                database.execute(f"DELETE FROM {model._meta.db_table}")
            for model in models:
                with archive.open(f"tables/{model._meta.db_table}.jsonl") as lines:
                    tables.load(model, lines)
            own_job = apps.get_model("kg.Job").objects.filter(pk=manifest["job"])
            own_job.update(status="finished", ended_at=manifest["made_at"])
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                database.execute(statement)
    database.refresh_statistics()
    return {
        "made_at": manifest["made_at"],
        "rows": sum(manifest["rows"].values()),
        "files": len(files),
    }
