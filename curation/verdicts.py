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


APART = frozenset({Verdict.DIFFERENT, Verdict.BROADER, Verdict.NARROWER})
MARKING = frozenset({Verdict.IS_TERM, Verdict.NOT_A_TERM, Verdict.BOUNDARY})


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
