"""Which term an imported triple's head or tail names. No database here."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kg.graph.partition import qualified
from kg.text.keys import term_key


class Listed(NamedTuple):
    term: int
    text: str
    sense: str
    codes: Sequence[Sequence[str]]
    is_heading: bool


class Matcher:
    """An id gives its vocabulary's heading. A name or an id with several meanings gives none."""

    def __init__(self, terms: Iterable[Listed]) -> None:
        self.by_identity: dict[tuple[str, str], int] = {}
        self.by_code: dict[str, int] = {}
        self.by_key: dict[str, list[int]] = {}
        # One file says MESH:D003920 where another says D003920.
        self.prefixed: dict[str, set[str]] = {}
        self.bare: dict[str, set[str]] = {}
        for term, text, sense, codes, _ in sorted(terms, key=lambda each: not each.is_heading):
            self.by_identity[key := term_key(text), sense] = term
            self.by_key.setdefault(key, []).append(term)
            for vocabulary, code in codes:
                full = qualified(vocabulary, code).upper()
                self.by_code.setdefault(full, term)
                spelled = self.prefixed if ":" in code else self.bare
                spelled.setdefault(code.upper().rpartition(":")[2], set()).add(full)

    def term(self, text: str, sense: str) -> int | None:
        return self.by_identity.get((term_key(text), sense))

    def match(self, code: str, name: str) -> int | None:
        prefix, _, local = code.upper().rpartition(":")
        if (term := self.by_code.get(code.upper())) is not None:
            return term
        # A number means nothing without its prefix.
        may_drop_prefix = not local.isdecimal()
        bare = self.bare.get(local, set()) if may_drop_prefix or not prefix else set()
        prefixed = self.prefixed.get(local, set()) if may_drop_prefix and not prefix else set()
        named = self.by_key.get(term_key(name), [])
        coded = [self.by_code[full] for full in bare | prefixed]
        found = (named or coded) if code == name else (coded or named)
        return found[0] if len(found) == 1 else None
