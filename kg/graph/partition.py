"""Groups of terms that grow by merging, and know the vocabulary ids that each holds."""

from collections.abc import Iterable, Sequence


def qualified(vocabulary: str, code: str) -> str:
    """An id with a prefix, such as MESH:D003920, means the same in every vocabulary."""
    return code if ":" in code else f"{vocabulary}:{code}"


class Partition:
    def __init__(self, items: Iterable[int]) -> None:
        self.root = {item: item for item in items}
        self.members = {item: [item] for item in self.root}
        self.codes: dict[int, dict[str, set[str]]] = {}

    def add_codes(self, item: int, codes: Iterable[Sequence[str]]) -> None:
        for vocabulary, code in codes:
            own, (prefix, colon, _) = (
                self.codes.setdefault(self.root[item], {}),
                code.partition(":"),
            )
            # One terminology may have been imported in parts, under several names.
            for name in (vocabulary, prefix + colon) if colon else (vocabulary,):
                own.setdefault(name, set()).add(code)

    def together(self, a: int, b: int) -> bool:
        return self.root[a] == self.root[b]

    def group(self, item: int) -> list[int]:
        return self.members[self.root[item]]

    def codes_clash(self, a: int, b: int) -> bool:
        """Whether one vocabulary lists the two groups under different ids."""
        left, right = self.codes.get(self.root[a], {}), self.codes.get(self.root[b], {})
        return any(name in right and ids.isdisjoint(right[name]) for name, ids in left.items())

    def merge(self, a: int, b: int) -> None:
        kept, absorbed = self.root[a], self.root[b]
        if kept == absorbed:
            return
        if len(self.members[kept]) < len(self.members[absorbed]):
            kept, absorbed = absorbed, kept
        for item in self.members[absorbed]:
            self.root[item] = kept
        self.members[kept] += self.members.pop(absorbed)
        for vocabulary, ids in self.codes.pop(absorbed, {}).items():
            self.codes.setdefault(kept, {}).setdefault(vocabulary, set()).update(ids)

    def groups(self) -> list[list[int]]:
        return sorted(sorted(members) for members in self.members.values())
