"""The tagger: gives each word of a text of any length its chance of being part of a term."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from kg.errors import UserError
from kg.text.spans import Span
from mlpipeline import batching
from mlpipeline.ner.pieces import OVERLAP_TOKENS, Cutter, Pieces, windows
from mlpipeline.progress import Progress

TEXTS_AT_ONCE = 200
OUTSIDE = "O"
# A key of a model's config. Without it, a word's tag is that of its first piece.
POOLS_PIECES = "words_average_their_pieces"
# Further keys: a CRF's scores for one tag after another, and whether a head reads the last layer.
TRANSITIONS, HAS_HEAD = "tag_transitions", "has_document_head"
# A head sees so much of a text at once, since its vectors take 1.5 kB a character.
HEAD_CHARACTERS = 200_000


class Network(NamedTuple):
    logits: Callable[[dict[str, np.ndarray]], np.ndarray]
    batch_tokens: int = batching.BATCH_TOKENS
    streams: int = 1  # how many batches it takes at once


class Words(NamedTuple):
    """One text. A row of `chances` is: outside, beginning, inside, then each type."""

    starts: np.ndarray
    ends: np.ndarray
    chances: np.ndarray
    opens_sentence: np.ndarray


class States(NamedTuple):
    """One text. A row of `values` is what the network gives for a word."""

    starts: np.ndarray
    ends: np.ndarray
    values: np.ndarray
    opens_sentence: np.ndarray


Head = Callable[[str, States], np.ndarray]


def tags_for(types: Sequence[str]) -> list[str]:
    return [OUTSIDE, *(f"{mark}-{type_}" for type_ in types for mark in "BI")]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def tags_of(config: Mapping[str, Any], name: object) -> list[str]:
    labels = config.get("id2label") or {}
    tags = [labels[number] for number in sorted(labels, key=int)]
    if OUTSIDE not in tags or not all(t == OUTSIDE or t[:2] in ("B-", "I-") for t in tags):
        raise UserError(f"'{name}' is not a tagger: its labels are not O, B-… and I-….")
    return tags


def words_from(states: States, config: Mapping[str, Any]) -> Words:
    """`states` hold each tag's score."""
    tags, logits = tags_of(config, config.get("_name_or_path")), states.values
    types = sorted({tag[2:] for tag in tags if tag != OUTSIDE})
    summing = [[tag[0] == mark for mark in "OBI"] + [tag[2:] == t for t in types] for tag in tags]
    chances = np.exp(logits - logits.max(axis=1, keepdims=True))
    if transitions := config.get(TRANSITIONS):
        chances = _marginals(chances, np.exp(transitions), states.opens_sentence)
    chances = chances / chances.sum(axis=1, keepdims=True) @ np.array(summing, np.float32)
    return Words(states.starts, states.ends, chances, states.opens_sentence)


def _marginals(chances: np.ndarray, following: np.ndarray, opens: np.ndarray) -> np.ndarray:
    """Forward and backward through a CRF."""
    forward, backward = chances.astype(float), np.ones(chances.shape)
    for n in np.flatnonzero(~opens):
        forward[n] *= forward[n - 1] @ following
        forward[n] /= forward[n].sum()
    for n in np.flatnonzero(~opens)[::-1]:
        backward[n - 1] = following @ (backward[n] * chances[n])
        backward[n - 1] /= backward[n - 1].sum()
    return forward * backward


