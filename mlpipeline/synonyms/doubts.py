"""Which pairs to put to curators: what the machine left apart, and a sample of what it merged."""

import random
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kg.graph.partition import Partition
from kg.text.contrasts import contrast
from kg.words import gettext_noop
from mlpipeline.config import ReviewSettings
from mlpipeline.synonyms.candidates import Candidates
from mlpipeline.synonyms.certain import Term, roots_of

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
    roots = roots_of(partition)[rows]
    left, right = roots[candidates.left], roots[candidates.right]
    return left != right, (left != right) & _listed_apart(partition, left, right)


def _listed_apart(partition: Partition, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left` and `right` are the groups' roots."""
    has_codes = np.zeros(len(partition.root), bool)
    has_codes[list(partition.codes)] = True
    clash = has_codes[left] & has_codes[right]
    ends = left[clash].tolist(), right[clash].tolist()
    clash[clash.nonzero()] = list(map(partition.codes_clash, *ends, strict=True))
    return clash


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
    order = np.flatnonzero(wanted)[np.argsort(-chances[wanted], kind="stable")]
    roots = roots_of(partition)
    low, high = np.sort([roots[rows[end[order]]] for end in (candidates.left, candidates.right)], 0)
    firsts = np.sort(np.unique(low * len(roots) + high, return_index=True)[1])
    kept = order[firsts[(low != high)[firsts]]]
    # In the candidates' order a term's pairs come together, so its wording is worked out once.
    chosen, chances = candidates.where(in_turn := np.sort(kept)), chances[in_turn]
    left, right = rows[chosen.left], rows[chosen.right]
    columns = (
        left,
        right,
        chosen.cosine,
        chances,
        _listed_apart(partition, roots[left], roots[right]),
    )
    doubts = []
    for a, b, cosine, chance, is_apart in zip(*(each.tolist() for each in columns), strict=True):
        reason = ""
        if is_apart:
            reason = gettext_noop("A vocabulary lists them under different ids")
            chance *= LISTED_APART_FACTOR
        elif difference := contrast(terms[a].text, terms[b].text):
            reason = sys.intern(f"They differ in {difference}")
        doubts.append(Doubt(a, b, _band(cosine, settings), reason, cosine, chance))
    return [doubts[position] for position in in_turn.searchsorted(kept)]


def still_open(found: Iterable[Doubt], partition: Partition, asked: Iterable[Doubt]) -> list[Doubt]:
    """For each two groups that are apart and not asked about yet, their likeliest pair."""

    def groups(doubt: Doubt) -> frozenset[int]:
        return frozenset((partition.root[doubt.left], partition.root[doubt.right]))

    kept: dict[frozenset[int], Doubt] = {}
    for doubt in sorted(found, key=lambda doubt: -doubt.chance):
        if not partition.together(doubt.left, doubt.right):
            kept.setdefault(groups(doubt), doubt)
    for doubt in asked if kept else ():
        kept.pop(groups(doubt), None)
    return list(kept.values())


def automatic_merges(
    terms: Sequence[Term], partition: Partition, listed: Sequence[int]
) -> list[tuple[int, int]]:
    """One pair for each term, or `listed` group of a vocabulary, that the machine added."""
    merges = []
    for group in sorted(sorted(each) for each in partition.members.values() if len(each) > 1):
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
