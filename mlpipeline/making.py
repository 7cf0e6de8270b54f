"""Names a stage's output by all that goes into it, then finds it or makes it. No Django."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mlpipeline import model_records, stages
from mlpipeline.artifacts import Artifact, Report, Store
from mlpipeline.config import Settings
from mlpipeline.executor import Executor
from mlpipeline.progress import Progress
from mlpipeline.stages import Context, Stage

Recipe = dict[str, Any]


def _fingerprint(name: str) -> Any:
    """Changes when a model's folder does. A hub id stands for itself."""
    files = sorted(Path(name).iterdir()) if Path(name).is_dir() else []
    return [name, *([file.name, file.stat().st_size, file.stat().st_mtime_ns] for file in files)]


def _fixed_part(stage: Stage, recipe: Recipe) -> Recipe:
    inputs = {n: key for n, key in recipe["inputs"].items() if n not in stage.grows_with.split()}
    return recipe | {"inputs": inputs, "extends": None}


@dataclass
class Maker:
    store: Store
    settings: Settings
    editions: Mapping[str, int] = field(default_factory=dict)
    # An earlier run's outputs: its models are kept, and its tables extended where they can be.
    earlier: Mapping[str, Artifact] = field(default_factory=dict)
    executor: Executor = field(default_factory=Executor)

    def keeps(self, stage: Stage) -> bool:
        return bool(stage.model) and stage.name in self.earlier

    def extends(self, stage: Stage, keys: Mapping[str, str]) -> bool:
        return "extends" in self._recipe(stage, keys)

    def find(self, stage: Stage, keys: Mapping[str, str]) -> Artifact | None:
        """Loads no model library. `keys` names the artifacts of the stage's inputs."""
        if self.keeps(stage):
            return self.earlier[stage.name]
        return self.store.find(stage.name, self._recipe(stage, keys))

    def obtain(
        self,
        stage: Stage,
        made: Mapping[str, Artifact],
        progress: Progress,
        origin: Mapping[str, Any],
    ) -> tuple[Artifact, bool]:
        """The stage's output, and whether it was reused. `origin` goes into a model's record."""
        inputs = {name: made[name] for name in stage.inputs.split()}
        keys = {name: artifact.key for name, artifact in inputs.items()}
        if found := self.find(stage, keys):
            return found, True
        if stage.uses_model:
            from mlpipeline import pretrained

            self.store.precision = pretrained.precision()
        recipe = self._recipe(stage, keys)
        earlier = self.earlier[stage.name] if "extends" in recipe else None

        def build(folder: Path) -> Report:
            function: Callable[[Context], Report] = pkgutil.resolve_name(
                f"{stages.__name__}.{stage.function}"
            )
            report = function(
                Context(inputs, self.settings, folder, progress, earlier, self.executor)
            )
            if stage.model and ("steps" in report or not stage.uses_model):
                model_records.write(
                    folder,
                    next(iter(stage.base_models(self.settings)), None),
                    report,
                    model=stage.model,
                    seed=self.settings.seed,
                    settings=recipe["settings"],
                    precision=recipe.get("precision"),
                    inputs=keys,
                    **origin,
                )
            return report

        return self.store.obtain(stage.name, recipe, build)

    def _recipe(self, stage: Stage, keys: Mapping[str, str]) -> Recipe:
        recipe: Recipe = {
            "version": stage.version,
            "inputs": {name: keys.get(name) for name in stage.inputs.split()},
            "settings": stage.settings_in(self.settings),
        }
        if stage.uses_model:
            recipe["precision"] = self.store.precision
            recipe["base"] = list(map(_fingerprint, stage.base_models(self.settings)))
        if stage.name in self.editions:
            recipe["edition"] = self.editions[stage.name]
        before = self.earlier.get(stage.name) if stage.grows_with else None
        if before and _fixed_part(stage, before.recipe) == _fixed_part(stage, recipe):
            is_unchanged = before.recipe["inputs"] == recipe["inputs"]
            return before.recipe if is_unchanged else recipe | {"extends": before.key}
        return recipe
