"""A term's place in a version as plain data, and what a group of them adds up to."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

TYPE_VOTE_SHARE = 1 / 3


@dataclass(slots=True)
class Member:
    term: int
    text: str
    machine_group: int | None
    origin: str = "discovered"
    count: int = 0
    codes: list[list[str]] = field(default_factory=list)
    type_votes: dict[str, int] = field(default_factory=dict)
    is_heading: bool = False
    concept: int | None = None


class Summary(NamedTuple):
    preferred: int
    types: list[str]
    term_count: int
    mention_count: int


def prominence(member: Member) -> tuple[bool, int, bool, int]:
    """Sorts the most frequent full name first; ties go to a vocabulary's heading."""
    return member.origin == "abbreviation", -member.count, not member.is_heading, member.term


def voted_types(members: Collection[Member]) -> list[str]:
    """Types with a third of the votes. A vocabulary's types outrank the tagger's."""
    votes = Counter[str]()
    for member in [m for m in members if m.origin == "vocabulary"] or members:
        votes.update(member.type_votes)
    ranked = sorted(votes, key=lambda name: (-votes[name], name))
    return [name for name in ranked if votes[name] >= TYPE_VOTE_SHARE * votes.total()] or ranked[:1]


def summarise(members: Collection[Member]) -> Summary:
    preferred = min(members, key=prominence).term
    return Summary(preferred, voted_types(members), len(members), sum(m.count for m in members))
