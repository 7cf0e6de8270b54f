"""All that an admin can ask of a run, checked before it is planned or started."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.utils.translation import gettext

from curation.models import GoldSet
from kg.errors import UserError
from kg.models import Job, Source
from mlpipeline import config, lineage
from mlpipeline.recipes import Overrides
from mlpipeline.relation_sources import has_triples
from mlpipeline.sources import Selection
from mlpipeline.stages import PUBLISH, RELATION_STAGES, STAGES, TITLES, TRANSLATION_STAGES

LABELS = ("vocabularies", "gold_sets")
MODEL_STAGES = [stage for stage in STAGES.values() if stage.model]


@dataclass(frozen=True)
class Choices:
    """A run's job stores these as its arguments. Sources are ids, and None is all there are."""

    recipe: str = "default"
    overrides: Overrides = field(default_factory=dict)
    corpora: list[int] | None = None
    vocabularies: list[int] | None = None
    gold_sets: list[int] | None = None
    until: str = PUBLISH
    redo: str = ""  # this stage and the later ones run even if nothing has changed
    retrain: bool = False  # the models also learn from the decisions made so far
    keep_models: bool = False  # use the live run's models, and process only what is new
    force: bool = False  # go live even if the result looks worse

    @classmethod
    def of(cls, run: Job | None) -> Choices:
        """A run's sources and settings, without what it was asked to do just once."""
        lasting = ("recipe", "overrides", "corpora", "vocabularies", "gold_sets")
        arguments = run.arguments if run else {}
        kept = {name: arguments[name] for name in lasting if name in arguments}
        withdrawn = set(Source.objects.filter(withdrawn=True).values_list("pk", flat=True))
        for name in ("corpora", "vocabularies"):
            if kept.get(name):
                kept[name] = [pk for pk in kept[name] if pk not in withdrawn]
        if kept.get("gold_sets"):
            kept["gold_sets"] = [pk for pk in kept["gold_sets"] if pk in offered()["gold_sets"]]
        return cls(**kept)

    @classmethod
    def of_live_run(cls) -> Choices:
        return cls.of(lineage.live_run())

    @property
    def settings(self) -> config.Settings:
        return config.resolve(self.recipe, self.overrides)

    @property
    def stages(self) -> list[str]:
        names = list(TITLES)
        left_out = [
            *(() if has_triples() else RELATION_STAGES),
            *(() if self.settings.translation.enabled else TRANSLATION_STAGES),
        ]
        return [name for name in names[: names.index(self.until) + 1] if name not in left_out]

    @property
    def redone(self) -> list[str]:
        """Kept models are never redone."""
        kept = {stage.name for stage in MODEL_STAGES if self.keep_models}
        later = list(TITLES)[list(TITLES).index(self.redo) :] if self.redo else []
        return [name for name in self.stages if name in later and name not in kept]

    def selection(self, position: int) -> Selection:
        return Selection(self.corpora, self.vocabularies, self.gold_sets, position)

    def check(self) -> None:
        config.resolve(self.recipe, self.overrides)
        for name in (self.until, self.redo or PUBLISH):
            if name not in TITLES:
                raise UserError(
                    gettext("'{name}' is not one of: {choices}.").format(
                        name=name, choices=", ".join(TITLES)
                    )
                )
        if {self.until, self.redo} & set(RELATION_STAGES) and not has_triples():
            raise UserError(
                gettext("The relation stages need triples to learn from. Import some first.")
            )
        if {self.until, self.redo} & set(
            TRANSLATION_STAGES
        ) and not self.settings.translation.enabled:
            raise UserError(gettext("Translation is off. Set translation.enabled=true."))
        if self.redo and self.redo not in self.stages:
            raise UserError(
                gettext("The run would stop after '{until}', before '{redo}'.").format(
                    until=self.until, redo=self.redo
                )
            )
        for what, known in offered().items():
            if unknown := set(getattr(self, what) or ()) - known.keys():
                raise UserError(f"None of the {what.replace('_', ' ')} has the id {min(unknown)}.")
        chosen = (offered()[n] if getattr(self, n) is None else getattr(self, n) for n in LABELS)
        if not any(chosen):
            raise UserError(
                gettext(
                    "A run needs seed terms or labelled text. Import a vocabulary first, or "
                    "freeze a gold set, and choose at least one."
                )
            )
        if self.keep_models:
            self.run_to_keep()

    def run_to_keep(self) -> Job:
        """The live run, if its models can be kept."""
        if (live := lineage.live_run()) is None:
            raise UserError(gettext("There are no models to keep yet. Start a full run first."))
        if self.retrain or self.redo in {stage.name for stage in MODEL_STAGES}:
            raise UserError(gettext("A run cannot both keep the models and train them again."))
        made, before = lineage.artifacts_of(live.pk), Choices.of_live_run().settings
        # A stage that the live run left out has no model to keep, and may train its first.
        optional = (*RELATION_STAGES, *TRANSLATION_STAGES)
        kept = [s for s in MODEL_STAGES if s.name in made or s.name not in optional]
        for stage in kept:
            is_there = {"documents", stage.name} <= made.keys()
            if not is_there or made[stage.name].recipe["version"] != stage.version:
                raise UserError(
                    gettext(
                        "The models of run {run} are missing or were made by an earlier Termloom, "
                        "so they cannot be kept. Start a full run."
                    ).format(run=live.pk)
                )
        read = {name for stage in kept for name in stage.settings.split()}
        for key, value, _ in sorted(set(before.described()) - set(self.settings.described())):
            if {key, key.partition(".")[0]} & read:
                raise UserError(
                    gettext(
                        "The models to keep were trained with {key}={value}. Leave it so, "
                        "or start a full run."
                    ).format(key=key, value=value)
                )
        return live


def offered() -> dict[str, dict[int, str]]:
    """What a run can read, each with its names by id. A gold set must have a frozen version."""
    sources = Source.objects.visible().values_list("pk", "name")
    return {
        "corpora": dict(sources.filter(kind=Source.Kind.CORPUS)),
        "vocabularies": dict(sources.filter(kind=Source.Kind.VOCABULARY)),
        "gold_sets": dict(GoldSet.objects.exclude(versions=None).values_list("pk", "name")),
    }


def ids_named(what: str, names: Collection[str]) -> list[int]:
    id_of = {name: pk for pk, name in offered()[what].items()}
    if unknown := sorted(set(names) - id_of.keys()):
        raise UserError(
            f"'{unknown[0]}' is not among the {what.replace('_', ' ')} that a run can read: "
            f"{', '.join(id_of) or 'there are none'}."
        )
    return sorted({id_of[name] for name in names})


def names_of(what: str, ids: Collection[int]) -> list[str]:
    return [name for pk, name in offered()[what].items() if pk in ids]
