"""What a decision can say, as plain data."""

from enum import StrEnum
from typing import Any, NamedTuple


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


APART = frozenset({Verdict.DIFFERENT, Verdict.BROADER, Verdict.NARROWER})
MARKING = frozenset({Verdict.IS_TERM, Verdict.NOT_A_TERM, Verdict.BOUNDARY})
OF_CONCEPTS = frozenset({Verdict.STATUS, Verdict.DEFINITION, Verdict.NOTE, Verdict.MAPPING})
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
