"""A run's settings: defaults, the recipes and presets that change them, and KEY=VALUE overrides."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from kg.errors import UserError

COMPACT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class SeedSettings(Section):
    acronyms: bool = Field(True, description="Match a vocabulary's acronyms, by exact case.")
    plurals: bool = Field(True, description="Match regular plurals of a vocabulary's terms.")


class TrainingSettings(Section):
    model: str = Field(COMPACT_MODEL, min_length=1, description="A hub id or a folder.")
    layers: int = Field(0, ge=0, description="Keep the model's first layers; 0 keeps all.")
    steps: int = Field(ge=0, description="The most training steps to take.")
    max_epochs: int = Field(ge=1, description="Small data ends training after this many passes.")
    batch_size: int = Field(ge=4, le=4096, description="Examples in one step.")
    learning_rate: float = Field(gt=0, lt=1, description="The peak of the schedule.")


class AnnotatorSettings(Section):
    steps: int = Field(
        0, ge=0, description="Train the type annotator, which vetoes matches; 0 leaves it out."
    )
    thin_frequent: bool = Field(
        False, description="Label a match with probability 1 - its document frequency."
    )


class TaggerSettings(TrainingSettings):
    sentences_per_term: int = Field(100, ge=1, description="Training sentences for each term.")
    empty_sentences: bool = Field(True, description="Also train on some sentences with no term.")
    expand_labels: bool = Field(False, description="Expand each label to its noun phrase.")
    swap_share: float = Field(
        0.3, ge=0, le=1, description="Share of mentions swapped for other seeds of their type."
    )
    train_pieces: bool = Field(False, description="Also train the word pieces' vectors.")
    tolerance: float = Field(
        0.5, ge=0, le=1, description="How far the tagger may disbelieve an unmatched word's label."
    )
    self_training: int = Field(
        0, ge=0, le=10, description="Further rounds of training on its own predictions."
    )
    dictionary: bool = Field(True, description="The tagger also marks the seeds that it matches.")
    abbreviations: bool = Field(True, description="An abbreviation follows its long form's mark.")
    compounds: bool = Field(True, description="Adjacent mentions of one type are one mention.")
    consistency: float = Field(
        0.5, ge=0, le=1, description="The weight of a word's repeats in the same document."
    )
    threshold: float = Field(0.8, ge=0.5, le=1, description="A mention needs this confidence.")


class TaggingSettings(Section):
    arithmetic: Literal["auto", "int8", "bfloat16", "float32"] = Field(
        "auto", description="auto is int8 on a CPU and bfloat16 on a GPU."
    )


class DiscoverySettings(Section):
    min_confidence: float = Field(
        0.8, ge=0, le=1, description="A new term needs one prediction this confident."
    )
    max_match_ratio: float = Field(
        1.5, ge=1, description="Drop a new term matched this many times more often than predicted."
    )
    noun_phrases: bool = Field(False, description="A new term must parse as a noun phrase.")
    abbreviations: bool = Field(True, description="Add the abbreviations that the text defines.")


class QuestionSettings(Section):
    most: int = Field(
        5000, ge=0, description="The most boundary disputes, and new terms, to queue."
    )


class EncoderSettings(TrainingSettings):
    anchors: int = Field(8, ge=1, description="Anchor terms in one step.")
    neighbours: int = Field(30, ge=1, le=200, description="Hard negatives found for each anchor.")


class ScorerSettings(Section):
    precision: float = Field(
        0.95, ge=0.5, le=1, description="The precision that the merge threshold is chosen for."
    )
    crowd: int = Field(
        0, ge=0, description="Calibrate among this many terms; 0 is the whole vocabulary."
    )


class GroupingSettings(Section):
    vocabulary_types: bool = Field(True, description="A vocabulary's types outrank the predicted.")
    method: Literal["scorer", "components"] = Field(
        "scorer", description="The pair scorer with average linkage, or connected components."
    )
    threshold: float = Field(0.8, gt=0, le=1, description="components: the cosine of an edge.")
    largest: int = Field(50, ge=2, description="components: larger groups go to Ratio Cut.")
    stop_similarity: float = Field(
        0.6, ge=-1, le=1, description="components: halves more similar than this stay together."
    )


class ReviewSettings(Section):
    band_low: float = Field(0.7, ge=0.4, le=1, description="The review band's lowest cosine.")
    band_high: float = Field(0.8, ge=0.4, le=1, description="The review band's highest cosine.")
    min_chance: float = Field(
        0.1, ge=0, le=1, description="Pairs below the band are queued from this chance up."
    )
    audit_size: int = Field(100, ge=0, description="Automatic merges sampled for review.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.band_low > self.band_high:
            raise ValueError("band_low must not be above band_high")
        return self


class RelationSettings(TrainingSettings):
    window: int = Field(40, ge=0, description="The most tokens between a pair's two mentions.")
    titles: bool = Field(True, description="Also pair a title's concepts with other sentences'.")
    bag_size: int = Field(16, ge=1, le=256, description="The most sentences in a pair's bag.")
    negatives: float = Field(4, gt=0, description="The most negative bags for each positive one.")
    held_out: float = Field(
        0.1, ge=0, le=0.3, description="The share of pairs for validation, and again for the test."
    )
    hide_names: bool = Field(True, description="The sentence shows a mention's type, not its name.")
    document_weight: float = Field(
        0.7, ge=0, le=1, description="The say of a linear model that reads the whole document."
    )
    calibrate: bool = Field(True, description="Choose each threshold on validation pairs, not 0.5.")
    min_triples: int = Field(
        20, ge=1, description="A relation is learnt if this many of its triples have sentences."
    )


class ExtractionSettings(Section):
    threshold: float = Field(
        0, ge=0, lt=1, description="A triple needs a sentence above this; 0 is the model's own."
    )
    negation: bool = Field(True, description="A sentence that denies a relation is no evidence.")
    sentences: int = Field(16, ge=0, description="The most sentences read for a pair; 0 is all.")
    questions: int = Field(5000, ge=0, description="The most triples to queue for review.")


class Settings(Section):
    seed: int = Field(0, ge=0, lt=2**32, description="Seeds every random choice.")
    seeds: SeedSettings
    annotator: AnnotatorSettings
    tagger: TaggerSettings
    tagging: TaggingSettings
    discovery: DiscoverySettings
    questions: QuestionSettings
    encoder: EncoderSettings
    scorer: ScorerSettings
    grouping: GroupingSettings
    review: ReviewSettings
    relations: RelationSettings
    extraction: ExtractionSettings

    def described(self) -> Iterator[tuple[str, Any, str]]:
        """Each setting's key, value and meaning."""
        for name, field in type(self).model_fields.items():
            section = getattr(self, name)
            if not isinstance(section, Section):
                yield name, section, field.description or ""
                continue
            for key, inner in type(section).model_fields.items():
                yield f"{name}.{key}", getattr(section, key), inner.description or ""


