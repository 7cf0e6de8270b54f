"""A run's settings: defaults, the recipes and presets that change them, and KEY=VALUE overrides."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, Self, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from kg.errors import UserError
from kg.words import gettext_noop as _
from mlpipeline.recipes import DEFAULTS, GOLD_DEFAULTS, METHODS, PRESETS, RECIPES, Overrides

LOWEST_BAND = 0.4
MOST_UNLABELLED = 20_000  # documents, for a language model or for silver labels
_SAMPLE = _("Learn from a sample of so many documents; 0 is all.")
COMPACT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class SeedSettings(Section):
    acronyms: bool = Field(True, description=_("Match a vocabulary's acronyms, by exact case."))
    plurals: bool = Field(True, description=_("Match regular plurals of a vocabulary's terms."))


class TrainingSettings(Section):
    model: str = Field(COMPACT_MODEL, min_length=1, description=_("A hub id or a folder."))
    layers: int = Field(0, ge=0, description=_("Keep the model's first layers; 0 keeps all."))
    steps: int = Field(ge=0, description=_("The most training steps to take."))
    max_epochs: int = Field(ge=1, description=_("Small data ends training after this many passes."))
    batch_size: int = Field(ge=4, le=4096, description=_("Examples in one step."))
    learning_rate: float = Field(gt=0, lt=1, description=_("The peak of the schedule."))


class AnnotatorSettings(Section):
    steps: int = Field(
        0,
        ge=0,
        description=_("Train the type annotator, which vetoes matches; 0 leaves it out."),
    )
    thin_frequent: bool = Field(
        False,
        description=_("Label a match with probability 1 - its document frequency."),
    )


class LearningSettings(TrainingSettings):
    swap_share: float = Field(
        0.3,
        ge=0,
        le=1,
        description=_("Share of mentions swapped for other seeds of their type."),
    )
    train_pieces: bool = Field(False, description=_("Also train the word pieces' vectors."))
    trained_layers: int = Field(0, ge=0, description=_("Train only so many last layers; 0 is all."))
    crf: bool = Field(False, description=_("Score tags in sequence, with a CRF."))
    abbreviations: bool = Field(
        True, description=_("An abbreviation follows its long form's mark.")
    )
    consistency: float = Field(
        0.5,
        ge=0,
        le=1,
        description=_("The weight of a word's repeats in the same document."),
    )
    threshold: float = Field(0.8, ge=0.5, le=1, description=_("A mention needs this confidence."))


class TaggerSettings(LearningSettings):
    documents: int = Field(10_000, ge=0, description=_SAMPLE)
    sentences_per_term: int = Field(100, ge=1, description=_("Training sentences for each term."))
    empty_sentences: bool = Field(True, description=_("Also train on some sentences with no term."))
    expand_labels: bool = Field(False, description=_("Expand each label to its noun phrase."))
    tolerance: float = Field(
        0.5,
        ge=0,
        le=1,
        description=_("How far the tagger may disbelieve an unmatched word's label."),
    )
    self_training: int = Field(
        0,
        ge=0,
        le=10,
        description=_("Further rounds of training on its own predictions."),
    )
    dictionary: bool = Field(
        True, description=_("The tagger also marks the seeds that it matches.")
    )
    compounds: bool = Field(True, description=_("Adjacent mentions of one type are one mention."))


class GoldTaggerSettings(LearningSettings):
    head: bool = Field(
        False,
        description=_("Leave the model as it is, and train a head that sees whole documents."),
    )
    lm_epochs: int = Field(
        0,
        ge=0,
        description=_("Passes of masked-language-model training on the corpora, first."),
    )
    lm_steps: int = Field(100_000, ge=1, description=_("The most steps of that training."))
    silver_documents: int = Field(
        0, ge=0, description=_("Also train on so many documents with silver labels.")
    )

    @model_validator(mode="after")
    def _one_method(self) -> Self:
        if self.head and (self.crf or self.trained_layers):
            raise ValueError("crf and trained_layers need head=false")
        return self


class TaggingSettings(Section):
    arithmetic: Literal["auto", "int8", "bfloat16", "float32"] = Field(
        "auto", description=_("auto is int8 on a CPU and bfloat16 on a GPU.")
    )


class DiscoverySettings(Section):
    min_confidence: float = Field(
        0.8, ge=0, le=1, description=_("A new term needs one prediction this confident.")
    )
    max_match_ratio: float = Field(
        1.5,
        ge=1,
        description=_("Drop a new term matched this many times more often than predicted."),
    )
    noun_phrases: bool = Field(False, description=_("A new term must parse as a noun phrase."))
    abbreviations: bool = Field(True, description=_("Add the abbreviations that the text defines."))


class QuestionSettings(Section):
    most: int = Field(
        5000, ge=0, description=_("The most boundary disputes, and new terms, to queue.")
    )


class EncoderSettings(TrainingSettings):
    anchors: int = Field(8, ge=1, description=_("Anchor terms in one step."))
    neighbours: int = Field(
        30, ge=1, le=200, description=_("Hard negatives found for each anchor.")
    )


class ScorerSettings(Section):
    precision: float = Field(
        0.95,
        ge=0.5,
        le=1,
        description=_("The precision that the merge threshold is chosen for."),
    )
    crowd: int = Field(
        0,
        ge=0,
        description=_("Calibrate among this many terms; 0 is the whole vocabulary."),
    )


class GroupingSettings(Section):
    vocabulary_types: bool = Field(
        True, description=_("A vocabulary's types outrank the predicted.")
    )
    method: Literal["scorer", "components"] = Field(
        "scorer",
        description=_("The pair scorer with average linkage, or connected components."),
    )
    threshold: float = Field(0.8, gt=0, le=1, description=_("components: the cosine of an edge."))
    largest: int = Field(50, ge=2, description=_("components: larger groups go to Ratio Cut."))
    stop_similarity: float = Field(
        0.6,
        ge=-1,
        le=1,
        description=_("components: halves more similar than this stay together."),
    )


class ReviewSettings(Section):
    band_low: float = Field(
        0.7, ge=LOWEST_BAND, le=1, description=_("The review band's lowest cosine.")
    )
    band_high: float = Field(0.8, ge=0.4, le=1, description=_("The review band's highest cosine."))
    min_chance: float = Field(
        0.1,
        ge=0,
        le=1,
        description=_("Pairs below the band are queued from this chance up."),
    )
    audit_size: int = Field(100, ge=0, description=_("Automatic merges sampled for review."))

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.band_low > self.band_high:
            raise ValueError("band_low must not be above band_high")
        return self


class RelationSettings(TrainingSettings):
    documents: int = Field(20_000, ge=0, description=_SAMPLE)
    window: int = Field(40, ge=0, description=_("The most tokens between a pair's two mentions."))
    titles: bool = Field(True, description=_("Also pair a title's concepts with other sentences'."))
    bag_size: int = Field(16, ge=1, le=256, description=_("The most sentences in a pair's bag."))
    negatives: float = Field(
        4, gt=0, description=_("The most negative bags for each positive one.")
    )
    held_out: float = Field(
        0.1,
        ge=0,
        le=0.3,
        description=_("The share of pairs for validation, and again for the test."),
    )
    hide_names: bool = Field(
        True, description=_("The sentence shows a mention's type, not its name.")
    )
    document_weight: float = Field(
        0.7,
        ge=0,
        le=1,
        description=_("The say of a linear model that reads the whole document."),
    )
    calibrate: bool = Field(
        True, description=_("Choose each threshold on validation pairs, not 0.5.")
    )
    min_triples: int = Field(
        20,
        ge=1,
        description=_("A relation is learnt if this many of its triples have sentences."),
    )


class ExtractionSettings(Section):
    threshold: float = Field(
        0,
        ge=0,
        lt=1,
        description=_("A triple needs a sentence above this; 0 is the model's own."),
    )
    negation: bool = Field(True, description=_("A sentence that denies a relation is no evidence."))
    sentences: int = Field(
        16, ge=0, description=_("About so many sentences are read for a pair; 0 is all.")
    )
    questions: int = Field(5000, ge=0, description=_("The most triples to queue for review."))


class TranslationSettings(Section):
    enabled: bool = Field(False, description=_("Translate the English terms."))
    model: str = Field(
        "Helsinki-NLP/opus-mt-en-zh",
        min_length=1,
        description=_("A sequence-to-sequence model."),
    )
    language: str = Field(
        "zh", pattern="^[a-z]{2,3}$", description=_("The code of what it writes.")
    )
    prefix: str = Field(">>cmn_Hans<<", description=_("Opens its input; - is nothing."))
    back_model: str = Field(
        "Helsinki-NLP/opus-mt-zh-en",
        min_length=1,
        description=_("The model that translates back."),
    )
    back_prefix: str = Field("-", description=_("Opens that one's input."))
    steps: int = Field(0, ge=0, description=_("Fine-tune both on the glossary for so many steps."))
    max_epochs: int = Field(
        3, ge=1, description=_("A small glossary ends that after so many passes.")
    )
    batch_size: int = Field(32, ge=1, le=4096, description=_("Pairs in one step."))
    learning_rate: float = Field(5e-5, gt=0, lt=1, description=_("The peak of the schedule."))
    beams: int = Field(2, ge=1, le=16, description=_("The width of the search."))
    most: int = Field(
        20_000, ge=1, description=_("Translate so many terms, the most frequent first.")
    )
    threshold: float = Field(0.55, ge=0, le=1, description=_("The least cosine of a round trip."))
    chemical_threshold: float = Field(0.8, ge=0, le=1, description=_("The same for chemicals."))
    calibrate: bool = Field(True, description=_("Set both from the encoder's cosines of synonyms."))


class Settings(Section):
    seed: int = Field(0, ge=0, lt=2**32, description=_("Seeds every random choice."))
    seeds: SeedSettings
    annotator: AnnotatorSettings
    tagger: TaggerSettings
    chinese_tagger: GoldTaggerSettings
    tagging: TaggingSettings
    discovery: DiscoverySettings
    questions: QuestionSettings
    encoder: EncoderSettings
    chinese_encoder: EncoderSettings
    scorer: ScorerSettings
    grouping: GroupingSettings
    review: ReviewSettings
    relations: RelationSettings
    extraction: ExtractionSettings
    translation: TranslationSettings

    def described(self) -> Iterator[tuple[str, Any, str]]:
        """Each setting's key, value and meaning."""
        for name, field in type(self).model_fields.items():
            section = getattr(self, name)
            if not isinstance(section, Section):
                yield name, section, field.description or ""
                continue
            for key, inner in type(section).model_fields.items():
                yield f"{name}.{key}", getattr(section, key), inner.description or ""


