import random

import numpy as np
import pytest

from kg.text.rules import Rule, Rules
from kg.text.spans import Span
from mlpipeline import config
from mlpipeline.ner import disputes
from mlpipeline.ner.decoding import Prediction, consistent, decode
from mlpipeline.ner.discovery import Candidates, faults
from mlpipeline.ner.examples import NO_TERM, UNKNOWN, Example, sample_per_term, swap_mentions
from mlpipeline.ner.lexicon import Lexicon, Marker
from mlpipeline.ner.model import Model
from mlpipeline.ner.networks import open_tagger
from mlpipeline.ner.phrases import is_noun_phrase, noun_phrases
from mlpipeline.ner.tagger import Words
from mlpipeline.ner.training import IGNORED, UNMARKED, tag_words, train_tagger


def at(text, written, label="T", after=0):
    start = text.index(written, after)
    return Span(start, start + len(written), label)


def written(text, spans):
    return [text[span.start : span.end] for span in spans]


def combined(text, predicted=(), **lexicon):
    marker = Marker(Lexicon(**lexicon))
    predictions = [Prediction(*at(text, each), 0.9) for each in predicted]
    return written(
        text, marker.combine(text, [Span(0, len(text))], marker.matches(text), predictions)
    )


@pytest.fixture(scope="module")
def trained(tiny_model, tiny_settings, tmp_path_factory):
    """A folder with a tagger that marks 'heparin' anywhere."""
    draw, examples = random.Random(0), []
    for _ in range(64):
        words = draw.choices(["we", "saw", "two", "women", "after", "dose"], k=draw.randrange(120))
        words.insert(draw.randint(0, len(words)), "heparin")
        examples.append(Example(text := " ".join(words), [at(text, "heparin")], is_trusted=True))
    model, folder = Model(tiny_model, ["T"]), tmp_path_factory.mktemp("tagger")
    settings = config.resolve(overrides=tiny_settings | {"tagger.steps": 80}).tagger
    train_tagger(model, examples, {}, settings, seed=0)
    model.save(folder)
    return folder


@pytest.mark.parametrize("arithmetic", ["int8", "bfloat16", "float32"])
def test_a_sentence_of_any_length_is_read_whole_in_each_arithmetic(trained, arithmetic):
    text, tagger = "😀 " + "we saw two women after heparin " * 300, open_tagger(trained, arithmetic)
    long, empty = tagger.read([text, ""], [[Span(0, len(text))], []])
    assert written(text, decode(long, tagger.types)) == ["heparin"] * 300
    assert decode(empty, tagger.types) == []


def test_only_what_people_left_unmarked_is_surely_outside(tiny_model):
    text, model = "heart attack after two women", Model(tiny_model, ["T"])
    spans = [at(text, "heart attack"), at(text, "after", UNKNOWN), at(text, "two", NO_TERM)]
    [pieces], tags = model.cutter.cut([text]), {"O": 0, "B-T": 1, "I-T": 2}
    assert tag_words(pieces, Example(text, spans), tags) == [1, 2, IGNORED, 0, UNMARKED]
    assert tag_words(pieces, Example(text, spans, is_trusted=True), tags)[-1] == 0


def test_sampling_keeps_n_sentences_for_each_term():
    examples = [Example(text, [Span(0, 4, "T")]) for text in ["gout"] * 9 + ["acne"]]
    assert sorted(e.text for e in sample_per_term(examples, 2, 0)) == ["acne", "gout", "gout"]


def test_swapping_a_mention_moves_the_later_ones():
    example = Example("gout or acne", [Span(0, 4, "T"), Span(8, 12, "other")])
    swapped = swap_mentions(example, {"T": ["renal failure"]}, 1, random.Random(0))
    assert written(swapped.text, swapped.spans) == ["renal failure", "acne"]


def test_a_word_follows_its_repeats_in_the_document():
    chances = np.array([[0.1, 0.9, 0, 0.9], [0.6, 0.4, 0, 0.4], [0.6, 0.4, 0, 0.4]])
    words = Words(np.array([0, 5, 10]), np.array([4, 9, 14]), chances, np.zeros(3, bool))
    found = decode(consistent("Gout gout acne", words, 0.5), ["T"])
    assert [prediction.start for prediction in found] == [0, 5]


