import random

import numpy as np
import pytest
import torch

from kg.graph.partition import Partition
from mlpipeline import config
from mlpipeline.synonyms.calibration import Point, choose_threshold
from mlpipeline.synonyms.candidates import Candidates
from mlpipeline.synonyms.certain import Term, certain_groups
from mlpipeline.synonyms.doubts import doubtful_pairs
from mlpipeline.synonyms.encoder import Encoder
from mlpipeline.synonyms.examples import Decided, label_terms
from mlpipeline.synonyms.grouping import merge_likely
from mlpipeline.synonyms.neighbours import nearest
from mlpipeline.synonyms.ratio_cut import published_groups
from mlpipeline.synonyms.training import Examples, Trainer, multi_similarity_loss
from tests import samples


def listed(text, code, vocabulary="v"):
    return Term(text, codes=[(vocabulary, code)])


def named(terms, partition):
    return sorted(sorted(terms[row].text for row in group) for group in partition.groups())


def candidates_of(edges):
    left, right, chances = map(np.array, zip(*edges, strict=True))
    return Candidates(left, right, chances, None, None), chances


def grouped(terms, edges):
    terms = [Term(term) if isinstance(term, str) else term for term in terms]
    partition = certain_groups(terms)
    merge_likely(terms, partition, np.arange(len(terms)), *candidates_of(edges), 0.7)
    return named(terms, partition)


def test_shared_ids_variants_and_defined_abbreviations_start_together():
    terms = [
        listed("Injury, Abdominal", "1"),
        listed("belly trauma", "1"),
        Term("abdominal injuries"),
    ]
    terms += [Term("AI", "1", long_form=2), Term("AI", "other"), listed("gout", "1", "w")]
    assert named(terms, certain_groups(terms)) == [
        ["AI"],
        ["AI", "Injury, Abdominal", "abdominal injuries", "belly trauma"],
        ["gout"],
    ]


def test_one_strong_link_does_not_chain_two_groups():
    edges = [(0, 1, 0.99), (2, 3, 0.99), (1, 2, 0.9)]
    assert grouped(["gout", "podagra", "mumps", "parotitis"], edges) == [
        ["gout", "podagra"],
        ["mumps", "parotitis"],
    ]


def test_two_ids_of_one_vocabulary_are_queued_and_never_merged_even_through_a_third_term():
    terms = [
        listed("renal failure", "1"),
        listed("renal insufficiency", "2"),
        Term("kidney failure"),
    ]
    edges = [(0, 1, 0.98), (0, 2, 0.99), (1, 2, 0.98)]
    assert grouped(terms, edges) == [["kidney failure", "renal failure"], ["renal insufficiency"]]
    [doubt] = doubtful_pairs(
        terms,
        certain_groups(terms),
        np.arange(3),
        *candidates_of(edges[:1]),
        config.resolve().review,
    )
    assert (doubt.band, doubt.reason) == ("above", "A vocabulary lists them under different ids")


def test_a_contrast_holds_even_through_a_third_term():
    terms, edges = (
        ["hypokalemia", "hyperkalemia", "kalemia"],
        [(0, 1, 0.9), (0, 2, 0.99), (1, 2, 0.9)],
    )
    assert grouped(terms, edges) == [["hyperkalemia"], ["hypokalemia", "kalemia"]]


@pytest.mark.parametrize(
    ("largest", "stop", "sizes"), [(50, 0.6, [20, 40]), (60, 0.6, [60]), (50, 0.1, [60])]
)
def test_ratio_cut_splits_only_large_groups_with_unlike_halves(largest, stop, sizes):
    vectors = np.array([[1.0, 0.0]] * 20 + [[0.3, 0.95]] * 40)
    pairs = [(a, b) for b in range(60) for a in range(b) if (a < 20) == (b < 20)] + [(0, 59)]
    left, right = map(np.array, zip(*pairs, strict=True))
    groups = published_groups(vectors, (left, right, np.full(len(left), 0.9)), largest, stop)
    assert sorted(map(len, groups)) == sizes