def parts_of(sentences: Sequence[Span]) -> list[list[Span]]:
    by_part = groupby(sentences, key=lambda sentence: sentence.start // HEAD_CHARACTERS)
    return [list(own) for _, own in by_part] or [[]]


def joined(parts: Sequence[States]) -> States:
    return States(*map(np.concatenate, zip(*parts, strict=True)))


class Tagger:
    def __init__(
        self, cutter: Cutter, network: Network, config: Mapping[str, Any], head: Head | None = None
    ) -> None:
        self.cutter, self.network, self.config, self.head = cutter, network, config, head
        tags = tags_of(config, config.get("_name_or_path"))
        self.types = sorted({tag[2:] for tag in tags if tag != OUTSIDE})
        self.width = config["hidden_size"] if config.get(HAS_HEAD) else len(tags)
        self.precision = np.float16 if config.get(HAS_HEAD) else np.float32

    def read_each[Key](
        self, texts: Mapping[Key, str], sentences: Mapping[Key, Sequence[Span]], progress: Progress
    ) -> Iterator[tuple[Key, Words]]:
        keys = list(texts)
        for first in range(0, len(keys), TEXTS_AT_ONCE):
            progress(first, len(keys))
            chunk = keys[first : first + TEXTS_AT_ONCE]
            words = self.read([texts[key] for key in chunk], [sentences[key] for key in chunk])
            yield from zip(chunk, words, strict=True)

    def read(self, texts: Sequence[str], sentences: Sequence[Sequence[Span]]) -> list[Words]:
        """Each text, one of its `sentences` at a time."""
        if not self.head:
            return [words_from(each, self.config) for each in self.states(texts, sentences)]
        found = []
        for text, own in zip(texts, sentences, strict=True):
            parts = (self.states([text], [part])[0] for part in parts_of(own))
            scored = [part._replace(values=self.head(text, part)) for part in parts]
            found.append(words_from(joined(scored), self.config))
        return found

    def states(self, texts: Sequence[str], sentences: Sequence[Sequence[Span]]) -> list[States]:
        cut = self.cutter.cut(
            [text[s.start : s.end] for text, own in zip(texts, sentences, strict=True) for s in own]
        )
        read = iter(zip(cut, self._logits(cut), strict=True))
        return [self._pooled([(s.start, *next(read)) for s in own]) for own in sentences]

    def _logits(self, cut: Sequence[Pieces]) -> list[np.ndarray]:
        """Where windows overlap, each piece is read from the one that it is deeper inside."""
        parts = [(n, part) for n, p in enumerate(cut) if p.ids for part in windows(len(p.ids))]
        logits = [np.zeros((len(p.ids), self.width), self.precision) for p in cut]
        margin = OVERLAP_TOKENS // 2

        def run(batch: list[int]) -> None:
            chosen = [parts[position] for position in batch]
            rows = [cut[n].ids[part] for n, part in chosen]
            found = self.network.logits(self.cutter.inputs(rows))[:, 1:]
            for (n, part), values in zip(chosen, found, strict=True):
                first = part.start + margin * (part.start > 0)
                last = part.stop - margin * (part.stop < len(logits[n]))
                logits[n][first:last] = values[first - part.start : last - part.start]

        lengths = [part.stop - part.start for _, part in parts]
        batches = batching.by_length(lengths, tokens=self.network.batch_tokens)
        with ThreadPoolExecutor(self.network.streams) as pool:
            list(pool.map(run, batches))
        return logits

    def _pooled(self, sentences: Sequence[tuple[int, Pieces, np.ndarray]]) -> States:
        starts: list[int] = []
        ends: list[int] = []
        firsts: list[int] = []
        openers, position = [], 0
        for offset, pieces, _ in sentences:
            openers += [len(starts)] * bool(pieces.ids)
            starts += [offset + start for start in pieces.starts]
            ends += [offset + end for end in pieces.ends]
            firsts += [position + first for first in pieces.firsts]
            position += len(pieces.ids)
        nothing = np.zeros((0, self.width), self.precision)
        pieces_values = np.concatenate([nothing, *(values for *_, values in sentences)])
        values = pieces_values[firsts]
        if self.config.get(POOLS_PIECES) and firsts:
            lengths = np.diff([*firsts, position])
            of_several = np.repeat(lengths > 1, lengths)
            several = lengths[lengths > 1]
            sums = np.add.reduceat(pieces_values[of_several], several.cumsum() - several)
            values[lengths > 1] = sums / several[:, None]
        opens = np.zeros(len(starts), bool)
        opens[openers] = True
        return States(np.array(starts, int), np.array(ends, int), values, opens)
