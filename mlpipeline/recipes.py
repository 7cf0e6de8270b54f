"""Named sets of settings: the defaults, the recipes, the presets and the learning methods."""

from typing import Any

Overrides = dict[str, Any]

_CHINESE_TAGGER: Overrides = {
    "model": "google-bert/bert-base-chinese",
    "layers": 6,
    "head": True,
    "steps": 1500,
    "max_epochs": 60,
    "batch_size": 16,
    "learning_rate": 1e-4,
    "swap_share": 0.15,
    "train_pieces": True,
    "threshold": 0.5,
    "consistency": 0,
    "abbreviations": False,
}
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
    **{f"chinese_tagger.{name}": value for name, value in _CHINESE_TAGGER.items()},
    "chinese_encoder.model": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "chinese_encoder.layers": 4,
    "chinese_encoder.steps": 300,
    "chinese_encoder.max_epochs": 6,
    "chinese_encoder.batch_size": 128,
    "chinese_encoder.learning_rate": 3e-4,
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
    "zh": {f"tagger.{name}": value for name, value in _CHINESE_TAGGER.items()},
}
_THESIS: Overrides = {
    "tagger.head": False,
    "tagger.layers": 0,
    "tagger.steps": 1_000_000,
    "tagger.max_epochs": 40,
    "tagger.batch_size": 16,
    "tagger.learning_rate": 5e-5,
    "tagger.swap_share": 0,
    "tagger.threshold": 0.5,
    "tagger.consistency": 0,
    "tagger.abbreviations": False,
}
# The ways to learn from a gold set: ours, and the thesis's three.
METHODS: dict[str, Overrides] = {
    "default": {},
    "fine-tuning": _THESIS,
    "language-model": _THESIS | {"tagger.lm_epochs": 1},
    "crf": _THESIS | {"tagger.trained_layers": 4, "tagger.crf": True},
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
        "translation.calibrate": False,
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
