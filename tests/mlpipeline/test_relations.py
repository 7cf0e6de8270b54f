import re

import pytest

from curation.triples.answers import relate
from kg.models import Document
from kg.relations.scheme import Relation
from kg.text.sentences import split_sentences, with_sentences
from kg.text.spans import Span
from mlpipeline import config, provenance
from mlpipeline.relations import bags
from mlpipeline.relations.negation import is_denied
from mlpipeline.relations.outputs import Outputs
from mlpipeline.relations.passages import Mention, find_passages
from tests import triples
from tests.graphs import concept

NAMES = ["gout", "aspirin", "heart failure", "痛风", "秋水仙碱"]
TYPES = {n: ("Chemical or Drug",) if n in (1, 4) else ("Disease or Syndrome",) for n in range(5)}
OUTPUTS = Outputs([Relation("may treat", "reverse may treat", ["substance"], ["disorder"])])


def passages(text, recipe="default", title_length=0):
    sentences = list(split_sentences(text, "en", title_length))
    mentions = [
        Mention(*with_sentences(Span(*found.span()), sentences), NAMES.index(found[0]))
        for found in re.finditer("|".join(NAMES), text.lower())
    ]
    settings = config.resolve(recipe).relations
    return list(find_passages(1, text, title_length, mentions, TYPES, OUTPUTS, settings))


def test_the_published_window_is_ten_tokens_in_one_sentence():
    assert len(passages(f"Aspirin {'word ' * 10}gout.", "published")) == 1
    assert passages(f"Aspirin {'word ' * 11}gout.", "published") == []
    assert passages("Aspirin. It helps in gout.", "published", 8) == []
    assert len(passages("Aspirin. It helps in gout.", "default", 8)) == 1


def test_only_compatible_types_are_paired_and_the_drug_is_the_head():
    found = passages("In gout and heart failure, aspirin helps, as aspirin does.")
    assert [(each.pair, each.head.start) for each in found] == [((1, 0), 27), ((1, 2), 27)]


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("Aspirin relieves gout.", False),
        ("Aspirin improved heart failure in women.", False),
        ("Aspirin not only relieves gout, it is cheap.", False),
        ("Rest did not help, but aspirin cured the gout.", False),
        ("Aspirin does not relieve gout.", True),
        ("Aspirin doesn't relieve gout.", True),
        ("There is no evidence that aspirin is of use in gout.", True),
        ("Aspirin was tried for gout, but proved ineffective.", True),
        ("Aspirin failed to prevent gout.", True),
        ("Aspirin is contraindicated in gout.", True),
        ("Treating gout with aspirin gave no lasting benefit.", True),
        ("Aspirin-resistant gout is common.", True),
        ("秋水仙碱对痛风无效。", True),
    ],
)
def test_a_sentence_that_denies_is_told_from_one_that_affirms(text, denied):
    [passage] = passages(text)
    assert is_denied(text, passage.head, passage.tail) == denied


def test_bags_hold_sixteen_sentences_and_decisions_outrank_imports():
    found = passages("Aspirin in gout. " * 30 + "Aspirin in heart failure.")
    settings = config.resolve(overrides={"relations.held_out": 0.3}).relations
    known = [
        bags.Known(1, "may treat", 0, False, True),
        *(bags.Known(1, "may treat", n) for n in (0, 2)),
    ]
    corpus = bags.Corpus({}, TYPES, dict(enumerate(NAMES)))
    gout, other = bags.make_bags(bags.by_pair(found, 16, 0), known, corpus, OUTPUTS, settings)
    assert (len(gout.passages), gout.is_positive, gout.side) == (16, False, bags.TRAIN)
    assert other.labels.tolist() == [True, False]


def test_the_published_split_is_by_pair_and_a_hundred_to_one_to_one():
    share = config.resolve("published").relations.held_out
    sides = [bags.side_of(["gout", str(n)], share) for n in range(10_200)]
    assert sides == [bags.side_of([str(n), "gout"], share) for n in range(10_200)]
    assert 70 < sides.count(bags.TEST) < 130 > sides.count(bags.VALIDATION) > 70


def listing(write):
    triples.run_import("triples", "listed", write("listed.tsv", triples.listed_triples()))


def predicted():
    return {triple for triple, source in triples.graph().items() if source == "predicted"}


def test_a_run_learns_from_triples_and_then_from_decisions(relating, write, curator, signed_in):
    assert "relations" not in relating()
    listing(write)
    stages = relating(keep_models=True)
    assert stages["tagger"].reused and not stages["relations"].reused
    assert predicted() == {f"{drug} may treat {disease}" for drug, disease in triples.UNLISTED}
    client, model = signed_in(curator), stages["relations"]
    for page in (model, model.job):
        assert "Against distant labels" in client.get(page.get_absolute_url()).text
    assert model.model_record["training_data"]["triples"]["sources"][0]["name"] == "listed"
    used = provenance.training_data(model, 0, 1000)["documents"]
    assert {document.side for document in used} == {Document.Side.TRAIN}
    assert relating()["publish"].reused

    drug, disease = triples.UNLISTED[0]
    made = relate(curator, concept(drug), "may treat", concept(disease), holds=False)
    model = relating(retrain=True)["relations"]
    assert not model.reused and model.report["decided"] == 1
    assert list(provenance.decisions_used(model, curator)) == [made]
    assert f"{drug} may treat {disease}" not in triples.graph()

    denied = "{} may treat {}".format(*triples.DENIED)
    assert denied not in predicted()
    assert relating(more={"extraction.negation": False})["relations"].reused
    assert denied in predicted()


def test_the_published_recipe_predicts_at_a_half(relating, write):
    listing(write)
    report = relating("published", {"annotator.steps": 0})["relations"].report
    assert [row["threshold"] for row in report["relation_scores"]] == [None, 0.5]
    assert report["losses"][-1] < report["losses"][0] / 2


def test_too_few_triples_enter_the_graph_and_train_nothing(relating, write):
    rows = "aspirin\tmay treat\tseizure\nzorbex\tmay treat\tseizure\n"
    triples.run_import("triples", "few", write("few.tsv", rows))
    report = relating()["relations"].report
    assert "none is predicted" in report["note"] and report["unmatched"] == 1
    assert list(triples.graph().values()) == ["imported"]
