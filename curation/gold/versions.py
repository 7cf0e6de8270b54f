"""Freezing the adjudicated documents as a numbered version, with its statistics."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext

from curation.gold import disputes, marked, related
from curation.models import FrozenDocument, GoldSet, GoldVersion
from kg import database
from kg.annotated.records import Annotated
from kg.errors import UserError
from kg.graph import store
from termloom.accounts.access import require_unless_command
from termloom.accounts.models import Role, User


def statistics(records: Sequence[Annotated], labels: Sequence[str]) -> dict[str, Any]:
    """The figures of the thesis's Tables 3.1 and 3.2, and how the spans came about."""
    sentences = [sentence for record in records for sentence in record.sentences()]
    characters = sum(sentence.end - sentence.start for sentence in sentences)
    names: dict[str, Counter[str]] = defaultdict(Counter)
    origins = Counter[str]()
    relations = Counter(each.label for record in records for each in record.relations)
    for record in records:
        for mark in record.marks or ():
            names[mark.label][record.text[mark.start : mark.end]] += 1
            origins[mark.origin] += 1
    return {
        "documents": len(records),
        "sentences": len(sentences),
        "characters": characters,
        "sentences_per_document": round(len(sentences) / len(records), 1),
        "characters_per_sentence": round(characters / max(len(sentences), 1), 1),
        "spans": origins.total(),
        "unique_spans": sum(map(len, names.values())),
        "labels": [[label, names[label].total(), len(names[label])] for label in labels],
        "origins": origins.most_common(),
        "relations": relations.total(),
        "relation_labels": sorted(relations.items()),
    }


def freeze(user: User | None, gold_set: GoldSet) -> GoldVersion:
    """The newest version if nothing has changed since it, and otherwise a new one."""
    require_unless_command(user, Role.CURATOR)
    with database.snapshot():
        marks, documents = marked.adjudicated(gold_set), marked.listed(gold_set)
        relations = {pk: own for pk, own in related.adjudicated(gold_set).items() if pk in marks}
    if not marks:
        raise UserError(
            gettext(
                "No document of %(set)s is settled yet: all its raters must have finished it, "
                "and its disputes must be adjudicated."
            )
            % {"set": gold_set}
        )
    records = [documents[pk].record(own, relations.get(pk, ())) for pk, own in marks.items()]
    figures = statistics(records, gold_set.label_names)
    digest = disputes.digest([marks, sorted(relations.items())] if relations else marks)
    with store.graph_lock():
        newest = gold_set.versions.first()
        if newest and newest.digest == digest:
            return newest
        version = gold_set.versions.create(
            number=newest.number + 1 if newest else 1,
            digest=digest,
            statistics=figures | {"left_out": len(documents) - len(marks)},
            author=user,
        )
        rows = ((version.pk, pk, own, relations.get(pk, [])) for pk, own in marks.items())
        database.insert(FrozenDocument, "version_id gold_document_id rows relation_rows", rows)
    return version
