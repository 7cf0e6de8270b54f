"""What a decision can say, as plain data."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, NamedTuple

from kg.relations.scheme import IS_A

Triple = tuple[int, str, int]


class Verdict(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    BROADER = "broader"  # the left term is the broader one
    NARROWER = "narrower"
    UNSURE = "unsure"
    NOT_A_TERM = "not_a_term"
    PREFERRED = "preferred"
    TYPES = "types"
    IS_TERM = "is_term"  # its value is a broad type, then perhaps a finer one
    # The left term lies inside the right one. Its value has a `passage`, the passage's `marks`
    # as [start, end, term, type], and a `place` as [document, start], or [] for everywhere.
    BOUNDARY = "boundary"
    # These four speak of the left term's concept.
    STATUS = "status"  # its value has the `status`, and perhaps a term of its `replacement`
    DEFINITION = "definition"  # its value has the `text`
    NOTE = "note"
    MAPPING = "mapping"  # its value has the `vocabulary`, `match`, `code` and `label`
    PIN = "pin"  # the right term was in the left one's concept when that got its status
    REANCHOR = "reanchor"  # what was said of the right term's concept now goes with the left term
    # Left is the head and right the tail. The value has the `relation`, its `id` and `symmetric`.
    RELATED = "related"
    UNRELATED = "unrelated"
    MISTRANSLATED = "mistranslated"  # the right term is no translation of the left one


APART = frozenset({Verdict.DIFFERENT, Verdict.BROADER, Verdict.NARROWER})
# A wrong translation also stays out of the concept, but it may be no term at all.
SEPARATING = APART | {Verdict.MISTRANSLATED}
MARKING = frozenset({Verdict.IS_TERM, Verdict.NOT_A_TERM, Verdict.BOUNDARY})
OF_CONCEPTS = frozenset({Verdict.STATUS, Verdict.DEFINITION, Verdict.NOTE, Verdict.MAPPING})
RELATING = frozenset({Verdict.RELATED, Verdict.UNRELATED, Verdict.BROADER, Verdict.NARROWER})
# The two terms of these are regrouped together.
TYING = frozenset({Verdict.SAME, Verdict.PIN, Verdict.REANCHOR})


class Statement(NamedTuple):
    """A decision's content. `id` is its place in the log, or 0 before it is recorded."""

    verdict: str
    left: int
    right: int | None = None
    value: Any = None
    derived: bool = False  # follows from a judgement but was not itself put to the curator
    id: int = 0

    @property
    def terms(self) -> tuple[int, ...]:
        return (self.left,) if self.right is None else (self.left, self.right)

    @property
    def is_a(self) -> tuple[int, ...] | None:
        """(narrower term, broader term), if the statement orders them."""
        orders = {Verdict.NARROWER.value: self.terms, Verdict.BROADER.value: self.terms[::-1]}
        return orders.get(self.verdict)

    def triple(self, named: Callable[[int], int | None]) -> Triple | None:
        """What it affirms or denies, with each term `named` by its concept or its group."""
        if self.verdict not in RELATING:
            return None
        head, tail = map(named, self.is_a or self.terms)
        if head is None or tail is None or head == tail:
            return None
        if self.is_a:
            return head, IS_A, tail
        if self.value["symmetric"] and tail < head:
            head, tail = tail, head
        return head, self.value["relation"], tail

    @property
    def denies(self) -> bool:
        return self.verdict == Verdict.UNRELATED
