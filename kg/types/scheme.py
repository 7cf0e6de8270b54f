"""How types nest: a fine type under a broad one, and broad ones in a group.

Vocabularies may differ on a thing's type, but not on its group.
"""

import tomllib
from collections.abc import Iterable
from importlib.resources import files

UNTYPED = "Unspecified"
BUILT_IN = tomllib.loads((files(__package__) / "bios.toml").read_text("utf-8"))
# By UMLS type id: its name and its BIOS type.
UMLS_TYPES: dict[str, tuple[str, str]] = {
    code: (name, broad)
    for broad, entry in BUILT_IN.items()
    for code, name in entry.get("umls", {}).items()
}
_GROUP_OF = {name.casefold(): entry["group"] for name, entry in BUILT_IN.items()} | {
    "disease": "disorder",
    "chemical": "substance",
    "drug": "substance",
}


def types_in(group: str) -> list[str]:
    return [name for name, entry in BUILT_IN.items() if entry["group"] == group]


def as_vote(path: Iterable[str]) -> str:
    """A broad type, and after a tab the finer one if there is one."""
    return "\t".join(dict.fromkeys(path))


class Scheme:
    def __init__(self, types: Iterable[tuple[str, str | None]] = ()) -> None:
        """`types` are names, each with its broader type if it has one."""
        self.broader = {name: broader for name, broader in types if broader}

    def broad(self, name: str) -> str:
        return self.broader.get(name, name)

    def vote(self, name: str) -> str:
        """A vote for a fine type is one for its broad type too."""
        return as_vote([self.broad(name), name])

    def known_group(self, name: str) -> str | None:
        return _GROUP_OF.get(self.broad(name).casefold())

    def group(self, name: str) -> str:
        """A type of the user's own is a group by itself."""
        return self.known_group(name) or self.broad(name)
