"""Stage outputs, named by a hash of all that went into them. A folder is whole or absent."""

import hashlib
import io
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock

Report = dict[str, Any]


@dataclass(frozen=True)
class Artifact:
    folder: Path

    @property
    def key(self) -> str:
        return self.folder.name

    @property
    def report(self) -> Report:
        return json.loads((self.folder / "report.json").read_text("utf-8"))

    def table(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(self.folder / f"{name}.parquet")


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        (root / ".work").mkdir(parents=True, exist_ok=True)

    def obtain(
        self, name: str, recipe: Any, build: Callable[[Path], Report]
    ) -> tuple[Artifact, bool]:
        """The artifact for `recipe` (any JSON), built if need be; and whether it was reused."""
        digest = hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()
        folder = self.root / f"{name}-{digest[:20]}"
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

    def add_table(self, name: str, table: pl.DataFrame) -> Artifact:
        """An input to the stages, named by its content."""
        content = io.BytesIO()
        table.rechunk().write_parquet(content)

        def build(folder: Path) -> Report:
            (folder / f"{name}.parquet").write_bytes(content.getbuffer())
            return {"rows": len(table)}

        return self.obtain(name, hashlib.sha256(content.getbuffer()).hexdigest(), build)[0]
