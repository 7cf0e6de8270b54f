"""What a tagger knows besides its weights, and how that turns predictions into mentions.

The file is kept in the model's folder, so that tagging needs nothing else.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from kg.annotated.records import without_overlaps
from kg.text.dictionary import Dictionary
from kg.text.keys import IN_A_WORD
from kg.text.rules import Rule, Rules
from kg.text.spans import Mark, Span
from mlpipeline.ner import code_mixed
from mlpipeline.ner.abbreviations import find_definitions
from mlpipeline.ner.cleaning import ACRONYM, NameShapes
from mlpipeline.ner.decoding import LIKELY, Prediction, consistent, decode
from mlpipeline.ner.tagger import Words

FILE = "lexicon.json"
SHORTEST_REPEAT = 3


class Lexicon(BaseModel):
    """The defaults leave a tagger's predictions as they are."""

    seeds: dict[str, str] = {}  # each key's type
    rules: list[Rule] = []
    threshold: float = LIKELY
    consistency: float = 0
    abbreviations: bool = False
    compounds: bool = False
    code_mixed: bool = False

    @classmethod
    def of(cls, folder: str | Path) -> Self:
        path = Path(folder) / FILE
        return cls.model_validate_json(path.read_bytes()) if path.is_file() else cls()

    def save(self, folder: Path) -> None:
        """Rules about one place mean nothing outside their installation."""
        general = [rule for rule in self.rules if rule.document is None]
        (folder / FILE).write_text(
            self.model_copy(update={"rules": general}).model_dump_json(), "utf-8"
        )


class Marker:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.rules = lexicon, Rules(lexicon.rules)
        self.is_name = cache(self._is_name)

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self.lexicon.seeds)

    @cached_property
    def shapes(self) -> NameShapes:
        return NameShapes(self.lexicon.seeds)

    def _is_name(self, written: str) -> bool:
        if self.lexicon.code_mixed:
            return not code_mixed.fault(written)
        return not self.lexicon.seeds or self.shapes.fault(written) in ("", ACRONYM)

    def matches(self, text: str) -> list[Span]:
        return [Span(a, b, self.lexicon.seeds[key]) for a, b, key in self.dictionary.match(text)]

    def smoothed(self, text: str, words: Words) -> Words:
        return consistent(text, words, self.lexicon.consistency)

    def mentions(
        self, text: str, sentences: Sequence[Span], words: Words, types: list[str]
    ) -> list[Span]:
        predictions = decode(self.smoothed(text, words), types)
        return self.combine(text, sentences, self.matches(text), predictions)

    def combine(
        self,
        text: str,
        sentences: Sequence[Span],
        matches: Sequence[Span],
        predictions: Iterable[Prediction] = (),
        document: int | None = None,
    ) -> list[Span]:
        """Decisions outrank matches, and a match gives way only to a prediction that extends it."""
        spans = list(matches)
        for start, end, label, confidence in predictions:
            if confidence >= self.lexicon.threshold:
                met = [m for m in matches if m.start < end and start < m.end]
                extends = len(met) == 1 and start <= met[0].start and met[0].end <= end
                if (not met or (extends and met[0][:2] != (start, end))) and self.is_name(
                    text[start:end]
                ):
                    spans = [s for s in spans if s not in met] if met else spans
                    spans.append(Span(start, end, label))
        spans = self.rules.apply(text, spans, document)
        if self.lexicon.compounds:
            spans = _joined(text, spans)
        if self.lexicon.abbreviations:
            spans = _with_abbreviations(text, sentences, spans)
        if self.lexicon.consistency:
            spans = _with_repeats(text, spans)
        ruled = (Mark(*span) for span in self.rules.apply(text, spans, document))
        return [mark.span for mark in without_overlaps(ruled, Counter())]


def _joined(text: str, spans: list[Span]) -> list[Span]:
    """'hemorrhagic' and 'cystitis' are one name where only a space is between them."""
    joined: list[Span] = []
    for span in spans:
        if joined and joined[-1].label == span.label and text[joined[-1].end : span.start] == " ":
            span = span._replace(start=joined.pop().start)
        joined.append(span)
    return joined


def _places(text: str, written: str) -> list[tuple[int, int]]:
    found, start = [], text.find(written)
    while start >= 0:
        end = start + len(written)
        if not IN_A_WORD.match(text, start) and not IN_A_WORD.match(text, end):
            found.append((start, end))
        start = text.find(written, end)
    return found


def _added(spans: list[Span], places: Iterable[tuple[int, int]], label: str) -> list[Span]:
    free = [(a, b) for a, b in places if not any(s.start < b and a < s.end for s in spans)]
    return spans + [Span(start, end, label) for start, end in free]


def _with_abbreviations(text: str, sentences: Sequence[Span], spans: list[Span]) -> list[Span]:
    """An abbreviation is a mention throughout if its long form ends in one, or else nowhere."""
    for sentence in sentences:
        for short, long in find_definitions(text, sentence):
            places = _places(text, text[short.start : short.end])
            spans = [span for span in spans if span[:2] not in places]
            if head := next((span for span in spans if span.end == long.end), None):
                if head.start > long.start:
                    spans = [s for s in spans if not s.overlaps(long)]
                    spans.append(long._replace(label=head.label))
                spans = _added(spans, places, head.label)
    return spans


def _with_repeats(text: str, spans: list[Span]) -> list[Span]:
    named = {text[s.start : s.end]: s.label for s in spans if s.end - s.start >= SHORTEST_REPEAT}
    marked = {span[:2] for span in spans}
    for written in sorted(named, key=len, reverse=True):
        spans = _added(
            spans, [p for p in _places(text, written) if p not in marked], named[written]
        )
    return spans
