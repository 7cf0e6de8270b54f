"""The entries of a vocabulary that are nearest to a name, by meaning and by spelling."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from kg.text.keys import bag_key, variant_key

MEANING_WEIGHT = 0.5
# A name that curators mapped before, or an id's heading, wins among names that score alike.
LEARNED_BONUS, HEADING_BONUS = 0.02, 0.002
NAMES_LOOKED_AT = 100
SCORES_AT_ONCE = 2**24


class Near(NamedTuple):
    code: str
    name: str  # the one that matched
    score: float  # a little over 1 at the most


class Entries:
    def __init__(
        self,
        listed: Sequence[tuple[str, str]],
        learned: Sequence[tuple[str, str]] = (),
        vectors: np.ndarray | None = None,
    ) -> None:
        """Each is (id, name). `vectors` has a row for each listed, then each learned one."""
        self.rows, self.vectors = [*listed, *learned], vectors
        self.spelling = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3), dtype=np.float32)
        self.spellings = self.spelling.fit_transform(
            _plain([name for _, name in self.rows])
        ).T.tocsr()
        self.bonus = np.zeros(len(self.rows), np.float32)
        firsts = {code: row for row, (code, _) in reversed(list(enumerate(listed)))}
        self.bonus[list(firsts.values())] = HEADING_BONUS
        votes = Counter((code, bag_key(name)) for code, name in learned)
        self.bonus[len(listed) :] = [
            LEARNED_BONUS * (1 - 0.5 / votes[code, bag_key(name)]) for code, name in learned
        ]

    def nearest(
        self,
        names: Sequence[str],
        vectors: np.ndarray | None,
        count: int,
        meaning: float = MEANING_WEIGHT,
    ) -> Iterator[list[Near]]:
        """For each name its best ids. Without vectors, spelling alone decides."""
        step, most = max(SCORES_AT_ONCE // len(self.rows), 1), min(NAMES_LOOKED_AT, len(self.rows))
        for first in range(0, len(names), step):
            part = slice(first, first + step)
            scores = (self.spelling.transform(_plain(names[part])) @ self.spellings).toarray()
            if vectors is not None and self.vectors is not None:
                scores += meaning * (vectors[part] @ self.vectors.T - scores)
            for own in scores:
                ranked = own + self.bonus
                top = np.argpartition(-ranked, most - 1)[:most]
                best: dict[str, Near] = {}
                for row in sorted(top.tolist(), key=lambda row: (-ranked[row], row)):
                    code, name = self.rows[row]
                    best.setdefault(code, Near(code, name, float(ranked[row])))
                yield list(best.values())[:count]


def _plain(names: Sequence[str]) -> list[str]:
    return [variant_key(name) or name for name in names]
