"""The reading path that every importer shares: folders, archives, gzip and text."""

import gzip
import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from kg.errors import BadFile

MAX_LINE_LENGTH = 100_000_000
MAX_WHOLE_FILE_LENGTH = 500_000_000
HEAD_BYTES = 65_536
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")
_DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError, RuntimeError)


@dataclass
class InputFile:
    name: str  # for messages
    path: PurePosixPath  # below the folder or archive that was given
    opener: Callable[[], Any]

    @property
    def plain_path(self) -> PurePosixPath:
        return self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path

    @property
    def suffix(self) -> str:
        return self.plain_path.suffix.lower()

    @cached_property
    def head(self) -> str:
        """How the file begins, for telling its format."""
        with self.open() as stream:
            return stream.read(HEAD_BYTES).decode("utf-8-sig", "replace").lstrip()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _blaming(self.name), self.opener() as stream:
            packed = stream.peek(2)[:2] == b"\x1f\x8b"
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if packed else stream

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines with their own endings."""
        with self.open() as stream:
            text = io.TextIOWrapper(stream, "utf-8-sig", errors="surrogateescape", newline="")
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH:
                    raise self.error(number, f"longer than {MAX_LINE_LENGTH:,} characters")
                if not is_text(line):
                    raise self.error(
                        number, "not UTF-8 text, or has a null; save the file as UTF-8"
                    )
                yield number, line

    def text(self, limit: int = MAX_WHOLE_FILE_LENGTH) -> str:
        lines, length = [], 0
        for _, line in self.lines():
            lines.append(line)
            if (length := length + len(line)) > limit:
                raise self.error(None, f"longer than {limit:,} characters")
        return "".join(lines)

    def error(self, line: int | None, cause: str) -> BadFile:
        return BadFile(self.name, line, cause)


def is_text(value: str) -> bool:
    return not _NOT_TEXT.search(value)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"damaged or cut short ({error})"
        raise BadFile(name, None, cause) from error


def read_all[Record](
    paths: Iterable[str | Path], read: Callable[[InputFile], Iterable[Record]]
) -> Iterator[Record]:
    for path in map(Path, paths):
        file = None
        for file in _expand(path):
            yield from read(file)
        if file is None:
            raise BadFile(path.name, None, "holds no files")


def _expand(path: Path) -> Iterator[InputFile]:
    name = path.name.lower()
    if path.is_dir():
        for child in sorted(path.rglob("*")):
            if child.is_file():
                yield from _member(
                    path, child.relative_to(path).as_posix(), partial(child.open, "rb")
                )
    elif name.endswith(".zip"):
        with _blaming(path.name), zipfile.ZipFile(path) as zipped:
            for info in zipped.infolist():
                if not info.is_dir():
                    yield from _member(path, info.filename, partial(zipped.open, info))
    elif name.endswith((".tar", ".tar.gz", ".tgz")):
        with _blaming(path.name), tarfile.open(path) as tar:
            for entry in tar:
                if entry.isfile():
                    yield from _member(path, entry.name, partial(_reread, tar.extractfile(entry)))
    else:
        yield InputFile(path.name, PurePosixPath(path.name), partial(path.open, "rb"))


def _member(parent: Path, name: str, opener: Callable[[], Any]) -> Iterator[InputFile]:
    path = PurePosixPath(name)
    if not any(part.startswith((".", "__MACOSX")) or part == "Thumbs.db" for part in path.parts):
        yield InputFile(f"{parent.name}/{path}", path, opener)


@contextmanager
def _reread(stream: Any) -> Iterator[Any]:
    stream.seek(0)
    yield stream
