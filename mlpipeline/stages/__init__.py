"""The pipeline's stages: tables and settings in, tables and models out. No Django.

Listing them loads no model library; a stage's module is imported when the stage runs.
"""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from mlpipeline.artifacts import Artifact, Report, Store
from mlpipeline.config import Settings
from mlpipeline.progress import Progress


@dataclass
class Context:
    inputs: Mapping[str, Artifact]
    settings: Settings
    output: Path
    progress: Progress

    def read(self, artifact: str, table: str = "") -> pl.DataFrame:
        return self.inputs[artifact].table(table or artifact)

    def write(self, name: str, table: pl.DataFrame) -> None:
        table.write_parquet(self.output / f"{name}.parquet")


@dataclass(frozen=True)
class Stage:
    name: str
    title: str
    function: str
    inputs: str  # names of earlier stages and of source tables
    settings: str = ""  # the sections that it reads
    version: int = 1  # raise it whenever the stage's output changes
    uses_model: bool = False

    def obtain(
        self, store: Store, made: Mapping[str, Artifact], settings: Settings, progress: Progress
    ) -> tuple[Artifact, bool]:
        inputs = {name: made[name] for name in self.inputs.split()}
        sections = self.settings.split()
        recipe = {
            "version": self.version,
            "inputs": {name: artifact.key for name, artifact in inputs.items()},
            "settings": settings.model_dump(include=set(sections)),
        }
        if self.uses_model:
            from mlpipeline import pretrained

            recipe["precision"] = pretrained.precision()
            recipe["base"] = [
                pretrained.fingerprint(section.model)
                for section in (getattr(settings, name) for name in sections)
                if hasattr(section, "model")
            ]

        def build(folder: Path) -> Report:
            function: Callable[[Context], Report] = pkgutil.resolve_name(
                f"{__name__}.{self.function}"
            )
            return function(Context(inputs, settings, folder, progress))

        return store.obtain(self.name, recipe, build)


STAGES = {
    stage.name: stage
    for stage in [
        Stage("sentences", "Split sentences", "text:sentences", "documents"),
        Stage("seeds", "Clean the seed terms", "text:seeds", "vocabulary types", version=2),
        Stage("matching", "Match seeds in text", "text:matching", "documents seeds", "seeds", 2),
        Stage(
            "annotator", "Check the matches' types", "annotator:annotator",
            "documents sentences matching types", "annotator tagger seed", uses_model=True,
        ),
        Stage(
            "tagger", "Train the tagger", "tagger:tagger",
            "documents sentences matching annotator types rules gold", "tagger seed", 2, True,
        ),
        Stage(
            "tagging", "Tag the documents", "tagging:tagging",
            "documents sentences matching tagger", "tagging", 2, True,
        ),
        Stage(
            "discovery", "Discover terms", "discovery:discovery",
            "documents sentences seeds matching tagging types", "discovery", 2,
        ),
        Stage(
            "questions", "Find disputes and doubtful terms", "questions:questions",
            "documents sentences matching tagging discovery", "questions",
        ),
        Stage(
            "encoder", "Train the term encoder", "synonym_models:encoder",
            "seeds decisions", "encoder seed", uses_model=True,
        ),
        Stage(
            "scorer", "Calibrate the pair scorer", "synonym_models:scorer",
            "encoder", "scorer seed",
        ),
        Stage("neighbours", "Find neighbours", "concepts:neighbours", "discovery encoder"),
        Stage(
            "grouping", "Group terms into concepts", "concepts:grouping",
            "discovery encoder scorer neighbours", "grouping review seed",
        ),
    ]
}  # fmt: skip
PUBLISH = "publish"
GOLD_TAGGER = Stage(
    "gold_tagger", "Train the tagger", "gold:tagger", "gold", "tagger seed", 2, True
)
TITLES = {name: stage.title for name, stage in STAGES.items()} | {PUBLISH: "Publish the graph"}
