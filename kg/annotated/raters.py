"""Tells whose work each file is, where the files themselves do not say."""

from collections import defaultdict
from itertools import takewhile
from pathlib import PurePosixPath

from kg.annotated.records import Annotated

LAYOUTS = ("folders", "files", "none")
_SPLITS = {"train", "training", "dev", "valid", "validation", "test"}


def with_raters(records: list[Annotated], layout: str = "") -> list[Annotated]:
    """A rater is named after their top folder, or after their files. '' tells that from copies."""
    files: dict[str, set[PurePosixPath]] = defaultdict(set)
    for record in records:
        if record.file and record.marks is not None and not record.rater:
            files[record.text].add(record.file)
    every = set().union(*files.values())
    copies = [found for found in files.values() if len(found) > 1]
    depth = _shared_depth(every)
    if not layout:
        # One file name in several folders is a copy made for a rater, however few there are.
        namesakes = [found for found in copies if len({file.name for file in found}) == 1]
        depth = min(map(_shared_depth, namesakes), default=depth)
        by_file = 2 * len(copies) >= len(files) > 0
        # INCEpTION has a folder for each document, with a file for each rater.
        by_file = by_file or any(f.suffix == ".tsv" and f.parent.suffix for c in copies for f in c)
        layout = "folders" if namesakes else "files" if by_file else "none"

    def rater(file: PurePosixPath) -> str:
        return file.stem if layout == "files" else file.parts[min(depth, len(file.parts) - 2)]

    names = {file: rater(file) for file in every} if layout != "none" else {}
    if {name.lower() for name in names.values()} <= _SPLITS:
        return records
    return [r._replace(rater=r.rater or names.get(r.file or PurePosixPath(), "")) for r in records]


def _shared_depth(files: set[PurePosixPath]) -> int:
    """How many folders, from the top, the files have in common."""
    levels = zip(*(file.parent.parts for file in files), strict=False)
    return len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
