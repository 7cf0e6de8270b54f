"""Making a release. It is written out of sight, and appears whole or not at all."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation import graph_export, log
from curation.graph_export.tables import TABLES
from curation.models import Release
from curation.releases import files
from curation.scope import WHOLE, Scope
from kg import database, jobs
from kg.errors import UserError
from kg.graph import store
from kg.graph.identifiers import concept_namespace
from kg.models import GraphVersion, Job
from kg.readers.files import is_text
from kg.snapshots import reporting_snapshot
from termloom.accounts.access import require_unless_command
from termloom.accounts.models import Role, User

NAME = "[A-Za-z0-9](?:[A-Za-z0-9._-]{0,62}[A-Za-z0-9])?"
MAX_NOTES_LENGTH = 10_000
# The next release is compared with these tables, so every release has them.
BASELINE = "parquet"
CHANGES, SUMMARY = "changes.tsv", "README.md"
READ_ONLY = 0o444


def create_release(
    user: User | None,
    name: str,
    notes: str = "",
    formats: Sequence[str] | None = None,
    scope: Scope = WHOLE,
) -> Job:
    """A job that releases the live graph in `formats`, or in all. The command has no user."""
    require_unless_command(user, Role.ADMIN)
    _check_name(name)
    if len(notes) > MAX_NOTES_LENGTH or not is_text(notes):
        raise UserError(
            _("Notes are plain text of at most {most:,} characters.").format(most=MAX_NOTES_LENGTH)
        )
    for each in formats or ():
        graph_export.format_named(each)
    store.required_version()
    chosen = [f for f in graph_export.FORMATS if formats is None or f in (BASELINE, *formats)]
    arguments = {"name": name, "notes": notes, "formats": chosen, "scope": scope.as_argument()}
    return jobs.create("release", scope.titled(f"Release {name}"), make_release, user, **arguments)


def _check_name(name: str) -> None:
    if not re.fullmatch(NAME, name):
        raise UserError(
            _(
                "A release's name has up to 64 letters, digits, dots, hyphens and "
                "underscores, and begins and ends with a letter or a digit, such as 2027.1."
            )
        )
    # Some file systems ignore case. A folder may also outlive its row, if a backup is restored.
    if Release.objects.filter(name__iexact=name).exists() or Release(name=name).folder.exists():
        raise UserError(
            _("Release {name} exists, and releases never change. Choose another name.").format(
                name=name
            )
        )


def make_release(
    reporter: jobs.Reporter, name: str, notes: str, formats: list[str], scope: dict[str, Any]
) -> dict[str, Any]:
    release = Release(name=name)
    draft = release.folder.with_name(".draft")
    reporter.step(gettext_noop("Waiting for another release"))
    with jobs.lock("release"):
        _check_name(name)
        shutil.rmtree(draft, ignore_errors=True)  # What a killed process left.
        draft.mkdir(parents=True)
        try:
            release.created_at, author = timezone.now(), reporter.job.author
            manifest = {
                "name": name,
                "created_at": release.created_at.isoformat(timespec="seconds"),
                "author": author.username if author else None,
                "notes": notes,
                "termloom": metadata.version("termloom"),
                "id_prefix": settings.TERMLOOM_ID_PREFIX,
                "namespace": concept_namespace(),
                "scope": scope,
                "limited_to": Scope(**scope).described(),
                **_write_graph(reporter, draft, formats, Scope(**scope)),
            }
            reporter.step(gettext_noop("Comparing"))
            warnings = _compare(draft, manifest)
            (draft / SUMMARY).write_text(_summary(manifest), "utf-8", newline="")
            reporter.step(gettext_noop("Taking checksums"))
            _seal(release, draft, manifest)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    changes = {change: count for change, count in manifest["changes"].items() if count}
    return {"release": name, **manifest["counts"], "changes": changes, "notes": warnings}


def _write_graph(
    reporter: jobs.Reporter, draft: Path, formats: list[str], scope: Scope
) -> dict[str, Any]:
    """Every format from one snapshot, so that they agree however much is decided meanwhile."""
    left_out, counts = {}, dict[str, Any]()
    with reporting_snapshot(reporter) as step:
        version = GraphVersion.objects.get(pk=store.required_version())
        for name in formats:
            chosen = graph_export.FORMATS[name]
            (draft / name).mkdir()
            progress = step(f"Writing {chosen.title}")
            counts |= graph_export.write_graph(
                version.pk, name, draft / name / chosen.file_name, progress, scope
            )
            left_out[name] = {"left_out": counts.pop("left_out")}
        return {
            "version": version.pk,
            "run": {"id": version.job_id, "arguments": version.job.arguments},
            "last_judgement": log.position(),
            "counts": counts,
            "formats": left_out,
        }


def _compare(draft: Path, manifest: dict[str, Any]) -> list[str]:
    """Add the changes since the newest intact release of the same scope. Returns warnings."""
    from curation.releases.changes import write_changes

    manifest |= {"previous": None, "changes": {}}
    warnings = []
    for earlier in (r for r in Release.objects.all() if r.manifest["scope"] == manifest["scope"]):
        if any(files.faults(earlier, [f"{BASELINE}/{table}.parquet" for table in TABLES])):
            warnings.append(f"Release {earlier} is damaged, so nothing was compared with it.")
            continue
        changes = write_changes(earlier.folder / BASELINE, draft / BASELINE, draft / CHANGES)
        manifest |= {"previous": earlier.name, "changes": changes}
        break
    return warnings


def _summary(manifest: dict[str, Any]) -> str:
    def listed(counts: dict[str, int]) -> str:
        return "\n".join(f"- {name}: {count:,}" for name, count in counts.items() if count)

    parts = [
        f"# Release {manifest['name']}",
        f"Made with Termloom {manifest['termloom']} at {manifest['created_at']}.",
        manifest["limited_to"] and f"It holds only the concepts that are {manifest['limited_to']}.",
        manifest["notes"],
        listed(manifest["counts"]),
        f"Check the files with `sha256sum --check {files.CHECKSUMS}`.",
    ]
    if manifest["previous"]:
        parts.append(f"## Changes since {manifest['previous']}")
        parts.append(listed(manifest["changes"]) or "No term, concept or relation has changed.")
        parts.append(f"`{CHANGES}` lists each one.")
    for name, own in manifest["formats"].items():
        if own["left_out"]:
            parts += [f"## Left out of `{name}`, or altered", listed(own["left_out"])]
    return "\n\n".join(filter(None, parts)) + "\n"


def _seal(release: Release, draft: Path, manifest: dict[str, Any]) -> None:
    manifest["files"] = [
        {"path": path, "bytes": (draft / path).stat().st_size, "sha256": files.sha256(draft / path)}
        for path in files.paths_in(draft)
    ]
    (draft / files.MANIFEST).write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")
    release.manifest, release.manifest_sha256 = manifest, files.sha256(draft / files.MANIFEST)
    (draft / files.CHECKSUMS).write_bytes(files.checksum_list(manifest, release.manifest_sha256))
    for path in files.paths_in(draft):
        with (draft / path).open("rb+") as file:
            os.fsync(file.fileno())  # The row must not reach the disk before its files do.
        (draft / path).chmod(READ_ONLY)
    with database.writing():
        release.save()
        draft.rename(release.folder)
