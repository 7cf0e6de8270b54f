"""A term's place in a version as plain data, and what a group of them adds up to."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kg.types.scheme import UNTYPED

TYPE_VOTE_SHARE = 1 / 3
STATUSES = CANDIDATE, APPROVED, DEPRECATED = "candidate", "approved", "deprecated"
_LESSER = {"abbreviation": 1, "translated": 2}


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
    listed_types: dict[str, int] = field(default_factory=dict)
    source: int | None = None  # the term that a machine translated into this one


class Summary(NamedTuple):
    preferred: int
    types: list[str]
    term_count: int
    mention_count: int
    finer_types: Sequence[str] = ()
    status: str = CANDIDATE

    @property
    def size(self) -> tuple[int, int]:
        return self.term_count, self.mention_count


def prominence(member: Member) -> tuple[int, int, bool, int]:
    """Sorts the most frequent full name first; ties go to a vocabulary's heading."""
    return _LESSER.get(member.origin, 0), -member.count, not member.is_heading, member.term


def _elected(votes: Iterable[tuple[str, int]]) -> list[str]:
    """The names that have a third of the votes, or else the one that has most."""
    totals = Counter[str]()
    for name, count in votes:
        totals[name] += count
    ranked = sorted(totals, key=lambda name: (-totals[name], name))
    return [name for name in ranked if totals[name] >= TYPE_VOTE_SHARE * totals.total()] or ranked[
        :1
    ]


def summarise(
    members: Collection[Member], types: Sequence[str] = (), accepted_as: Sequence[str] = ()
) -> Summary:
    """A curator's `types` outrank a vocabulary's, which outrank the tagger's.

    `accepted_as` are votes from the curators who accepted the terms, and also outrank the tagger.
    """
    listed = [vote for member in members for vote in member.listed_types.items()]
    votes = (
        [vote for vote in listed if vote[0] != UNTYPED]
        or [(vote, 1) for vote in accepted_as]
        or [vote for member in members for vote in member.type_votes.items()]
        or listed
    )
    broad = list(types) or _elected((vote.partition("\t")[0], count) for vote, count in votes)
    fine = [vote.split("\t") for vote in _elected(votes) if "\t" in vote]
    return Summary(
        min(members, key=prominence).term,
        broad,
        len(members),
        sum(member.count for member in members),
        [name for parent, name in fine if parent in broad],
    )