class EveryTaggerSetting(TaggerSettings, GoldTaggerSettings):
    entities_of: str = Field(
        "-", description=_("Another gold set, whose entities join the dictionary; - is none.")
    )


class GoldSettings(Settings):
    """For a job on a gold set, whose tagger has further settings."""

    tagger: EveryTaggerSetting


def parse_assignments(assignments: Iterable[str]) -> Overrides:
    overrides = {}
    for assignment in filter(str.strip, assignments):
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"'{assignment.strip()}' is not of the form KEY=VALUE.")
        overrides[key.strip()] = value.strip()
    return overrides


def for_gold(language: str, overrides: Overrides) -> GoldSettings:
    """The language's defaults, then the method that `overrides` may name, then the rest."""
    overrides = dict(overrides)
    if (method := overrides.pop("method", "default")) not in METHODS:
        raise UserError(f"'{method}' is not one of: {', '.join(METHODS)}.")
    chosen = GOLD_DEFAULTS[language] | METHODS[method] | overrides
    return cast(GoldSettings, resolve("default", chosen, GoldSettings))


def resolve(
    recipe: str = "default", overrides: Overrides | None = None, shape: type[Settings] = Settings
) -> Settings:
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
        return shape(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] in ("extra_forbidden", "model_type"):
            raise UserError(f"There is no setting '{key}'.") from error
        raise UserError(f"Setting '{key}': {problem['msg']}.") from error
