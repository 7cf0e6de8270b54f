"""A release's files: their checksums, verifying them, and handing them out."""

import hashlib
import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation.models import Release
from kg import jobs
from kg.errors import UserError
from kg.models import Job
from termloom.accounts.models import User

MANIFEST, CHECKSUMS = "manifest.json", "SHA256SUMS"
BLOCK_BYTES = 1 << 20


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def paths_in(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def checksum_list(manifest: Mapping[str, Any], manifest_sha256: str) -> bytes:
    """As `sha256sum --check` reads it."""
    sums = [(file["sha256"], file["path"]) for file in manifest["files"]]
    return "".join(f"{a}  {b}\n" for a, b in [*sums, (manifest_sha256, MANIFEST)]).encode()


def checksums(release: Release) -> dict[str, str]:
    """Of every file that the release should have, as the database remembers them."""
    listing = checksum_list(release.manifest, release.manifest_sha256)
    return {
        MANIFEST: release.manifest_sha256,
        CHECKSUMS: hashlib.sha256(listing).hexdigest(),
        **{file["path"]: file["sha256"] for file in release.manifest["files"]},
    }


def faults(release: Release, paths: Iterable[str]) -> Iterator[str]:
    expected = checksums(release)
    for path in paths:
        if not (release.folder / path).is_file():
            yield f"{path} is missing"
        elif path not in expected:
            yield f"{path} is no part of it"
        elif sha256(release.folder / path) != expected[path]:
            yield f"{path} has changed"


def release_named(name: str) -> Release:
    if (release := Release.objects.filter(name=name).first()) is None:
        raise UserError(_("There is no release named '{name}'.").format(name=name))
    return release


def create_verification(release: Release, author: User | None = None) -> Job:
    return jobs.create("verify", f"Verify release {release}", verify, author, name=release.name)


def verify(reporter: jobs.Reporter, name: str) -> dict[str, Any]:
    """Fails, naming the files, unless the release is as it was made."""
    release, found = release_named(name), list[str]()
    reporter.step(gettext_noop("Checking"))
    paths = sorted({*checksums(release), *paths_in(release.folder)})
    for done, path in enumerate(paths):
        reporter.progress(done, len(paths))
        found += faults(release, [path])
    if found:
        raise UserError(f"Release {name} is damaged: {'; '.join(found)}. Restore it from a backup.")
    return {"release": name, "files_intact": len(paths)}


def file_of(release: Release, path: str) -> Path:
    if path not in checksums(release):
        raise UserError(_("Release {release} has no such file.").format(release=release))
    if not (release.folder / path).is_file():
        raise UserError(
            _("Release {release} has lost {path}. Restore it from a backup.").format(
                release=release, path=path
            )
        )
    return release.folder / path


class _Outbox(io.RawIOBase):
    def __init__(self) -> None:
        self.blocks: list[bytes] = []

    def write(self, block: Any) -> int:
        self.blocks.append(bytes(block))
        return len(block)

    def take(self) -> bytes:
        taken, self.blocks = self.blocks, []
        return b"".join(taken)


def zipped(release: Release) -> Iterator[bytes]:
    """The whole release as a zip file, made as it is read. A missing file is an error at once."""
    return _zip({f"{release}/{path}": file_of(release, path) for path in checksums(release)})


def _zip(files: Mapping[str, Path]) -> Iterator[bytes]:
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, path in files.items():
            with path.open("rb") as source, archive.open(name, "w", force_zip64=True) as target:
                while block := source.read(BLOCK_BYTES):
                    target.write(block)
                    yield outbox.take()
    yield outbox.take()
