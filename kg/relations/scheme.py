"""The relation types, and the semantic types that each may join."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from kg.types.scheme import UNTYPED, Scheme

IS_A = "is a"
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


def _known_groups(types: Collection[str]) -> set[str]:
    return {group for name in types if (group := _GROUPS.known_group(name))}


def _fits(types: Collection[str], allowed: Collection[str]) -> bool:
    """Nothing is known against a concept that has no type."""
    is_untyped = not set(types) - {UNTYPED}
    return not allowed or is_untyped or bool({*types, *_known_groups(types)} & set(allowed))


def _directed(name: str, heads: Sequence[str] = (), tails: Sequence[str] = ()) -> Relation:
    return Relation(name, f"reverse {name}", heads, tails)


GROUPS = ("anatomy", "substance", "disorder", "physiology", "organism", "procedure", "device")
_DRUG = ["Chemical or Drug"]
_PARTS = ["anatomy", "substance", "physiology", "procedure", "device"]
INTERACTION = "significant drug interaction"
# Table 6 of the BIOS paper. It lists no head and tail types; these are model-written.
BUILT_IN = [
    _directed(IS_A),
    _directed("part of", _PARTS, [*_PARTS, "organism"]),
    _directed("may treat", ["substance", "procedure", "device"], ["disorder"]),
    _directed("involved in", ["substance"], ["physiology", "disorder"]),
    _directed("found in taxon", ["substance", "anatomy"], ["organism"]),
    _directed("active ingredient in", ["substance"], _DRUG),
    _directed("expressed in", ["substance"], ["anatomy"]),
    _directed("may cause", ["substance", "disorder", "organism", "procedure"], ["disorder"]),
    _directed("encoded by", ["Protein", *_DRUG], ["Gene"]),
    Relation(INTERACTION, INTERACTION, _DRUG, _DRUG),
]
