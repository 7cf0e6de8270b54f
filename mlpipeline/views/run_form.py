"""The form that starts a run. Its settings' fields are made from the settings themselves."""

from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext, gettext_lazy, gettext_noop

from kg.errors import UserError
from mlpipeline import config
from mlpipeline.choices import Choices, offered
from mlpipeline.recipes import PRESETS, RECIPES
from mlpipeline.stages import STAGES, TITLES

SOURCES = {
    "corpora": gettext_lazy("Corpora"),
    "vocabularies": gettext_lazy("Vocabularies"),
    "gold_sets": gettext_lazy("Gold sets"),
}
MODELS = {
    "": gettext_lazy("Train those whose data or settings have changed"),
    "keep": gettext_lazy("Keep them, and process only what is new"),
    "retrain": gettext_lazy("Also teach them the decisions made so far"),
}


class Section(NamedTuple):
    title: str
    rows: list[tuple[forms.BoundField, str]]  # each setting with its default


def _shown(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _setting_field(defaults: config.Settings, key: str, default: Any, meaning: str) -> forms.Field:
    """Left empty, a setting is as the recipe and the preset have it."""
    section, _, name = key.partition(".")
    fields = type(getattr(defaults, section)).model_fields if name else {}
    options = get_args(fields[name].annotation) if name else ()
    options = ("true", "false") if isinstance(default, bool) else options
    about: dict[str, Any] = {"label": key, "help_text": gettext(meaning), "required": False}
    if options:
        return forms.ChoiceField(choices=[("", ""), *((each, each) for each in options)], **about)
    return forms.CharField(**about)


def _stage_field(label: Any, help_text: Any, none: Any = "") -> forms.ChoiceField:
    choices = [("", none)] * bool(none) + [
        (name, gettext_lazy(title)) for name, title in TITLES.items()
    ]
    return forms.ChoiceField(label=label, help_text=help_text, choices=choices, required=not none)


class RunForm(forms.Form):
    recipe = forms.ChoiceField(
        label=gettext_lazy("Recipe"),
        choices=[(name, name) for name in RECIPES],
        help_text=gettext_lazy("published is the BIOS paper's method."),
    )
    preset = forms.ChoiceField(
        label=gettext_lazy("Preset"),
        choices=[(name, name) for name in PRESETS],
        help_text=gettext_lazy("The base models. biomedical wants a GPU."),
    )
    redo = _stage_field(
        gettext_lazy("Redo from"),
        gettext_lazy("Run it and all later stages anew."),
        gettext_lazy("Only what has changed"),
    )
    until = _stage_field(
        gettext_lazy("Stop after"), gettext_lazy("Only publishing changes the graph.")
    )
    models = forms.ChoiceField(
        label=gettext_lazy("Models"), choices=MODELS, widget=forms.RadioSelect, required=False
    )
    force = forms.BooleanField(
        label=gettext_lazy("Go live even if the result looks worse"), required=False
    )

    def __init__(self, data: QueryDict | None, start: Choices) -> None:
        self.start, self.offered = start, offered()
        initial: dict[str, Any] = {"recipe": start.recipe, "preset": "compact", "models": ""}
        initial |= {key: _shown(value) for key, value in start.overrides.items()}
        # A list has only 'true' and 'false', and a command may have said 'True', 'yes' or '1'.
        initial |= {
            key: _shown(value)
            for key, value, _meaning in start.settings.described()
            if isinstance(value, bool) and key in start.overrides
        }
        super().__init__(data, initial=initial | {"until": start.until}, label_suffix="")
        for what, label in SOURCES.items():
            chosen = getattr(start, what)
            self.fields[what] = forms.TypedMultipleChoiceField(
                label=label,
                choices=self.offered[what],
                coerce=int,
                initial=list(self.offered[what]) if chosen is None else chosen,
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        self.setting_keys, defaults = [], config.resolve()
        for key, default, meaning in defaults.described():
            self.fields[key] = _setting_field(defaults, key, default, meaning)
            self.setting_keys.append(key)

    def choices(self) -> Choices:
        if not self.is_bound:
            return self.start
        if not self.is_valid():
            name, [problem, *_] = next(iter(self.errors.items()))
            raise UserError(f"{self[name].label}: {problem}")
        given = self.cleaned_data
        overrides = {key: given[key] for key in self.setting_keys if given[key]}
        if given["preset"] != "compact":
            overrides["preset"] = given["preset"]
        # With every box ticked, reruns also take what is imported later.
        sources: dict[str, Any] = {
            what: None if set(given[what]) == own.keys() else sorted(given[what])
            for what, own in self.offered.items()
        }
        return Choices(
            overrides=overrides,
            retrain=given["models"] == "retrain",
            keep_models=given["models"] == "keep",
            **sources,
            **{name: given[name] for name in ("recipe", "until", "redo", "force")},
        )

    def sources(self) -> list[forms.BoundField]:
        return [self[what] for what in SOURCES]

    def method(self) -> list[forms.BoundField]:
        return [self[name] for name in ("recipe", "preset", "redo", "until")]

    def sections(self) -> Iterator[Section]:
        recipe, preset = self["recipe"].value(), self["preset"].value()
        is_known = recipe in RECIPES and preset in PRESETS
        defaults = config.resolve(recipe, {"preset": preset}) if is_known else config.resolve()
        rows: dict[str, list[tuple[forms.BoundField, str]]] = {}
        for key, default, _ in defaults.described():
            rows.setdefault(key.partition(".")[0], []).append((self[key], _shown(default)))
        titles = {
            "seed": gettext_noop("Every stage"),
            "seeds": TITLES["matching"],
            "review": gettext_noop("Queue for review"),
        }
        for name, own in rows.items():
            title = titles.get(name) or (STAGES[name].title if name in STAGES else name)
            yield Section(gettext(title), own)
