"""Renaming and dropping labels on the way in and out."""

from collections.abc import Collection, Iterable, Mapping

from kg.annotated.records import MAX_LABEL_LENGTH, Annotated, Losses
from kg.errors import UserError
from kg.text.keys import tidy


def parse(lines: Iterable[str]) -> dict[str, str]:
    mapping = {}
    for line in filter(str.strip, lines):
        old, equals, new = map(tidy, line.partition("="))
        if not (old and equals) or len(new) > MAX_LABEL_LENGTH:
            raise UserError(
                f"'{line.strip()}' is not of the form OLD=NEW, or OLD= to drop a label."
            )
        mapping[old] = new
    return mapping


def check(mapping: Mapping[str, str], labels: Collection[str]) -> None:
    if unknown := sorted(mapping.keys() - set(labels)):
        known = ", ".join(sorted(labels)) or "none"
        raise UserError(f"There is no label '{unknown[0]}' to map. The labels are: {known}.")


def apply(record: Annotated, mapping: Mapping[str, str], losses: Losses) -> Annotated:
    if record.marks is None:
        return record
    renamed = [mark._replace(label=mapping.get(mark.label, mark.label)) for mark in record.marks]
    kept = [mark for mark in renamed if mark.label]
    unique = {mark.span: mark for mark in reversed(kept)}
    losses["spans whose label was dropped"] += len(renamed) - len(kept)
    losses["spans listed twice"] += len(kept) - len(unique)
    return record._replace(marks=sorted(unique.values()))
