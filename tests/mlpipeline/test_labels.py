"""Distant labels: the annotator's veto, thinning, expanding, and what outranks them."""

import json

import pytest

from mlpipeline import config
from mlpipeline.artifacts import Store
from mlpipeline.making import Maker
from mlpipeline.ner.examples import NO_TERM
from mlpipeline.progress import silent
from mlpipeline.stages import STAGES, Context, tables
from mlpipeline.stages.labelling import Labeller

DISEASE, DRUG = "Disease or Syndrome", "Chemical or Drug"
SEEDS = {"heart attack": DISEASE, "renal failure": DISEASE, "lithium dose": DRUG, "heart": DRUG}
TEXTS = ["We saw heart attack after lithium dose.", "Acute renal failure rose with lithium dose."]


@pytest.fixture
def staged(tmp_path, tiny_settings):
    def run_until(last, texts, overrides, **rows):
        store = Store(tmp_path)
        settings = config.resolve(overrides=tiny_settings | overrides)
        given = {
            "documents": (
                tables.DOCUMENTS,
                [(n, t, 0, "en", "train") for n, t in enumerate(texts)],
            ),
            "vocabulary": (tables.VOCABULARY, [("v", "", *seed) for seed in SEEDS.items()]),
            "types": (tables.TYPES, []),
            "rules": (tables.RULES, rows.get("rules", [])),
            "gold": (tables.GOLD_MARKS, rows.get("gold", [])),
        }
        made = {name: store.add_table(name, tables.table(*own)) for name, own in given.items()}
        for name in list(STAGES)[: list(STAGES).index(last) + 1]:
            made[name], _ = Maker(store, settings).obtain(STAGES[name], made, silent, {})
        return Context(made, settings, tmp_path, silent)

    return run_until


def labelled(context, document):
    [(text, spans, _)] = Labeller(context).examples(document)
    return {text[start:end]: label for start, end, label in spans}


def test_the_annotator_vetoes_a_match_of_another_group_than_its_context_shows(staged):
    texts = [*TEXTS * 8, "We saw heart after lithium dose."]
    context = staged("annotator", texts, {"annotator.steps": 40})
    assert context.inputs["annotator"].report["most vetoed"] == [["heart", 1]]
    assert labelled(context, 16) == {"lithium dose": DRUG}


def test_a_match_is_labelled_with_probability_one_less_its_document_frequency(staged):
    context = staged("annotator", TEXTS * 100, {"annotator.thin_frequent": True})
    labels = context.read("annotator")["label"].to_list()
    assert DRUG not in labels and 80 < len(labels) < 120


def test_labels_can_be_expanded_to_their_noun_phrase(staged):
    context = staged("annotator", TEXTS, {"tagger.expand_labels": True})
    assert "Acute renal failure" in labelled(context, 1)


def test_gold_and_decisions_outrank_distant_labels(staged):
    gold = [(0, [[13, 19]], ["Disease"], json.dumps({"Disease": [DISEASE]}))]
    context = staged("annotator", TEXTS, {}, gold=gold, rules=[['["renal failure", null]']])
    assert labelled(context, 0) == {"attack": DISEASE, "lithium dose": DRUG}
    assert labelled(context, 1) == {"renal failure": NO_TERM, "lithium dose": DRUG}


def test_self_training_takes_a_further_round_of_steps(staged):
    context = staged("tagger", TEXTS * 8, {"tagger.steps": 5, "tagger.self_training": 1})
    assert context.inputs["tagger"].report["steps"] == 10
