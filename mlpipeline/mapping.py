"""The job that suggests a vocabulary's entries for concepts, and queues them for review."""

import hashlib
import math
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from django.utils.translation import gettext, gettext_noop

from curation.mapping import queueing
from curation.mapping.entries import EXACT, vocabulary_of
from curation.models import Suggestion
from curation.terminology.facts import all_facts, anchor_of
from kg import database, jobs
from kg.errors import UserError
from kg.graph import store
from kg.graph.members import Member, prominence
from kg.models import Job, Membership, Source, VocabularyEntry
from mlpipeline import lineage, pruning
from mlpipeline.artifacts import Artifact, Report
from mlpipeline.models import SourceRead
from mlpipeline.stages.tables import MODEL_FOLDER
from termloom.accounts.access import require_unless_command
from termloom.accounts.models import Role, User

SUGGESTED = 5
TERMS_COMPARED = 5
CONCEPTS_AT_ONCE = 200
# Of two terms that match alike, the more prominent one decides.
STEP_DOWN = 0.01


def create_suggesting(vocabulary: int, concepts: Collection[int], author: User | None) -> Job:
    require_unless_command(author, Role.CURATOR)
    name = vocabulary_of(vocabulary).name
    if not _listed(vocabulary).exists():
        raise UserError(
            gettext("{name} has no ids, so there is nothing to map to.").format(name=name)
        )
    if not concepts:
        raise UserError(gettext("Choose at least one concept."))
    arguments = {"vocabulary": vocabulary, "concepts": sorted(concepts)}
    return jobs.create("map", f"Suggest mappings to {name}", suggest, author, **arguments)


def _listed(vocabulary: int) -> Any:
    entries = VocabularyEntry.objects.filter(vocabulary=vocabulary, added_by__finished=True)
    return entries.exclude(code="").order_by("pk").values_list("code", "text")


def _families(version: int, concepts: Collection[int]) -> dict[int, list[Member]]:
    found: dict[int, list[Member]] = {}
    for chunk in database.chunks(concepts):
        for member in sorted(store.load_members(version, concepts=chunk).values(), key=prominence):
            found.setdefault(member.concept or 0, []).append(member)
    return found


def _names(family: Sequence[Member]) -> list[str]:
    """An abbreviation may stand for anything, so it counts only where there is nothing else."""
    full = [member for member in family if member.origin != Membership.Origin.ABBREVIATION]
    return [member.text for member in (full or family)[:TERMS_COMPARED]]


def _learned(version: int, vocabulary: int) -> Iterator[tuple[str, str]]:
    """The terms of the concepts that curators mapped exactly count as names of their entries."""
    exact = {
        concept: mapping.code
        for concept, facts in all_facts(version).items()
        for mapping in facts.mappings
        if (mapping.vocabulary, mapping.match) == (vocabulary, EXACT)
    }
    for concept, family in _families(version, exact).items():
        yield from ((exact[concept], name) for name in _names(family))


def _vectors(reporter: jobs.Reporter, model: Artifact, encoder: Any, names: list[str]) -> Any:
    """Kept on disk, since a large vocabulary takes minutes."""

    def build(folder: Path) -> Report:
        np.save(folder / "vectors.npy", encoder.encode(names, reporter.progress))
        return {}

    recipe = [model.key, hashlib.sha256("\n".join(names).encode()).hexdigest()]
    kept, _ = lineage.artifact_store().obtain("entries", recipe, build)
    SourceRead.objects.create(job=reporter.job, name="entries", artifact=kept.key, origin={})
    return np.load(kept.folder / "vectors.npy")


def _merged(
    source: Source, family: Sequence[Member], found: Sequence[Any], headings: dict[str, str]
) -> list[list[Any]]:
    """`found` is for each of the concept's names. An id that the concept already has is first."""
    own = [
        (math.inf, code, member.text, 1.0)
        for member in family
        for vocabulary, code in member.codes
        if code in headings and (vocabulary == source.name or ":" in code)
    ]
    near = [
        (score - STEP_DOWN * place, code, name, round(min(score, 1), 3))
        for place, each in enumerate(found)
        for code, name, score in each
    ]
    best: dict[str, list[Any]] = {}
    for _, code, name, score in sorted(own + near, key=lambda row: -row[0]):
        best.setdefault(code, [code, headings[code], name, score])
    return list(best.values())[:SUGGESTED]


def suggest(reporter: jobs.Reporter, vocabulary: int, concepts: list[int]) -> dict[str, Any]:
    from mlpipeline.synonyms.nearest_entries import Entries

    pruning.wait_until_done()
    reporter.step(gettext_noop("Read the vocabulary"))
    with database.snapshot():
        version, source = store.live_version_id() or 0, vocabulary_of(vocabulary)
        listed, families = list(_listed(vocabulary)), _families(version, concepts)
        headings = dict(reversed(listed))
        learned = [row for row in _learned(version, vocabulary) if row[0] in headings]
    live, encode, vectors = lineage.live_run(), None, None
    if model := live and lineage.artifacts_of(live.pk).get("encoder"):
        from mlpipeline.synonyms.encoder import Encoder

        encoder = Encoder(model.folder / MODEL_FOLDER)
        encode, known = encoder.encode, _vectors(reporter, model, encoder, [n for _, n in listed])
        vectors = np.concatenate([known, encode([name for _, name in learned])])
    entries, done = Entries(listed, learned, vectors), 0
    reporter.step(gettext_noop("Find the nearest entries"))
    for chunk in database.chunks(families.values(), CONCEPTS_AT_ONCE):
        names = [name for family in chunk for name in _names(family)]
        found = entries.nearest(names, encode and encode(names), SUGGESTED)
        suggestions = [
            Suggestion(
                vocabulary=source,
                term_id=anchor_of(family),
                entries=_merged(source, family, [next(found) for _ in _names(family)], headings),
            )
            for family in chunk
        ]
        queueing.offer(suggestions, [member.term for family in chunk for member in family])
        reporter.progress(done := done + len(chunk), len(families))
    pruning.prune_artifacts(reporter)
    notes = [] if encode else ["The live run has no term encoder, so spelling alone was compared."]
    return {"concepts": done, "notes": notes}
