"""Renaming and dropping labels on the way in and out."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise

from django.utils.translation import gettext, pgettext

from kg.annotated.records import LOOSE_RELATIONS, MAX_LABEL_LENGTH, Annotated, Losses
from kg.annotated.relations import Relation, in_order
from kg.errors import UserError
from kg.text.keys import tidy


def parse(lines: Iterable[str]) -> dict[str, str]:
    mapping = {}
    for line in filter(str.strip, lines):
        old, equals, new = map(tidy, line.partition("="))
        if not (old and equals) or len(new) > MAX_LABEL_LENGTH:
            raise UserError(
                gettext("'%(line)s' is not of the form OLD=NEW, or OLD= to drop a label.")
                % {"line": line.strip()}
            )
        mapping[old] = new
    return mapping


def check(mapping: Mapping[str, str], labels: Collection[str]) -> None:
    if unknown := sorted(mapping.keys() - set(labels)):
        known = ", ".join(sorted(labels)) or pgettext("an empty list", "none")
        raise UserError(
            gettext("There is no label '%(label)s' to map. The labels are: %(known)s.")
            % {"label": unknown[0], "known": known}
        )


def apply(
    record: Annotated,
    mapping: Mapping[str, str],
    losses: Losses,
    of_relations: Mapping[str, str] | None = None,
) -> Annotated:
    """`mapping` renames the labels of relations too, unless they have one of their own."""
    if record.marks is None:
        return record
    if not (mapping or record.relations) and all(a[:3] < b[:3] for a, b in pairwise(record.marks)):
        return record
    renamed = [mark._replace(label=mapping.get(mark.label, mark.label)) for mark in record.marks]
    kept = [mark for mark in renamed if mark.label]
    unique = {mark.span: mark for mark in reversed(kept)}
    losses["spans whose label was dropped"] += len(renamed) - len(kept)
    losses["spans listed twice"] += len(kept) - len(unique)
    names = mapping if of_relations is None else of_relations
    relations = list(_relations(record, mapping, names, losses))
    losses["relations listed twice"] += len(relations) - len(set(relations))
    return record._replace(marks=sorted(unique.values()), relations=in_order(relations))


def _relations(
    record: Annotated, of_spans: Mapping[str, str], names: Mapping[str, str], losses: Losses
) -> Iterator[Relation]:
    for relation in record.relations:
        ends = [s._replace(label=of_spans.get(s.label, s.label)) for s in relation.spans]
        if not (label := names.get(relation.label, relation.label)):
            losses["relations whose label was dropped"] += 1
        elif not ends:
            yield relation._replace(label=label)
        elif ends[0].label and ends[1].label and ends[0] != ends[1]:
            yield Relation(ends[0], ends[1], label, relation.is_symmetric)
        else:
            losses[LOOSE_RELATIONS] += 1
