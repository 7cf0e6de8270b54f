"""What every reader of triples gives."""

from typing import NamedTuple


class End(NamedTuple):
    """A cell that may be either an id or a name is given as both."""

    code: str
    name: str

    def __str__(self) -> str:
        return self.name or self.code


class Triple(NamedTuple):
    head: End
    relation: str
    tail: End


class Meaning(NamedTuple):
    """One of our relations, for a source's own word."""

    relation: str
    is_reversed: bool = False

    def between(self, subject: End, value: End) -> Triple:
        head, tail = (value, subject) if self.is_reversed else (subject, value)
        return Triple(head, self.relation, tail)


def meanings(words: dict[str, tuple[str, str]]) -> dict[str, Meaning]:
    """From each relation's words, and its reverse's, both between spaces."""
    return {
        word: Meaning(relation, bool(way))
        for relation, both in words.items()
        for way, own in enumerate(both)
        for word in own.split()
    }
