"""One file, as every importer reads it: its bytes without gzip, and its lines."""

import gzip
import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from lzma import LZMAError
from pathlib import PurePosixPath
from typing import IO, Any

from kg.errors import BadFile
from kg.readers import reports

MAX_LINE_LENGTH = 100_000_000
MAX_WHOLE_FILE_LENGTH = 500_000_000
MAX_UNPACKED_BYTES = 200 * 2**30
# Text packs to about a tenth. Small files may unpack to more than the ratio allows.
MAX_PACKING_RATIO, FREE_BYTES = 200, 200 * 2**20
HEAD_BYTES = 65_536
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")
# No Western text has these: they are the bytes of UTF-8, Chinese or another script.
_NOT_WESTERN = re.compile("[ÂÃÎâ¡¦¨][^\x00-\x7f]|[À-ÿ]{5}")
_DAMAGE = (
    *(OSError, EOFError, RuntimeError),
    *(zlib.error, LZMAError, zipfile.BadZipFile, tarfile.TarError),
)


@dataclass
class Allowance:
    """How much a given file may unpack to, with all that is packed inside it."""

    packed: int = 0
    spent: int = 0

    def spend(self, name: str, size: int) -> None:
        self.spent += size
        limit = min(max(self.packed * MAX_PACKING_RATIO, FREE_BYTES), MAX_UNPACKED_BYTES)
        if self.spent > limit:
            cause = f"unpacks to over {limit // 2**20:,} MB, the limit for its size"
            raise BadFile(name, None, cause)


@dataclass
class InputFile:
    name: str  # for messages
    path: PurePosixPath  # below the folder or archive that was given
    opener: Callable[[], Any]
    allowance: Allowance = field(default_factory=Allowance)
    is_member: bool = False  # of a folder or an archive
    unpacked: int = 0

    @property
    def plain_path(self) -> PurePosixPath:
        return self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path

    @property
    def suffix(self) -> str:
        return self.plain_path.suffix.lower()

    @cached_property
    def encoding(self) -> str:
        with self.open() as stream:
            blocks = iter(partial(stream.read, HEAD_BYTES), b"")
            if not (sample := next((block for block in blocks if not block.isascii()), b"")):
                return "utf-8"
            sample += stream.readline(HEAD_BYTES)
        import chardet

        found = chardet.detect(
            sample, include_encodings=ENCODINGS, no_match_encoding="gb18030", compat_names=False
        )
        return found["encoding"] or "utf-8"

    @cached_property
    def head(self) -> str:
        """How the file begins, for telling its format."""
        with self.open() as stream:
            return (
                stream.read(HEAD_BYTES).decode(self.encoding, "replace").lstrip("\ufeff").lstrip()
            )

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with blaming(self.name), self.opener() as stream:
            packed = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            yield io.BufferedReader(_Gunzipped(self, stream), HEAD_BYTES) if packed else stream

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines with their own endings."""
        encoding, number = self.encoding, 0
        self.describe(encoding=encoding)
        with self.open() as stream:
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
            try:
                for line in iter(partial(text.readline, MAX_LINE_LENGTH), ""):
                    number += 1
                    if len(line) == MAX_LINE_LENGTH:
                        raise self.error(number, f"longer than {MAX_LINE_LENGTH:,} characters")
                    if not is_text(line) or (encoding == "cp1252" and _NOT_WESTERN.search(line)):
                        raise UnicodeError
                    yield number, line if number > 1 else line.removeprefix("\ufeff")
            except UnicodeError:
                cause = "not text in one known encoding, or has a null; save the file as UTF-8"
                raise self.error(number or None, cause) from None
            finally:
                if not stream.closed:
                    text.detach()  # Or it would close a member that is to be read again.

    def text(self, limit: int = MAX_WHOLE_FILE_LENGTH) -> str:
        lines, length = [], 0
        for _, line in self.lines():
            lines.append(line)
            if (length := length + len(line)) > limit:
                raise self.error(None, f"longer than {limit:,} characters")
        return "".join(lines)

    def describe(self, **facts: str) -> None:
        reports.describe(self.name, **facts)

    def error(self, line: int | None, cause: str) -> BadFile:
        return BadFile(self.name, line, cause)


class _Gunzipped(io.RawIOBase):
    """gzip states no size, so it is counted as it is read, and once however often it is read."""

    def __init__(self, file: InputFile, packed: IO[bytes]) -> None:
        self.file, self.stream = file, gzip.GzipFile(fileobj=packed, mode="rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self.stream.readinto(buffer)
        if (new := self.stream.tell() - self.file.unpacked) > 0:
            self.file.unpacked += new
            self.file.allowance.spend(self.file.name, new)
        return size


def is_text(value: str) -> bool:
    return not _NOT_TEXT.search(value)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"damaged or cut short ({error})"
        raise BadFile(name, None, cause) from error
