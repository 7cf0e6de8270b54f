"""The places where a document mentions two concepts that a relation could join."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from kg.text.keys import HAN
from mlpipeline.config import RelationSettings
from mlpipeline.relations.outputs import Outputs, Types

_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+")

Pair = tuple[int, int]


class Mention(NamedTuple):
    start: int
    end: int
    sentence_start: int
    sentence_end: int
    concept: int
    term: int = 0


class Passage(NamedTuple):
    """One sentence, or the title and a sentence."""

    document: int
    head: Mention
    tail: Mention
    prominence: tuple[float, ...]

    @property
    def pair(self) -> Pair:
        return self.head.concept, self.tail.concept


def tokens_between(text: str, first: Mention, second: Mention) -> int:
    return len(_TOKEN.findall(text, first.end, second.start))


class _Prominence:
    """What a document is about is what it names in its title, often, and more than its rivals."""

    def __init__(
        self, title_length: int, mentions: Sequence[Mention], types: Mapping[int, Types]
    ) -> None:
        counts = Counter(mention.concept for mention in mentions)
        titled = {mention.concept for mention in mentions if mention.start < title_length}
        rivals: dict[Types, list[int]] = defaultdict(list)
        for concept, count in counts.items():
            rivals[types[concept]].append(count)
        self.of = {
            concept: (
                float(concept in titled),
                math.log(count),
                count / max(rivals[types[concept]]),
                math.log(len(rivals[types[concept]])),
            )
            for concept, count in counts.items()
        }

    def __call__(self, pair: Pair, shared: int, gap: int) -> tuple[float, ...]:
        head, tail = (self.of[concept] for concept in pair)
        together = float(shared > 0), math.log1p(shared), math.log1p(gap), head[0] * tail[0]
        return *head, *tail, *together


def find_passages(
    document: int,
    text: str,
    title_length: int,
    mentions: Collection[Mention],
    types: Mapping[int, Types],
    outputs: Outputs,
    settings: RelationSettings,
) -> Iterator[Passage]:
    """For each pair and sentence, the two mentions that are closest."""
    ordered = sorted(mentions)
    sentences: dict[int, list[Mention]] = defaultdict(list)
    for mention in ordered:
        sentences[mention.sentence_start].append(mention)

    def oriented(first: Mention, second: Mention) -> tuple[Mention, Mention] | None:
        low, high = (first, second) if first.concept < second.concept else (second, first)
        way = outputs.orientation(types[low.concept], types[high.concept])
        if not way or low.concept == high.concept or first.end > second.start:
            return None
        return (low, high) if way > 0 else (high, low)

    found: dict[Pair, dict[int, tuple[int, Mention, Mention]]] = defaultdict(dict)
    for start, own in sentences.items():
        for index, first in enumerate(own):
            for second in own[index + 1 :]:
                if (gap := tokens_between(text, first, second)) > settings.window:
                    break
                if ends := oriented(first, second):
                    closest = found[ends[0].concept, ends[1].concept]
                    closest[start] = min((gap, *ends), closest.get(start, (gap, *ends)))
    shared = {pair: len(places) for pair, places in found.items()}
    titled = [m for m in ordered if m.sentence_end <= title_length] if settings.titles else []
    for first in titled:
        for second in ordered[len(titled) :]:
            if ends := oriented(first, second):
                found[ends[0].concept, ends[1].concept].setdefault(-1, (settings.window, *ends))
    prominence = _Prominence(title_length, ordered, types)
    for pair, places in found.items():
        for start, (gap, head, tail) in places.items():
            if start >= 0 or pair not in shared:
                yield Passage(document, head, tail, prominence(pair, shared.get(pair, 0), gap))
