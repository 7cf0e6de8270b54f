"""How a model was made, written into its folder. No Django."""

import hashlib
import json
import platform
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib import metadata, resources
from pathlib import Path
from typing import Any

from mlpipeline.artifacts import Artifact, Report
from mlpipeline.stages.tables import MODEL_FOLDER

FILE = "termloom.json"
PACKAGES = ("kg", "curation", "mlpipeline")
DEPENDENCIES = (
    *("torch", "transformers", "tokenizers", "safetensors", "onnx", "onnxruntime", "numpy"),
    *("scipy", "scikit-learn", "faiss-cpu", "polars", "rapidfuzz", "sentencex", "textblob"),
)

Record = dict[str, Any]


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(files):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"


def revision(name: str) -> str:
    """A hub model's commit, or a digest of a folder's files."""
    if Path(name).is_dir():
        return _digest(path for path in Path(name).iterdir() if path.is_file())
    from transformers.utils import cached_file

    return Path(cached_file(name, "config.json", local_files_only=True)).parent.name


def _versions(*names: str) -> dict[str, str]:
    """Of those that are installed under these names."""
    return {name: each.version for name in names for each in metadata.distributions(name=name)}


def code_version() -> dict[str, str]:
    folders = (Path(str(resources.files(package))) for package in PACKAGES)
    source = _digest(path for folder in folders for path in folder.rglob("*.py"))
    return _versions("termloom") | {"source": source}


def _path(folder: Path) -> Path:
    """Beside the weights, so that it goes wherever they are copied."""
    return (folder / MODEL_FOLDER if (folder / MODEL_FOLDER).is_dir() else folder) / FILE


def write(folder: Path, base: str | None, report: Report, **facts: Any) -> None:
    record = facts | {
        "base_model": base and {"name": base, "revision": revision(base)},
        "figures": {name: value for name, value in report.items() if isinstance(value, int)},
        "code": code_version(),
        "dependencies": {"python": platform.python_version()} | _versions(*DEPENDENCIES),
        "trained_at": datetime.now(UTC).isoformat(timespec="seconds"),
    }
    _path(folder).write_text(json.dumps(record, indent=1, ensure_ascii=False), "utf-8")


def read(artifact: Artifact) -> Record | None:
    path = _path(artifact.folder)
    return json.loads(path.read_text("utf-8")) if path.is_file() else None
