"""Scores versions on the frozen gold sets, using only documents that no model learned from.

It is the machine's marks and groups that are scored: a decision may have been made on these
very documents.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from curation.gold import labels, marked
from curation.models import Decision, GoldVersion
from curation.verdicts import Verdict
from kg import database
from kg.graph import sightings, store
from kg.graph.members import Member, summarise
from kg.models import Document, GraphVersion, Occurrence
from kg.text.spans import Counts, Mark, Span, count_spans
from kg.types.editing import current_scheme
from mlpipeline import lineage
from mlpipeline.sources import EVERYTHING, gold_origin
from mlpipeline.stages import TAGGERS

RESAMPLES = 500
MENTIONS, SYNONYMS = "mentions", "synonyms"

Gold = Mapping[int, Sequence[Mark]]  # by document


class Mention(NamedTuple):
    term: int
    group: int | None
    types: Sequence[str]


Marks = dict[int, dict[tuple[int, int], Mention]]  # by document, then by start and end


def _unseen(gold: GoldVersion, versions: Sequence[GraphVersion]) -> Gold:
    """The documents that every version read, less any that a model or a decision used."""
    document_of = dict(gold.gold_set.documents.values_list("pk", "document"))
    marks = {document_of[pk]: own for pk, own in marked.frozen(gold).items()}
    documents = Document.objects.filter(golddocument__gold_set=gold.gold_set)
    documents = documents.exclude(side=Document.Side.TRAIN)
    trained_on: set[str] = set()
    for version in versions:
        documents = documents.filter(pk__in=sightings.documents_of(version.tagging))
        for name, made in lineage.artifacts_of(version.job_id).items():
            if name in TAGGERS and "steps" in made.report:
                trained_on.update(made.table("trained_on")["text_hash"])
    values = Decision.objects.filter(verdict=Verdict.BOUNDARY).values_list("value", flat=True)
    decided_in = {value["place"][0] for value in values if value and value["place"]}
    return {
        pk: marks[pk]
        for pk, text_hash in documents.order_by("pk").values_list("pk", "text_hash")
        if pk in marks and pk not in decided_in and text_hash not in trained_on
    }


def _machine_marks(version: GraphVersion, documents: Collection[int]) -> Marks:
    found = Occurrence.objects.filter(tagging=version.tagging_id)
    rows = [
        row
        for chunk in database.chunks(documents)
        for row in found.filter(document__in=chunk).values_list("document", "term", "spans")
    ]
    mentions = {}
    for chunk in database.chunks({term for _, term, _ in rows}):
        members = store.load_members(version.pk, terms=chunk).values()
        groups: dict[int | None, list[Member]] = defaultdict(list)
        wanted = {member.machine_group for member in members if member.machine_group}
        for member in store.load_members(version.pk, machine_groups=wanted).values():
            groups[member.machine_group].append(member)
        for member in members:
            summary = summarise(groups.get(member.machine_group, [member]))
            types = [*summary.finer_types, *summary.types]
            mentions[member.term] = Mention(member.term, member.machine_group, types)
    marks: Marks = {document: {} for document in documents}
    for document, term, spans in rows:
        marks[document] |= {(start, end): mentions[term] for start, end, *_ in spans}
    return marks


def _mention_counts(version: GoldVersion, gold: Gold, marks: Marks) -> list[Counts]:
    """One for each document. Marks of a type that the set has no label for are left out."""
    scheme, own = current_scheme(), version.gold_set.labels

    @cache
    def label_of(type_: str) -> str | None:
        alike = (x["name"] for x in own if scheme.known_group(x["name"]) == scheme.group(type_))
        return labels.label_for_type(own, type_) or next(alike, None)

    counts = []
    for document, wanted in gold.items():
        found = [
            Span(*ends, label)
            for ends, mention in marks[document].items()
            if (label := next(filter(None, map(label_of, mention.types)), None))
        ]
        counts.append(count_spans({0: found}, {0: [mark.span for mark in wanted]}))
    return counts


def _synonym_counts(gold: Gold, every: Sequence[Marks]) -> list[list[Counts]]:
    """For each version and each name that all of them found: its partners, by the gold ids."""
    names: dict[tuple[tuple[int, ...], str], list[Mention]] = {}
    for document, wanted in gold.items():
        for mark in wanted:
            found = [m for marks in every if (m := marks[document].get(mark[:2])) and m.group]
            # PubTator files write -1 for a mention with no id.
            if mark.concept not in ("", "-1") and len(found) == len(every):
                names[tuple(m.term for m in found), mark.concept] = found
    ids, counts = [concept for _, concept in names], []
    for mentions in zip(*names.values(), strict=True):
        pairs = list(zip((mention.group for mention in mentions), ids, strict=True))
        both, grouped, listed = Counter(pairs), Counter(g for g, _ in pairs), Counter(ids)
        counts.append(
            [
                Counts(both[g, i] - 1, grouped[g] - both[g, i], listed[i] - both[g, i])
                for g, i in pairs
            ]
        )
    return counts if len(set(ids)) < len(ids) else []


def _f1(totals: np.ndarray) -> np.ndarray:
    correct, spurious, missed = totals.T
    return 2 * correct / np.maximum(2 * correct + spurious + missed, 1)


def _scored(counts: Sequence[Sequence[Counts]]) -> dict[str, Any]:
    """With two versions, also the share of bootstrap resamples in which the new one is worse."""
    arrays = [np.array([[c.correct, c.spurious, c.missed] for c in own]) for own in counts]
    *old, new = (Counts(*array.sum(axis=0).tolist()).scores for array in arrays)
    if not old:
        return {"old": None, "new": new, "worse": None}
    draw, size = np.random.default_rng(0), len(arrays[0])
    samples = (draw.integers(size, size=size) for _ in range(RESAMPLES))
    totals = np.array([[array[sample].sum(axis=0) for array in arrays] for sample in samples])
    worse = float(np.mean(_f1(totals[:, 1]) < _f1(totals[:, 0])))
    return {"old": old[0], "new": new, "worse": worse}


def scores(versions: Sequence[GraphVersion]) -> Iterator[dict[str, Any]]:
    """For one version, or for an old and a new one on the same documents."""
    for version in EVERYTHING.gold_versions():
        gold = _unseen(version, versions)
        about = {"gold_set": gold_origin(version), "documents": len(gold)}
        if not gold:
            yield about | {"measure": MENTIONS, "old": None, "new": None, "worse": None}
            continue
        every = [_machine_marks(each, gold) for each in versions]
        counts = [_mention_counts(version, gold, marks) for marks in every]
        yield about | {"measure": MENTIONS} | _scored(counts)
        if counts := _synonym_counts(gold, every):
            yield about | {"measure": SYNONYMS} | _scored(counts)
