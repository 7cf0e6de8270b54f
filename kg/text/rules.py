"""What curators decided about how text is marked, as rules over any list of mentions."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kg.text.dictionary import Dictionary
from kg.text.keys import term_key
from kg.text.spans import Span


class Rule(NamedTuple):
    """Where `passage` is written, its mentions are `marks`. No marks at all rejects a term."""

    passage: str
    marks: Sequence[Span] | None  # offsets into the passage
    document: int | None = None  # with `start`, for a rule about one place
    start: int | None = None


class Rules:
    def __init__(self, rules: Iterable[Rule]) -> None:
        """Of two rules about one passage, the later holds."""
        self.general: dict[str, Rule] = {}
        self.rejected: set[str] = set()
        self.local: dict[int, list[Rule]] = defaultdict(list)
        for rule in rules:
            if rule.document is not None:
                self.local[rule.document].append(rule)
            elif rule.marks is None:
                self.rejected.add(term_key(rule.passage))
            else:
                self.general[term_key(rule.passage)] = rule
        self.passages = Dictionary(rule.passage for rule in self.general.values())
        self.rejections = Dictionary(self.rejected)

    def apply(self, text: str, mentions: Iterable[Span], document: int | None = None) -> list[Span]:
        """A longer passage outranks a shorter one, and a rule about one place outranks both."""
        result = sorted(
            m for m in mentions if not self.rejected or self._key(text, m) not in self.rejected
        )
        for place in sorted(self.passages.everywhere(text), key=lambda span: span.end - span.start):
            longer = (m for m in result if m.overlaps(place) and _length(m) > _length(place))
            if not any(longer):
                _put(result, text, place, self.general[place.label])
        for rule in self.local.get(document, ()) if document is not None else ():
            start = rule.start or 0
            _put(result, text, Span(start, start + len(rule.passage)), rule)
        return result

    def decided(self, text: str, document: int | None = None) -> list[Span]:
        """The stretches of a text that a rule speaks of."""
        local = self.local.get(document, ()) if document is not None else ()
        return [
            *self.passages.everywhere(text),
            *self.rejections.everywhere(text),
            *(Span(r.start or 0, (r.start or 0) + len(r.passage)) for r in local),
        ]

    @staticmethod
    def _key(text: str, span: Span) -> str:
        return term_key(text[span.start : span.end])


def _length(span: Span) -> int:
    return span.end - span.start


def _put(mentions: list[Span], text: str, place: Span, rule: Rule) -> None:
    # The passage may be written with other white space here, so count what is not white space.
    own = [n for n, character in enumerate(rule.passage) if not character.isspace()]
    here = [n for n in range(place.start, place.end) if not text[n].isspace()]
    if len(own) != len(here):
        return
    marks = [
        Span(here[bisect_left(own, start)], here[bisect_left(own, end) - 1] + 1, label)
        for start, end, label in rule.marks or ()
    ]
    mentions[:] = sorted([*(m for m in mentions if not m.overlaps(place)), *marks])
