"""Agreement between people who answered the same questions. No database here."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

Pairs = Sequence[tuple[str, str]]


def cohens_kappa(pairs: Pairs) -> float | None:
    """None when both raters only ever gave one and the same answer."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    expected = sum(first[answer] * second[answer] for answer in first) / len(pairs) ** 2
    observed = sum(a == b for a, b in pairs) / len(pairs)
    return None if expected == 1 else (observed - expected) / (1 - expected)


def positive_f1(pairs: Pairs, positive: str) -> float | None:
    said = sum((a == positive) + (b == positive) for a, b in pairs)
    return 2 * sum(a == b == positive for a, b in pairs) / said if said else None


def krippendorffs_alpha(questions: Iterable[Sequence[str]]) -> float | None:
    """Nominal alpha over the answers that each question got; any number of raters."""
    totals, disagreement = Counter[str](), 0.0
    for answers in questions:
        if len(answers) > 1:
            counts = Counter(answers)
            totals += counts
            disagreement += _unequal_pairs(counts) / (len(answers) - 1)
    expected = _unequal_pairs(totals)
    return 1 - (totals.total() - 1) * disagreement / expected if expected else None


def _unequal_pairs(counts: Counter[str]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())


def wilson_interval(successes: int, trials: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval of a share. (scipy has it, but takes a second to import.)"""
    centre = successes + z**2 / 2
    spread = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4)
    return max((centre - spread) / (trials + z**2), 0), min((centre + spread) / (trials + z**2), 1)
