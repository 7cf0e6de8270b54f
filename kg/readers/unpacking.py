"""The files in folders, archives and workbooks. None is ever written under its own name."""

import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from kg.errors import BadFile
from kg.readers import reports, workbooks
from kg.readers.files import Allowance, InputFile, blaming

MAX_NESTING = 3
IN_MEMORY_BYTES = 4 * 2**20
_TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
# What lies beside the text in, say, a PMC package.
_ATTACHMENTS = {
    *(".jpg", ".jpeg", ".gif", ".png", ".tif", ".tiff", ".eps", ".svg", ".mov", ".mp4", ".avi"),
    *(".pdf", ".doc", ".docx", ".rtf", ".ppt", ".pptx", ".md5"),
}
_BY_THE_SYSTEM = (".", "__MACOSX", "~$", "Thumbs.db", "desktop.ini")


def read_all[Record](
    paths: Iterable[str | Path], read: Callable[[InputFile], Iterable[Record]]
) -> Iterator[Record]:
    for path in map(Path, paths):
        file = None
        for file in _in_folder(path) if path.is_dir() else _on_disk(path, path.name, path.name):
            yield from read(file)
        if file is None:
            raise BadFile(path.name, None, "holds no files of text")


def _on_disk(path: Path, name: str, below: str) -> Iterator[InputFile]:
    with blaming(name):
        allowance = Allowance(path.stat().st_size)
    opener = partial(path.open, "rb")
    return _unpacked(InputFile(name, PurePosixPath(below), opener, allowance, name != below), 0)


def _in_folder(folder: Path) -> Iterator[InputFile]:
    for child in sorted(folder.rglob("*")):
        if child.is_file() and _is_wanted(below := child.relative_to(folder).as_posix()):
            yield from _on_disk(child, f"{folder.name}/{below}", below)


def _is_wanted(name: str) -> bool:
    path = PurePosixPath(name)
    if any(part.startswith(_BY_THE_SYSTEM) for part in path.parts):
        reports.skip("hidden files")
    elif path.suffix.lower() in _ATTACHMENTS:
        reports.skip(f"{path.suffix.lower()} files")
    else:
        return True
    return False


def _unpacked(file: InputFile, depth: int) -> Iterator[InputFile]:
    name = file.path.name.lower()
    if name.endswith(".xlsx"):
        with SpooledTemporaryFile(IN_MEMORY_BYTES) as table:
            workbooks.write_table(file, table)
            yield replace(file, opener=partial(_rewound, table))
    elif name.endswith((".zip", *_TARS)):
        if depth == MAX_NESTING:
            raise file.error(None, f"archives are nested over {MAX_NESTING} deep")
        for inner, stream in (_in_zip if name.endswith(".zip") else _in_tar)(file):
            path = file.path.parent / inner if file.is_member else PurePosixPath(inner)
            # A member is read several times, and going back in a packed stream starts it anew.
            with SpooledTemporaryFile(IN_MEMORY_BYTES) as copy:
                with blaming(file.name):
                    shutil.copyfileobj(stream, copy)
                opener = partial(_rewound, copy)
                member = InputFile(f"{file.name}/{inner}", path, opener, file.allowance, True)
                yield from _unpacked(member, depth + 1)
    else:
        yield file


def _in_zip(file: InputFile) -> Iterator[tuple[PurePosixPath, Any]]:
    with blaming(file.name), file.opener() as packed, zipfile.ZipFile(packed) as zipped:
        file.allowance.spend(file.name, sum(info.file_size for info in zipped.infolist()))
        for info in zipped.infolist():
            if not info.is_dir() and _is_wanted(info.filename):
                with zipped.open(info) as stream:
                    yield PurePosixPath(info.filename), stream


def _in_tar(file: InputFile) -> Iterator[tuple[PurePosixPath, Any]]:
    with (
        blaming(file.name),
        file.opener() as packed,
        tarfile.open(fileobj=packed, mode="r:*", stream=True) as tar,  # type: ignore[call-overload]
    ):
        while entry := tar.next():
            file.allowance.spend(file.name, entry.size + tarfile.BLOCKSIZE)
            if entry.isfile() and _is_wanted(entry.name):
                yield PurePosixPath(entry.name), tar.extractfile(entry)
            elif entry.issym() or entry.islnk():
                reports.skip("links")


@contextmanager
def _rewound(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    stream.seek(0)
    yield stream