def test_easy_pairs_do_not_pay_for_a_low_threshold():
    curve = [
        Point(0.9, 1, 0.1, 1, 0.1, 10),
        Point(0.8, 0.99, 0.4, 0.96, 0.3, 500),
        Point(0.6, 0.96, 0.6, 0.8, 0.5, 900),
    ]
    assert choose_threshold(curve, 0.95) == 0.8
    assert choose_threshold(curve, 0.99) is None


def test_neighbours_match_exact_search_and_leave_out_the_term_itself():
    vectors = np.random.default_rng(0).normal(size=(40, 8)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert (nearest(vectors, 5) == np.argsort(-vectors @ vectors.T)[:, 1:6]).all()
    assert nearest(vectors[:2], 3).tolist() == [[1, -1, -1], [0, -1, -1]]


def test_decisions_change_the_labels_and_their_concepts_are_never_held_out():
    draw = random.Random(0)
    names = ["".join(draw.choices("abcdefgh", k=9)) for _ in range(100)]
    seeds = [listed(name, str(n // 2)) for n, name in enumerate(names)]
    a, b, c, d = [example.text for example in label_terms(seeds, [])[0] if example.held_out][:4]
    decisions = [Decided("different", a, "", b, ""), Decided("same", c, "", "new name", "")]
    examples, judged = label_terms(seeds, decisions)
    found = {example.text: example for example in examples}
    assert found[a].label != found[b].label and found["new name"].label == found[d].label
    assert not any(found[text].held_out for text in (a, b, c, d))
    assert judged == [(a, b), (c, "new name")]


def test_the_loss_is_lower_when_synonyms_are_the_nearer():
    vectors = torch.tensor([[1.0, 0], [1, 0], [0, 1], [0, 1]])
    right, wrong = (
        multi_similarity_loss(vectors, torch.tensor(x)) for x in ([0, 0, 1, 1], [0, 1, 0, 1])
    )
    assert right == 0 < wrong


def test_training_makes_each_terms_synonym_its_nearest_neighbour(tiny_model):
    concepts = [names for names in samples.DISEASES.values() if len(names) == 2]
    texts = [name for names in concepts for name in names]
    changes = {"steps": 50, "max_epochs": 100, "batch_size": 14, "learning_rate": 0.005}
    settings, encoder = config.resolve().encoder.model_copy(update=changes), Encoder(tiny_model)
    partners = [row ^ 1 for row in range(len(texts))]
    assert nearest(encoder.encode(texts), 1).ravel().tolist() != partners
    Trainer(encoder, Examples(texts, [row // 2 for row in range(len(texts))]), settings, 0).train()
    assert nearest(encoder.encode(texts), 1).ravel().tolist() == partners


def test_a_partition_knows_when_ids_clash():
    partition = Partition(range(3))
    for item, code in enumerate([("v", "1"), ("w", "2"), ("v", "3")]):
        partition.add_codes(item, [code])
    assert not partition.codes_clash(1, 2)
    partition.merge(0, 1)
    assert partition.codes_clash(1, 2)


def test_packing_terms_into_rows_does_not_change_their_vectors(tiny_model):
    encoder = Encoder(tiny_model)
    texts = [name for names in samples.DISEASES.values() for name in names] + ["x y z " * 20]
    packed = encoder.forward_packed(encoder.tokenize(texts)).detach().numpy()
    assert np.allclose(packed, encoder.forward(encoder.tokenize(texts)).detach(), atol=1e-5)


@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_a_terms_vector_is_the_models_whatever_else_is_encoded(tiny_model, monkeypatch, pooling):
    monkeypatch.setattr("mlpipeline.synonyms.encoder.TERMS_AT_ONCE", 7)
    encoder = Encoder(tiny_model)
    encoder.pooling = pooling
    texts = [name for names in samples.DISEASES.values() for name in names] + ["x y z " * 20, ""]
    plain, together = encoder.forward(encoder.tokenize(texts)).detach(), encoder.encode(texts)
    assert np.allclose(together, plain, atol=2e-3)
    assert np.allclose(together, [encoder.encode([text])[0] for text in texts], atol=1e-6)
    monkeypatch.setattr("mlpipeline.pretrained.has_bfloat16", lambda: False)
    assert np.allclose(encoder.encode(texts), plain, atol=1e-5)
