"""Distant supervision: each pair's passages in a bag, labelled by the known triples."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mlpipeline.config import RelationSettings
from mlpipeline.relations.outputs import Outputs, Types
from mlpipeline.relations.passages import Mention, Pair, Passage

TRAIN, VALIDATION, TEST = "train", "validation", "test"


class Known(NamedTuple):
    """A triple between concepts: imported, or decided to hold or not to."""

    head: int
    relation: str
    tail: int
    holds: bool = True
    is_decided: bool = False


@dataclass
class Corpus:
    texts: Mapping[int, str]
    types: Mapping[int, Types]  # of each concept
    names: Mapping[int, str]  # a concept's name fixes the side of its pairs
    mentions: dict[int, list[Mention]] = field(default_factory=dict)  # by document
    passages: dict[int, list[Passage]] = field(default_factory=dict)

    def types_of(self, pair: Pair) -> tuple[Types, Types]:
        return self.types[pair[0]], self.types[pair[1]]


@dataclass
class Bag:
    passages: list[Passage]
    labels: np.ndarray  # by output
    allowed: np.ndarray
    side: str
    is_decided: bool

    @property
    def is_positive(self) -> bool:
        return bool(self.labels.any())


def by_pair(passages: Iterable[Passage], most: int, seed: int) -> dict[Pair, list[Passage]]:
    """An even sample of at most `most` for each pair, or all of them for 0."""
    found: dict[Pair, list[Passage]] = defaultdict(list)
    seen: dict[Pair, int] = defaultdict(int)
    draw = random.Random(seed)
    for passage in passages:
        own = found[passage.pair]
        seen[passage.pair] += 1
        if not most or len(own) < most:
            own.append(passage)
        elif (place := draw.randrange(seen[passage.pair])) < most:
            own[place] = passage
    return found


def side_of(names: Iterable[str], held_out: float) -> str:
    """The same for a pair and its reverse, and in every run."""
    digest = hashlib.sha256("\t".join(sorted(names)).encode()).digest()
    place = int.from_bytes(digest[:4]) / 2**32
    return TEST if place < held_out else VALIDATION if place < 2 * held_out else TRAIN


def make_bags(
    pairs: Mapping[Pair, list[Passage]],
    known: Iterable[Known],
    corpus: Corpus,
    outputs: Outputs,
    settings: RelationSettings,
) -> list[Bag]:
    """Decisions outrank imported triples, and a decided pair is always trained on."""
    bags = {
        pair: Bag(
            passages,
            np.zeros(len(outputs), bool),
            outputs.allowed(*corpus.types_of(pair)),
            side_of(map(corpus.names.__getitem__, pair), settings.held_out),
            is_decided=False,
        )
        for pair, passages in pairs.items()
    }
    for head, relation, tail, holds, is_decided in sorted(known, key=lambda k: k.is_decided):
        is_reversed = (head, tail) not in bags
        bag = bags.get((tail, head) if is_reversed else (head, tail))
        if bag and relation in outputs.relations:
            output = outputs.index(relation, is_reversed)
            bag.labels[output] = holds and bag.allowed[output]
            if is_decided:
                bag.side, bag.is_decided = TRAIN, True
    return list(bags.values())


def thinned(bags: Sequence[Bag], negatives: float, seed: int) -> list[Bag]:
    """Every positive or decided bag, and a sample of the rest."""
    kept = [bag for bag in bags if bag.is_positive or bag.is_decided]
    others = [bag for bag in bags if not (bag.is_positive or bag.is_decided)]
    most = round(negatives * sum(bag.is_positive for bag in kept))
    return kept + random.Random(seed).sample(others, min(most, len(others)))
