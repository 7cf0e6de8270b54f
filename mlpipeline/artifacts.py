"""Stage outputs, named by a hash of all that went into them. A folder is whole or absent."""

import hashlib
import json
import shutil
import tempfile
import uuid
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock

Report = dict[str, Any]

# A stretch of a table is read by its row groups, so these are kept small.
GROUP_ROWS, GROUP_TEXTS = 20_000, 1000


def write_in_parts(path: Path, parts: Iterable[pl.DataFrame]) -> tuple[int, str]:
    """One file, never whole in memory. Returns its number of rows, and a hash of its content."""
    rows, digest, files = 0, hashlib.sha256(), list[Path]()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        for part in parts:
            files.append(Path(folder, f"{len(files)}.parquet"))
            part.rechunk().write_parquet(files[-1])
            digest.update(files[-1].read_bytes())
            rows += len(part)
        if len(files) == 1:
            files[0].rename(path)
        else:
            size = GROUP_TEXTS if "text" in part.columns else GROUP_ROWS
            pl.scan_parquet(files, glob=False).sink_parquet(path, row_group_size=size)
    return rows, digest.hexdigest()


@dataclass(frozen=True)
class Artifact:
    folder: Path

    @property
    def key(self) -> str:
        return self.folder.name

    @property
    def report(self) -> Report:
        return json.loads((self.folder / "report.json").read_text("utf-8"))

    @property
    def recipe(self) -> Any:
        return json.loads((self.folder / "recipe.json").read_text("utf-8"))

    def input(self, name: str) -> Artifact:
        return Artifact(self.folder.parent / self.recipe["inputs"][name])

    def scan(self, name: str) -> pl.LazyFrame:
        return pl.scan_parquet(self.folder / f"{name}.parquet", glob=False)

    def table(self, name: str) -> pl.DataFrame:
        return self.scan(name).collect()

    def rows(self, name: str, offset: int, limit: int) -> pl.DataFrame:
        """A stretch of a table, without reading the rest."""
        return self.scan(name).slice(min(offset, 2**31), limit).collect()


def _key(name: str, recipe: Any) -> str:
    return f"{name}-{hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()[:20]}"


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        (root / ".work").mkdir(parents=True, exist_ok=True)

    @property
    def precision(self) -> str:
        """The arithmetic that a model last ran with here. Asking torch would take seconds."""
        path = self.root / ".precision"
        return path.read_text("utf-8") if path.is_file() else ""

    @precision.setter
    def precision(self, name: str) -> None:
        if name != self.precision:
            (self.root / ".precision").write_text(name, "utf-8")

    def get(self, key: str) -> Artifact | None:
        return Artifact(self.root / key) if key and (self.root / key).is_dir() else None

    def find(self, name: str, recipe: Any) -> Artifact | None:
        return self.get(_key(name, recipe))

    def obtain(
        self, name: str, recipe: Any, build: Callable[[Path], Report]
    ) -> tuple[Artifact, bool]:
        """The artifact for `recipe` (any JSON), built if need be; and whether it was reused."""
        folder = self.root / _key(name, recipe)
        scratch = self.root / ".work" / folder.name
        with FileLock(scratch.with_suffix(".lock")):
            if folder.is_dir():
                return Artifact(folder), True
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                report = build(scratch)
                (scratch / "report.json").write_text(json.dumps(report), "utf-8")
                (scratch / "recipe.json").write_text(json.dumps(recipe, indent=1), "utf-8")
                scratch.rename(folder)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
        return Artifact(folder), False

    def add_table(self, name: str, table: pl.DataFrame | Iterable[pl.DataFrame]) -> Artifact:
        """An input to the stages, whole or in parts, named by its content."""
        with tempfile.TemporaryDirectory(dir=self.root / ".work") as scratch:
            written = Path(scratch, f"{name}.parquet")
            rows, digest = write_in_parts(
                written, [table] if isinstance(table, pl.DataFrame) else table
            )

            def build(folder: Path) -> Report:
                written.rename(folder / written.name)
                return {"rows": rows}

            return self.obtain(name, digest, build)[0]

    def keep_only(self, keys: Container[str]) -> int:
        """Also clears what killed jobs left, so nothing may be building. Returns bytes freed."""
        work = self.root / ".work"
        for recipe in list(self.root.glob("[!.]*/recipe.json")):
            if recipe.parent.name not in keys:
                # Moved first, since a half-deleted folder would pass for a whole one.
                recipe.parent.rename(work / f"deleted-{uuid.uuid4()}")
        freed = sum(path.stat().st_size for path in work.rglob("*") if path.is_file())
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(exist_ok=True)
        return freed