Overrides = dict[str, Any]

DEFAULTS: Overrides = {
    "tagger.steps": 200,
    "tagger.max_epochs": 6,
    "tagger.batch_size": 32,
    "tagger.learning_rate": 2e-4,
    "encoder.layers": 2,
    "encoder.steps": 1500,
    "encoder.max_epochs": 12,
    "encoder.batch_size": 128,
    "encoder.learning_rate": 3e-4,
    "relations.layers": 3,
    "relations.steps": 400,
    "relations.max_epochs": 2,
    "relations.batch_size": 16,
    "relations.learning_rate": 2e-4,
}
# What changes for a tagger that is trained on a gold set, by the set's language.
GOLD_DEFAULTS: dict[str, Overrides] = {
    "en": {
        "tagger.steps": 900,
        "tagger.max_epochs": 12,
        "tagger.swap_share": 0.15,
        "tagger.train_pieces": True,
    },
    "zh": {
        "tagger.model": "google-bert/bert-base-chinese",
        "tagger.layers": 4,
        "tagger.steps": 500,
        "tagger.max_epochs": 8,
        "tagger.batch_size": 16,
        "tagger.learning_rate": 1e-4,
        "tagger.swap_share": 0.15,
        "tagger.train_pieces": True,
        "tagger.threshold": 0.5,
        "tagger.consistency": 0,
        "tagger.abbreviations": False,
    },
}
PRESETS: dict[str, Overrides] = {
    "compact": {},
    "biomedical": {
        "tagger.model": "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract",
        "tagger.learning_rate": 5e-5,
        "encoder.model": "GanjinZero/coder_eng_pp",
        "encoder.layers": 0,
        "encoder.learning_rate": 2e-5,
        "relations.model": "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract",
        "relations.layers": 0,
        "relations.learning_rate": 3e-5,
    },
}
RECIPES: dict[str, Overrides] = {
    "default": {},
    "published": {
        "seeds.acronyms": False,
        "seeds.plurals": False,
        "annotator.steps": 150,
        "annotator.thin_frequent": True,
        "tagger.sentences_per_term": 1,
        "tagger.empty_sentences": False,
        "tagger.swap_share": 0,
        "tagger.train_pieces": True,
        "tagger.tolerance": 0,
        "tagger.dictionary": False,
        "tagger.compounds": False,
        "tagger.abbreviations": False,
        "tagger.consistency": 0,
        "tagger.threshold": 0.5,
        "discovery.noun_phrases": True,
        "grouping.vocabulary_types": False,
        "discovery.min_confidence": 0,
        "discovery.abbreviations": False,
        "grouping.method": "components",
        "relations.window": 10,
        "relations.titles": False,
        "relations.held_out": 1 / 102,
        "relations.hide_names": False,
        "relations.document_weight": 0,
        "relations.calibrate": False,
        "extraction.negation": False,
        "extraction.sentences": 0,
    },
}


def parse_assignments(assignments: Iterable[str]) -> Overrides:
    overrides = {}
    for assignment in filter(str.strip, assignments):
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"'{assignment.strip()}' is not of the form KEY=VALUE.")
        overrides[key.strip()] = value.strip()
    return overrides


def resolve(recipe: str = "default", overrides: Overrides | None = None) -> Settings:
    """Defaults, then the recipe, then the preset that `overrides` may name, then the rest."""
    overrides = dict(overrides or {})
    preset = overrides.pop("preset", "compact")
    for name, known in ((recipe, RECIPES), (preset, PRESETS)):
        if name not in known:
            raise UserError(f"'{name}' is not one of: {', '.join(known)}.")
    values: dict[str, Any] = {name: {} for name in Settings.model_fields if name != "seed"}
    for key, value in (DEFAULTS | RECIPES[recipe] | PRESETS[preset] | overrides).items():
        section, _, name = key.partition(".")
        if name and isinstance(values.get(section), dict):
            values[section][name] = value
        else:
            values[key] = value
    try:
        return Settings(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] in ("extra_forbidden", "model_type"):
            raise UserError(f"There is no setting '{key}'.") from error
        raise UserError(f"Setting '{key}': {problem['msg']}.") from error
