"""The short cuts that only a large run takes, held against the long way."""

import random

import numpy as np
from rapidfuzz.distance import JaroWinkler
from scipy.special import expit

from kg.graph.partition import Partition
from kg.text.contrasts import wording
from mlpipeline.synonyms import screening
from mlpipeline.synonyms.alignment import WordTable, alignment_features
from mlpipeline.synonyms.candidates import Candidates
from mlpipeline.synonyms.certain import Term
from mlpipeline.synonyms.grouping import merge_likely
from mlpipeline.synonyms.linkage import link
from mlpipeline.synonyms.neighbours import nearest_with_cosines


def test_the_approximate_search_finds_the_close_neighbours_with_their_true_cosines():
    draw = np.random.default_rng(0)
    vectors = draw.normal(size=(5750, 1, 32)) + 0.2 * draw.normal(size=(5750, 4, 32))
    vectors = vectors.reshape(-1, 32) / np.linalg.norm(vectors, axis=2).reshape(-1, 1)
    found, cosines = nearest_with_cosines(vectors, 3)
    assert (found // 4 == np.arange(len(vectors))[:, None] // 4).mean() > 0.98
    assert np.allclose(cosines, np.vecdot(vectors[:, None], vectors[found]), atol=1e-5)
    assert (np.diff(cosines) <= 0).all()


def test_screening_scores_the_likely_pairs_and_few_others(monkeypatch):
    for name, value in {"FEWEST_PAIRS": 20_000, "SAMPLE": 4000, "SAMPLE_FOR_CUTOFF": 2000}.items():
        monkeypatch.setattr(screening, name, value)
    clue, unseen = np.random.default_rng(0).normal(size=(2, 40_000))
    chances, scored = expit(3 * clue + 0.5 * unseen - 6), set()

    def chances_of(positions):
        scored.update(positions.tolist())
        return chances[positions]

    given = screening.screened_chances(len(chances), chances_of, lambda rows: clue[rows, None])
    assert (given == chances)[chances >= 0.8].all()
    assert (given == chances)[chances >= 0.5].mean() > 0.95
    assert given[given != chances].max() < screening.HIGHEST_GUESS
    assert len(scored) < len(chances) / 3


def test_leaving_out_the_pairs_between_islands_changes_no_merge():
    draw, size = np.random.default_rng(0), 300
    left = draw.integers(size - 6, size=900)
    right, chances = left + draw.integers(1, 6, size=900), draw.random(900)
    quick, plain = Partition(range(size)), Partition(range(size))
    for row in range(0, size - 3, 10):
        quick.merge(row, row + 3)
        plain.merge(row, row + 3)
    candidates = Candidates(left, right, chances, None, None)
    merges = merge_likely([Term("gout")] * size, quick, np.arange(size), candidates, chances, 0.6)
    edges = zip(left.tolist(), right.tolist(), chances.tolist(), strict=True)
    assert merges == link(plain, edges, 0.6, lambda a, b: False)
    assert len(merges) > 50


def test_aligning_many_pairs_at_once_gives_each_its_own_figures():
    draw, words = random.Random(0), ["renal", "kidney", "acute", "failure", "of", "type 2"]
    texts = [" ".join(draw.sample(words, draw.randint(1, 4))) for _ in range(60)] + ["of"]
    table = WordTable(texts)
    vectors = np.random.default_rng(0).normal(size=(len(table.words), 4))
    vector = dict(zip(table.words, vectors, strict=True))
    left, right = np.triu_indices(len(texts), 1)

    def side(own, other):
        if not own or not other:
            return 1, 1, 1
        best = [max(vector[word] @ vector[each] for each in other) for word in own]
        spelled = min(max(JaroWinkler.similarity(word, each) for each in other) for word in own)
        return min(best), np.mean(best), spelled

    def plainly(a, b):
        sides, phrase = (side(a - b, b), side(b - a, a)), -1
        if a - b and b - a:
            one, two = (sum(map(vector.get, own)) for own in (a - b, b - a))
            phrase = one @ two / np.linalg.norm(one) / np.linalg.norm(two)
        return [*np.minimum(*sides), *np.maximum(*sides), phrase]

    sets = [wording(text).words for text in texts]
    expected = [plainly(sets[a], sets[b]) for a, b in zip(left, right, strict=True)]
    assert np.allclose(alignment_features(table, vectors, left, right), expected, atol=1e-5)
