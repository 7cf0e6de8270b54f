"""A linear model that reads a pair's whole document, where the network reads one passage.

It weighs how prominent the two concepts are, and the words around all their mentions: a disease
that a document gives as an indication is not what its drug causes.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from kg.text.keys import HAN
from mlpipeline.relations.bags import Bag, Corpus
from mlpipeline.relations.passages import Mention, Passage

WORDS_FILE, WEIGHTS_FILE = "reader_words.json", "reader.npz"
BEFORE, AFTER, MARGIN_WORDS = 4, 3, 6
NEAR_CHARACTERS = 300  # ample for those words; a patent's sentence can have thousands
MOST_WORDS = 100_000
DECIDED_WEIGHT = 3
PROMINENCE_SCALE = 0.3  # to about the size of the words' values
_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+|[^\w\s]")
_ALWAYS = "*"  # so that even a tiny corpus has a vocabulary


def _sides(text: str, mention: Mention) -> tuple[list[str], list[str]]:
    start, end, first, last = mention[:4]
    first, last = max(first, start - NEAR_CHARACTERS), min(last, end + NEAR_CHARACTERS)
    return _WORD.findall(text[first:start].lower()), _WORD.findall(text[end:last].lower())


def _phrases(passage: Passage, corpus: Corpus) -> list[str]:
    text, (first, second) = corpus.texts[passage.document], sorted((passage.head, passage.tail))
    one, two = ("HEAD", "TAIL") if first == passage.head else ("TAIL", "HEAD")
    before, after = _sides(text, second)
    words = before[-MARGIN_WORDS:]
    if second.sentence_start < first.sentence_end:
        between = _WORD.findall(text[first.end : second.start].lower())
        words = [*_sides(text, first)[0][-MARGIN_WORDS:], one, *between]
    words += [two, *after[:MARGIN_WORDS]]
    pairs = [f"{a} {b}" for a, b in pairwise(words)]
    return [_ALWAYS, *words, *pairs, *(f"{a} {b}" for a, b in zip(pairs, words[2:], strict=False))]


def _surroundings(passage: Passage, corpus: Corpus) -> list[str]:
    found = {_ALWAYS}
    roles = {passage.head.concept: "head", passage.tail.concept: "tail"}
    for mention in corpus.mentions[passage.document]:
        if role := roles.get(mention.concept):
            before, after = _sides(corpus.texts[passage.document], mention)
            found.update(f"{word} … {role}" for word in before[-BEFORE:])
            found.update(f"{role} … {word}" for word in after[:AFTER])
            found.update(" ".join([*before[-n:], role]) for n in (1, 2))
            found.add(" ".join([role, *after[:2]]))
    return sorted(found)


VIEWS = (_phrases, _surroundings)


class Reader:
    def __init__(self, counters: Sequence[Any], weights: np.ndarray, biases: np.ndarray) -> None:
        self.counters, self.weights, self.biases = counters, weights, biases

    @classmethod
    def fit(cls, bags: Sequence[Bag], corpus: Corpus) -> Reader:
        """A bag weighs the same however many passages it has."""
        passages = [passage for bag in bags for passage in bag.passages]
        owners = np.repeat(range(len(bags)), [len(bag.passages) for bag in bags])
        shares = np.array([(DECIDED_WEIGHT if b.is_decided else 1) / len(b.passages) for b in bags])
        counters = [
            TfidfVectorizer(analyzer=list, min_df=min(3, len(passages)), max_features=MOST_WORDS)
            .fit(view(passage, corpus) for passage in passages)
            for view in VIEWS
        ]  # fmt: skip
        features, outputs = _features(counters, passages, corpus), len(bags[0].labels)
        made = cls(counters, np.zeros((features.shape[1], outputs)), np.zeros(outputs))
        for output in range(outputs):
            own = np.array([bag.allowed[output] for bag in bags])[owners]
            wanted = np.array([bag.labels[output] for bag in bags])[owners][own]
            made.biases[output] = log_odds(wanted)
            if 0 < wanted.sum() < len(wanted):
                fitted = LogisticRegression(max_iter=500)
                fitted.fit(features[own], wanted, sample_weight=shares[owners][own])
                made.weights[:, output], made.biases[output] = fitted.coef_[0], fitted.intercept_[0]
        return made

    def save(self, folder: Path) -> None:
        words = [
            [each.get_feature_names_out().tolist(), each.idf_.tolist()] for each in self.counters
        ]
        (folder / WORDS_FILE).write_text(json.dumps(words), "utf-8")
        np.savez(folder / WEIGHTS_FILE, weights=self.weights, biases=self.biases)

    @classmethod
    def load(cls, folder: Path) -> Reader:
        counters = []
        for words, rarities in json.loads((folder / WORDS_FILE).read_text("utf-8")):
            counters.append(TfidfVectorizer(analyzer=list, vocabulary=words))
            counters[-1].idf_ = np.array(rarities)
        with np.load(folder / WEIGHTS_FILE) as arrays:
            return cls(counters, arrays["weights"], arrays["biases"])

    def logits(self, passages: Sequence[Passage], corpus: Corpus, allowed: Any) -> np.ndarray:
        """Each is lowered by as much as it falls short of the best passage of its document."""
        rivals = [p for each in {p.document for p in passages} for p in corpus.passages[each]]
        own = _features(self.counters, rivals, corpus) @ self.weights + self.biases
        fitting = np.where([allowed(*corpus.types_of(p.pair)) for p in rivals], own, own.min())
        rows = defaultdict(list)
        for row, passage in enumerate(rivals):
            rows[passage.document].append(row)
        best = {document: fitting[each].max(axis=0) for document, each in rows.items()}
        row_of = {passage: row for row, passage in enumerate(rivals)}
        return np.array([2 * own[row_of[p]] - best[p.document] for p in passages])


def log_odds(labels: np.ndarray) -> float:
    return float(np.log((labels.sum() + 0.5) / ((~labels).sum() + 0.5)))


def _features(counters: Sequence[Any], passages: Sequence[Passage], corpus: Corpus) -> Any:
    words = [
        counter.transform(view(passage, corpus) for passage in passages)
        for counter, view in zip(counters, VIEWS, strict=True)
    ]
    prominence = PROMINENCE_SCALE * sparse.csr_array([passage.prominence for passage in passages])
    return sparse.hstack([*words, prominence]).tocsr()
