"""The relation types, and the semantic types that each may join."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from kg.types.scheme import UNTYPED, Scheme

IS_A, IS_A_ID = "is a", 1  # It is the first row that the migrations make.
MAX_NAME_LENGTH = 100
INTERACTION = "significant drug interaction"
GROUPS = ("anatomy", "substance", "disorder", "physiology", "organism", "procedure", "device")
_GROUPS = Scheme()


class Relation(NamedTuple):
    """`heads` and `tails` name broad semantic types or their groups; none means any."""

    name: str
    reverse: str  # how it reads from the tail; the name again if it is symmetric
    heads: Sequence[str] = ()
    tails: Sequence[str] = ()

    @property
    def is_symmetric(self) -> bool:
        return self.name == self.reverse

    def allows(self, head_types: Collection[str], tail_types: Collection[str]) -> bool:
        if self.name == IS_A and (groups := _known_groups(head_types)):
            return _fits(tail_types, groups)
        return _fits(head_types, self.heads) and _fits(tail_types, self.tails)


def folded(wording: str) -> str:
    """Equal for 'may treat', 'may_treat' and 'May-Treat'."""
    return re.sub(r"[\W_]+", " ", wording).strip().casefold()


def _known_groups(types: Collection[str]) -> set[str]:
    return {group for name in types if (group := _GROUPS.known_group(name))}


def _fits(types: Collection[str], allowed: Collection[str]) -> bool:
    """Nothing is known against a concept that has no type."""
    is_untyped = not set(types) - {UNTYPED}
    return not allowed or is_untyped or bool({*types, *_known_groups(types)} & set(allowed))
