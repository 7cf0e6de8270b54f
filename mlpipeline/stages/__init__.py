"""The pipeline's stages: tables and settings in, tables and models out. No Django.

Listing them loads no model library; a stage's module is imported when the stage runs.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from kg.words import gettext_noop as _
from mlpipeline.artifacts import Artifact, write_in_parts
from mlpipeline.config import Settings
from mlpipeline.executor import Executor, Work
from mlpipeline.progress import Progress


@dataclass
class Context:
    inputs: Mapping[str, Artifact]
    settings: Settings
    output: Path
    progress: Progress
    earlier: Artifact | None = None  # the stage's output before its inputs grew
    executor: Executor = field(default_factory=Executor)
    documents: range | list[int] | None = None  # its tables hold only the rows about these

    def restricted(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        named = {"document", "id"} & {*rows.collect_schema()}
        if self.documents is None or not named:
            return rows
        ids, document = self.documents, pl.col(min(named))
        if isinstance(ids, range):
            return rows.filter(document.is_between(ids[0], ids[-1]))
        return rows.filter(document.is_in(ids))

    def scan(self, artifact: str, table: str = "") -> pl.LazyFrame:
        return self.restricted(self.inputs[artifact].scan(table or artifact))

    def read(self, artifact: str, table: str = "") -> pl.DataFrame:
        return self.scan(artifact, table).collect()

    def write(self, name: str, table: pl.DataFrame) -> None:
        table.write_parquet(self.output / f"{name}.parquet")

    def write_parts(self, name: str, parts: Iterable[pl.DataFrame]) -> int:
        """Returns the number of rows."""
        return write_in_parts(self.output / f"{name}.parquet", parts)[0]

    def over_stretches[Result](
        self, work: Work[Sequence[str], Result], texts: Sequence[str], size: int
    ) -> Iterator[Result]:
        """At least one stretch, which may be empty."""
        stretches = [texts[first : first + size] for first in range(0, len(texts) or 1, size)]
        return self.executor.map(work, stretches, self.output, self.progress)


@dataclass(frozen=True)
class Stage:
    name: str
    title: str
    function: str
    inputs: str  # names of earlier stages and of source tables
    settings: str = ""  # the sections and single keys that it reads
    version: int = 1  # raise it whenever the stage's output changes
    uses_model: bool = False
    model: str = ""  # what it trains
    grows_with: str = ""  # when only these inputs change, it can extend its earlier output

    def settings_in(self, settings: Settings) -> dict[str, Any]:
        every, own = settings.model_dump(), dict[str, Any]()
        for section, _dot, key in (name.partition(".") for name in self.settings.split()):
            if key:
                own.setdefault(section, {})[key] = every[section][key]
            else:
                own[section] = every[section]
        return own

    def base_models(self, settings: Settings) -> list[str]:
        sections = self.settings_in(settings).values()
        named = (own for own in sections if isinstance(own, dict))
        return [own[key] for own in named for key in ("model", "back_model") if key in own]


_FITTING = "model prefix back_model back_prefix language steps max_epochs batch_size learning_rate"
STAGES = {
    stage.name: stage
    for stage in [
        Stage(
            "sentences", _("Split sentences"), "text:sentences", "documents", grows_with="documents"
        ),
        Stage("seeds", _("Clean the seed terms"), "text:seeds", "vocabulary types", version=2),
        Stage(
            "matching", _("Match seeds in text"), "text:matching",
            "documents seeds", "seeds", 3, grows_with="documents",
        ),
        Stage(
            "annotator", _("Check the matches' types"), "annotator:annotator",
            "documents sentences matching types", "annotator tagger seed", uses_model=True,
            model=_("type annotator"),
        ),
        Stage(
            "tagger", _("Train the tagger"), "tagger:tagger",
            "documents sentences matching annotator types rules gold", "tagger seed", 2, True,
            model=_("tagger"),
        ),
        Stage(
            "chinese_tagger", _("Train the Chinese tagger"), "gold:chinese_tagger",
            "documents sentences seeds types gold", "chinese_tagger seed", uses_model=True,
            model=_("Chinese tagger"),
        ),
        Stage(
            "tagging", _("Tag the documents"), "tagging:tagging",
            "documents sentences matching tagger chinese_tagger", "tagging", 2, True,
            grows_with="documents sentences matching",
        ),
        Stage(
            "discovery", _("Discover terms"), "discovery:discovery",
            "documents sentences seeds matching tagging types",
            "discovery chinese_tagger.threshold", 4,
        ),
        Stage(
            "questions", _("Find disputes and doubtful terms"), "questions:questions",
            "documents sentences matching tagging discovery", "questions",
        ),
        Stage(
            "encoder", _("Train the term encoder"), "synonym_models:encoder",
            "seeds decisions", "encoder seed", uses_model=True, model=_("term encoder"),
        ),
        Stage(
            "chinese_encoder", _("Train the Chinese term encoder"),
            "synonym_models:chinese_encoder",
            "seeds decisions", "chinese_encoder seed", uses_model=True,
            model=_("Chinese term encoder"),
        ),
        Stage(
            "chinese_pairs", _("Find close Chinese terms"), "chinese_pairs:chinese_pairs",
            "documents discovery chinese_encoder", version=2,
        ),
        Stage(
            "scorer", _("Calibrate the pair scorer"), "synonym_models:scorer",
            "encoder", "scorer.crowd seed", 3, model=_("pair scorer"),
        ),
        Stage(
            "neighbours", _("Find neighbours"), "concepts:neighbours",
            "discovery encoder", version=3, uses_model=True, grows_with="discovery",
        ),
        Stage(
            "pairs", _("Score the close pairs"), "concepts:pairs",
            "discovery encoder scorer neighbours", version=2,
        ),
        Stage(
            "grouping", _("Group terms into concepts"), "concepts:grouping",
            "discovery encoder scorer neighbours pairs chinese_pairs",
            "scorer.precision grouping review seed", 2,
        ),
        Stage(
            "relations", _("Train the relation model"), "relations:relations",
            "documents discovery grouping encoder relation_types triples relation_decisions",
            "relations seed", uses_model=True, model=_("relation model"),
        ),
        Stage(
            "extraction", _("Extract relations"), "extraction:extraction",
            "documents discovery grouping encoder triples relation_decisions relations",
            "extraction seed", 2, uses_model=True,
        ),
        Stage(
            "translator", _("Fit the translators to the glossary"), "translation:translator",
            "seeds decisions",
            " ".join(f"translation.{key}" for key in _FITTING.split()) + " seed",
            uses_model=True, model=_("translator"),
        ),
        Stage(
            "translation", _("Translate the terms"), "translation:translation",
            "discovery grouping encoder translator types", "translation", 2, uses_model=True,
        ),
    ]
}  # fmt: skip
PUBLISH = "publish"
RELATION_STAGES = ("relations", "extraction")
TRANSLATION_STAGES = ("translator", "translation")
VECTORS = Stage(
    "vectors", _("Read the documents"), "gold:vectors", "texts",
    "tagger.model tagger.layers tagger.head tagger.lm_epochs", uses_model=True,
)  # fmt: skip
GOLD_TAGGER = Stage(
    "gold_tagger", _("Train the tagger"), "gold:tagger",
    "gold texts vectors seeds types labels unlabelled entities", "tagger seed", 3, True, "tagger",
)  # fmt: skip
TAGGERS = ("tagger", "chinese_tagger", GOLD_TAGGER.name)
TITLES = {name: stage.title for name, stage in STAGES.items()} | {PUBLISH: _("Publish the graph")}


def upstream(stage: Stage) -> list[str]:
    """Every stage and source table that goes into it, however indirectly."""
    names = stage.inputs.split()
    further = (each for name in names if name in STAGES for each in upstream(STAGES[name]))
    return list(dict.fromkeys([*names, *further]))
