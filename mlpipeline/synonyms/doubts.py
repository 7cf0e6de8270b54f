"""Which pairs to put to curators: what the machine left apart, and a sample of what it merged."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kg.graph.partition import Partition
from kg.text.contrasts import contrast
from kg.words import gettext_noop
from mlpipeline.config import ReviewSettings
from mlpipeline.synonyms.candidates import Candidates
from mlpipeline.synonyms.certain import Term

# The scorer does not know that a vocabulary's makers looked at such a pair and kept it apart.
LISTED_APART_FACTOR = 0.1
WRITTEN = "written"  # the band of pairs that spelling or the text suggests


class Doubt(NamedTuple):
    left: int
    right: int
    band: str
    reason: str
    cosine: float
    chance: float


def unsettled(
    partition: Partition, rows: np.ndarray, candidates: Candidates
) -> tuple[np.ndarray, np.ndarray]:
    """Which pairs are not together yet, and which of those a vocabulary lists apart."""
    ends = list(zip(rows[candidates.left].tolist(), rows[candidates.right].tolist(), strict=True))
    separate = np.array([not partition.together(a, b) for a, b in ends], dtype=bool)
    return separate, separate & np.array([partition.codes_clash(*two) for two in ends], dtype=bool)


def _band(cosine: float, settings: ReviewSettings) -> str:
    if cosine < settings.band_low:
        return "below"
    return "near" if cosine <= settings.band_high else "above"


def in_bands(found: Iterable[Doubt], settings: ReviewSettings) -> list[Doubt]:
    """Of pairs that were found without regard to the settings, those from the band up."""
    banded = (d if d.band == WRITTEN else d._replace(band=_band(d.cosine, settings)) for d in found)
    return [doubt for doubt in banded if doubt.band != "below"]


def doubtful_pairs(
    terms: Sequence[Term],
    partition: Partition,
    rows: np.ndarray,
    candidates: Candidates,
    chances: np.ndarray,
    settings: ReviewSettings,
) -> list[Doubt]:
    """For each two groups that may be one concept, their likeliest pair."""
    wanted = (candidates.cosine >= settings.band_low) | (chances >= settings.min_chance)
    doubts: dict[frozenset[int], Doubt] = {}
    order = np.flatnonzero(wanted)[np.argsort(-chances[wanted], kind="stable")]
    columns = rows[candidates.left], rows[candidates.right], candidates.cosine, chances
    for a, b, cosine, chance in zip(*(column[order].tolist() for column in columns), strict=True):
        groups = frozenset((partition.root[a], partition.root[b]))
        if len(groups) == 1 or groups in doubts:
            continue
        reason = ""
        if partition.codes_clash(a, b):
            reason, chance = (
                gettext_noop("A vocabulary lists them under different ids"),
                chance * LISTED_APART_FACTOR,
            )
        elif difference := contrast(terms[a].text, terms[b].text):
            reason = f"They differ in {difference}"
        doubts[groups] = Doubt(a, b, _band(cosine, settings), reason, cosine, chance)
    return list(doubts.values())


def still_open(found: Iterable[Doubt], partition: Partition, asked: Iterable[Doubt]) -> list[Doubt]:
    """For each two groups that are apart and not asked about yet, their likeliest pair."""
    seen, kept = {frozenset(partition.root[row] for row in each[:2]) for each in asked}, []
    for doubt in sorted(found, key=lambda doubt: -doubt.chance):
        groups = frozenset(partition.root[row] for row in doubt[:2])
        if len(groups) == 2 and groups not in seen:
            seen.add(groups)
            kept.append(doubt)
    return kept


def automatic_merges(
    terms: Sequence[Term], partition: Partition, listed: Sequence[int]
) -> list[tuple[int, int]]:
    """One pair for each term, or `listed` group of a vocabulary, that the machine added."""
    merges = []
    for group in partition.groups():
        ranked = sorted(
            group,
            key=lambda row: (not terms[row].codes, bool(terms[row].sense), -terms[row].mentions),
        )
        leaders: dict[int, int] = {}
        for row in ranked:
            leaders.setdefault(listed[row], row)
        first, *others = leaders.values()
        merges += [(first, row) for row in others]
    return merges


def audit_sample(merges: Sequence[tuple[int, int]], size: int, seed: int) -> list[Doubt]:
    sample = random.Random(seed).sample(merges, min(size, len(merges)))
    return [Doubt(a, b, "audit", "", 0.0, 0.0) for a, b in sample]
