"""From something in the graph back to its run, that run's models and their training data.

A new kind of thing needs one function here that names its run and the stages behind it.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.db.models import OuterRef, Q, QuerySet, Subquery

from curation import history
from curation.models import Change, Decision, Judgement, Status
from curation.queue import RELATIONS, TRANSLATIONS
from curation.relations import Edge
from curation.verdicts import MARKING, RELATING
from kg.models import Document, GraphVersion, Job, Membership, Source, VocabularyEntry
from mlpipeline import lineage
from mlpipeline.models import StageRun, VersionEvent
from mlpipeline.sources import TAUGHT
from mlpipeline.stages import GOLD_TAGGER, STAGES
from termloom.accounts.models import User

MODELS = {stage.name: stage.model for stage in [*STAGES.values(), GOLD_TAGGER] if stage.model}
FINDING = ("annotator", "tagger", "chinese_tagger")
GROUPING = ("encoder", "chinese_encoder", "scorer")
RELATING_MODELS = ("relations", "encoder")
TRANSLATING = ("translator", "encoder")
_ASKERS = {RELATIONS: RELATING_MODELS, TRANSLATIONS: TRANSLATING}
# The decisions that each of these source tables holds.
_LEARNED = {"decisions": TAUGHT, "rules": MARKING, "relation_decisions": RELATING}


class Trail(NamedTuple):
    run: Job
    models: Sequence[StageRun]
    vocabularies: Sequence[Source] = ()


def trained_models() -> QuerySet[StageRun]:
    """One row for each job that trained or reused a model."""
    has_model = Q(report__has_key="steps") | Q(name="scorer")
    return StageRun.objects.filter(has_model, name__in=MODELS).exclude(seconds=None)


def trail(run: Job, stages: Collection[str], vocabularies: Sequence[Source] = ()) -> Trail:
    models = trained_models().filter(job=run, name__in=stages).order_by("pk")
    return Trail(run, list(models), vocabularies)


def of_term(member: Membership) -> Trail | None:
    """None for a term that only a curator named."""
    if member.origin == Membership.Origin.CURATOR:
        return None
    if member.origin == Membership.Origin.TRANSLATED:
        return trail(member.version.job, TRANSLATING)
    if member.origin != Membership.Origin.VOCABULARY:
        return trail(member.version.job, (*FINDING, *GROUPING))
    known = Source.objects.visible().filter(kind=Source.Kind.VOCABULARY)
    listing = VocabularyEntry.objects.filter(vocabulary__in=known, text=member.term.text)
    named = Q(name__in=[name for name, _ in member.codes]) | Q(pk__in=listing.values("vocabulary"))
    return trail(member.version.job, GROUPING, list(known.filter(named)))


def of_judgement(judgement: Judgement) -> Trail | None:
    """The run that was live when it was made, and the models if they raised the question."""
    events = VersionEvent.objects.filter(action__in=VersionEvent.GOING_LIVE)
    event = events.filter(position__lt=judgement.pk).select_related("run").order_by("pk").last()
    askers = _ASKERS.get(judgement.subject.partition(":")[0], GROUPING)
    return trail(event.run, askers if "band" in judgement.evidence else ()) if event else None


def of_edge(version: GraphVersion, edge: Edge) -> Trail | None:
    """None for one that only a curator stated."""
    if edge.chance is None and not edge.imports:
        return None
    sources = list(Source.objects.filter(pk__in=edge.imports))
    return trail(version.job, () if edge.chance is None else RELATING_MODELS, sources)


def decisions_used(model: StageRun, user: User) -> QuerySet[Judgement]:
    """The judgements behind the decisions that it was trained on, if the user may see them."""
    data = (model.model_record or {}).get("training_data", {})
    used = Decision.objects.none()
    # The relation model reads the others' output, but learns only from decisions on triples.
    for name in ({"relation_decisions"} & data.keys()) or _LEARNED.keys() & data.keys():
        changes = Change.objects.filter(decision=OuterRef("pk"), cause__lte=data[name]["position"])
        used = Decision.objects.alias(then=Subquery(changes.order_by("-pk").values("after")[:1]))
        used = used.filter(verdict__in=_LEARNED[name], then=Status.STANDING)
    return history.visible_to(user).filter(pk__in=used.values("judgement"))


def training_data(model: StageRun, offset: int, limit: int) -> dict[str, list[Any]] | None:
    """A stretch of its `documents` or of its `terms`. None if the list has been pruned."""
    # The scorer is calibrated on the encoder's terms.
    key = lineage.keys_of(model.job_id).get("encoder") if model.name == "scorer" else model.artifact
    if (artifact := lineage.artifact_store().get(key or "")) is None:
        return None
    if model.name in (*GROUPING, *TRANSLATING):
        return {"terms": artifact.rows("examples", offset, limit).to_dicts()}
    if model.name == "annotator":
        chosen = lineage.artifacts_of(model.job_id).get("tagger")
        if not chosen or "steps" not in chosen.report:
            return None
        artifact = chosen  # Both learn from the same documents.
    hashes = artifact.rows("trained_on", offset, limit)["text_hash"].to_list()
    found = {each.text_hash: each for each in Document.objects.filter(text_hash__in=hashes)}
    return {"documents": [found[each] for each in hashes if each in found]}
