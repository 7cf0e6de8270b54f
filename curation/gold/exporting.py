"""A gold set as files: adjudicated, frozen or by rater, whole or split by document."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from django.utils.translation import gettext, gettext_noop

from curation.gold import blindness, label_maps, marked, related
from curation.models import GoldSet
from kg import database, jobs
from kg.annotated.records import Annotated, Losses
from kg.annotated.writing import FORMATS, file_name, write_annotated
from kg.errors import UserError
from kg.exporting import replacing_file, replacing_files_in
from kg.models import Job
from termloom.accounts.models import User

EVERY_RATER = "*"


def is_one_file(file_format: str, annotator: str, split: bool) -> bool:
    return bool(FORMATS[file_format].suffix) and annotator != EVERY_RATER and not split


def create_export(
    author: User,
    gold_set: GoldSet,
    file_format: str,
    *,
    annotator: str,
    version: int,
    split: bool,
    mapping: Mapping[str, str],
) -> tuple[Job, str]:
    """A queued export, and the name for its download."""
    job = jobs.create(
        "export",
        f"Export {gold_set}",
        export_gold,
        author,
        gold_set_id=gold_set.pk,
        file_format=file_format,
        annotator=annotator,
        version=version,
        split=split,
        mapping=mapping,
    )
    suffix = FORMATS[file_format].suffix if is_one_file(file_format, annotator, split) else ".zip"
    return job, file_name(gold_set.name, set()) + suffix


def _chosen(
    gold_set: GoldSet, annotator: str, version: int
) -> Iterator[tuple[str, marked.Listed, Annotated]]:
    """Each record with its rater, or with '' if it is adjudicated."""
    if annotator and version:
        raise UserError(gettext("Choose an annotator or a frozen version, not both."))
    documents = marked.listed(gold_set)
    if version:
        if (found := gold_set.versions.filter(number=version).first()) is None:
            raise UserError(
                gettext("%(set)s has no version %(number)s.") % {"set": gold_set, "number": version}
            )
        whole, relations = {"": marked.frozen(found)}, {"": related.frozen(found)}
    elif annotator:
        whole, relations = marked.by_rater(gold_set), related.by_rater(gold_set)
    else:
        whole, relations = {"": marked.adjudicated(gold_set)}, {"": related.adjudicated(gold_set)}
    if annotator not in (EVERY_RATER, *whole):
        raise UserError(
            gettext("'%(name)s' has finished nothing here. Raters: %(raters)s.")
            % {"name": annotator, "raters": ", ".join(whole)}
        )
    for name, marks in whole.items():
        for pk, own in marks.items():
            yield name, documents[pk], documents[pk].record(own, relations[name].get(pk, ()))
    by_passage = related.finished_ratings(gold_set) if annotator else {}
    for name, passage, own in marked.loose_passages(gold_set, whole) if annotator else ():
        each = documents[passage.gold_document_id]
        yield name, each, each.passage_record(passage, own, by_passage[passage.pk][name])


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
    reporter.step(gettext_noop("Writing"))
    gold_set, losses = GoldSet.objects.get(pk=gold_set_id), Counter[str]()
    label_maps.check(mapping or {}, gold_set.label_names + gold_set.relation_names)
    with database.snapshot():
        found = _chosen(gold_set, annotator, version)
        chosen = [each for each in found if annotator in (EVERY_RATER, each[0])]
    wanted = {each.document for _, each, _ in chosen}
    allowed = blindness.reveal_ids(reporter.job.author, wanted)
    if not allowed:
        raise UserError(
            gettext(
                "Nothing can be exported yet. A document must be finished and, unless you export "
                "an annotator's own work, adjudicated. Documents that you have yet to rate stay "
                "hidden."
            )
        )
    losses["documents that are unfinished or in dispute"] = gold_set.documents.count() - len(wanted)
    losses["documents that you have yet to rate"] = len(wanted) - len(allowed)
    taken: set[str] = set()
    names = {name: file_name(name, taken) for name in sorted({each[0] for each in chosen})}
    by_place: dict[tuple[str, str], list[Annotated]] = defaultdict(list)
    for name, each, record in chosen:
        if each.document in allowed:
            place = each.side if split else "", names[name] if annotator == EVERY_RATER else ""
            by_place[place].append(label_maps.apply(record, mapping or {}, losses))
    parts = {Path(*place): records for place, records in by_place.items()}
    _write(Path(output), parts, file_format, is_one_file(file_format, annotator, split), losses)
    written = [record for records in parts.values() for record in records]
    return {"documents": len(allowed)} | marked.counts(written) | {"left_out": dict(+losses)}


def _write(
    output: Path, parts: dict[Path, list[Annotated]], file_format: str, one: bool, losses: Losses
) -> None:
    if one and output.suffix == ".zip":
        parts, one = {Path(output.stem): parts[Path()]}, False
    with (replacing_file if one else replacing_files_in)(output) as target:
        for part, records in parts.items():
            path = target if one else Path(f"{target / part}{FORMATS[file_format].suffix}")
            path.parent.mkdir(parents=True, exist_ok=True)
            write_annotated(path, records, file_format, losses)
