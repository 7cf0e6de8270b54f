"""A gold set as files: adjudicated, frozen or by rater, whole or split by document."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from curation.gold import blindness, label_maps, marked
from curation.models import GoldSet
from kg import database, jobs
from kg.annotated.records import Annotated, Losses
from kg.annotated.writing import FORMATS, file_name, write_annotated
from kg.errors import UserError
from kg.exporting import replacing_file, replacing_files_in

EVERY_RATER = "*"


def is_one_file(file_format: str, annotator: str, split: bool) -> bool:
    return bool(FORMATS[file_format].suffix) and annotator != EVERY_RATER and not split


def _chosen(gold_set: GoldSet, annotator: str, version: int) -> dict[str, marked.MarksByDocument]:
    """By the name of the file or folder that each part goes to."""
    if annotator and version:
        raise UserError("Choose an annotator or a frozen version, not both.")
    if version:
        if (found := gold_set.versions.filter(number=version).first()) is None:
            raise UserError(f"{gold_set} has no version {version}.")
        return {"": marked.frozen(found)}
    if not annotator:
        return {"": marked.adjudicated(gold_set)}
    raters, taken = marked.by_rater(gold_set), set[str]()
    if annotator == EVERY_RATER:
        return {file_name(name, taken): marks for name, marks in raters.items()}
    if annotator not in raters:
        raise UserError(f"'{annotator}' has finished nothing here. Raters: {', '.join(raters)}.")
    return {"": raters[annotator]}


def export_gold(
    reporter: jobs.Reporter,
    gold_set_id: int,
    output: str,
    file_format: str,
    annotator: str = "",
    version: int = 0,
    split: bool = False,
    mapping: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    reporter.step("Writing")
    gold_set, losses = GoldSet.objects.get(pk=gold_set_id), Counter[str]()
    label_maps.check(mapping or {}, gold_set.label_names)
    with database.snapshot():
        chosen, documents = _chosen(gold_set, annotator, version), marked.documents_of(gold_set)
    wanted = {pk: documents[pk].document for marks in chosen.values() for pk in marks}
    allowed = blindness.reveal(reporter.job.author, wanted.values())
    if not allowed:
        raise UserError(
            "Nothing can be exported yet. A document must be finished and, unless you export an "
            "annotator's own work, adjudicated. Documents that you have yet to rate stay hidden."
        )
    losses["documents that are unfinished or in dispute"] = len(documents) - len(wanted)
    losses["documents that you have yet to rate"] = len(wanted) - len(allowed)
    parts: dict[Path, list[Annotated]] = {}
    for name, marks in chosen.items():
        for pk, own in marks.items():
            if wanted[pk].pk in allowed:
                record = label_maps.apply(
                    marked.record_of(documents[pk], own), mapping or {}, losses
                )
                parts.setdefault(Path(wanted[pk].side if split else "", name), []).append(record)
    _write(Path(output), parts, file_format, is_one_file(file_format, annotator, split), losses)
    spans = sum(len(record.marks or ()) for records in parts.values() for record in records)
    return {"documents": len(allowed), "spans": spans, "left_out": dict(+losses)}


def _write(
    output: Path, parts: dict[Path, list[Annotated]], file_format: str, one: bool, losses: Losses
) -> None:
    with (replacing_file if one else replacing_files_in)(output) as target:
        for part, records in parts.items():
            path = target if one else Path(f"{target / part}{FORMATS[file_format].suffix}")
            path.parent.mkdir(parents=True, exist_ok=True)
            write_annotated(path, records, file_format, losses)