def test_a_prediction_may_extend_a_seed_but_not_shorten_it():
    text, seeds = "acute renal failure, heart attack", {"renal failure": "T", "heart attack": "T"}
    found = combined(text, ["acute renal failure", "attack"], seeds=seeds)
    assert found == ["acute renal failure", "heart attack"]


def test_adjacent_mentions_of_one_type_are_one_unless_a_curator_parted_them():
    text, seeds = "iron dextran gout, iron", {"iron": "T", "dextran": "T", "gout": "other"}
    assert combined(text, seeds=seeds, compounds=True) == ["iron dextran", "gout", "iron"]
    parted = [Rule("iron dextran", [Span(0, 4, "T")])]
    assert combined(text, seeds=seeds, compounds=True, rules=parted) == ["iron", "gout", "iron"]


def test_a_decided_passage_is_swapped_in_with_its_own_marks():
    decided = [Example("severe acne", [Span(0, 7, NO_TERM), Span(7, 11, "T")])] * 1000
    example = Example("gout, " * 50, [Span(n * 6, n * 6 + 4, "T") for n in range(50)])
    swapped = swap_mentions(example, {}, 0, random.Random(0), decided)
    assert set(written(swapped.text, swapped.mentions)) == {"gout", "acne"}
    assert swapped.text.count("severe") == len(swapped.spans) - 50


def test_an_abbreviation_is_a_mention_only_if_its_long_form_is_one():
    text = "Renal failure (RF) and blood pressure (BP). RF raised BP."
    found = combined(text, seeds={"renal failure": "T", "BP": "T"}, abbreviations=True)
    assert found == ["Renal failure", "RF", "RF"]


def test_decisions_outrank_seeds_and_predictions():
    rules = [
        Rule("severe gout", [Span(7, 11, "T")]),
        Rule("lead", None),
        Rule("zor", [(0, 3, "T")]),
    ]
    found = combined(
        "Severe\n gout may lead to zor", ["Severe\n gout"], seeds={"lead": "T"}, rules=rules
    )
    assert found == ["gout", "zor"]


def test_a_rule_leaves_a_longer_mention_alone():
    text, rules = "acute gout attack", Rules([Rule("gout", [Span(0, 4, "T")])])
    assert written(text, rules.apply(text, [at(text, "gout attack")])) == ["gout attack"]


@pytest.mark.parametrize(
    ("match", "prediction", "elsewhere", "phrase", "reason"),
    [
        ("short", "long", "", "", disputes.DICTIONARY_SHORTER),
        ("long", "short", "", "", disputes.DICTIONARY_LONGER),
        ("", "short", "long", "", disputes.TAGGER),
        ("short", "short", "", "long", disputes.PHRASE),
        ("long", "long", "long", "long", None),
    ],
)
def test_each_source_of_boundary_disputes(match, prediction, elsewhere, phrase, reason):
    short, long = Span(8, 30, "T"), Span(0, 30, "T")
    given = [
        {"short": [short], "long": [long], "": []}[s]
        for s in (match, prediction, elsewhere, phrase)
    ]
    found = list(disputes.disputes_in(*given, []))
    assert found == ([(short, long, reason)] if reason else [])


def test_noun_phrases_leave_out_determiners_and_verbs():
    text = "The chronic sclerosing cholangitis caused a loss of vision."
    phrases = list(noun_phrases(text, Span(0, len(text))))
    assert written(text, phrases) == ["chronic sclerosing cholangitis", "loss", "vision"]
    fits = [
        is_noun_phrase(text, at(text, s), phrases) for s in ("loss of vision", "caused", "chronic")
    ]
    assert fits == [True, False, False]


def test_each_dropped_candidate_has_its_reason():
    candidates = Candidates()
    for text, confidence in {"zorbex": 0.9, "dose": 0.9, "quorx": 0.6, "pain and": 0.9}.items():
        candidates.add(text, "T", confidence)
    texts = ["A dose of zorbex or quorx", "dose by dose, pain and more"]
    settings = config.resolve().discovery
    assert faults(candidates, [], lambda census: [census.count(texts)], settings) == {
        "zorbex": "",
        "dose": "seldom predicted",
        "quorx": "low confidence",
        "pain and": "not one noun phrase",
    }
