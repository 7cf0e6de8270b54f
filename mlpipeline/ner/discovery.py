"""New terms from the tagger's predictions, cleaned as BIOS 3.2 describes."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from kg.text.dictionary import Dictionary
from kg.text.keys import MAX_TERM_LENGTH, term_key, tidy
from mlpipeline.config import DiscoverySettings
from mlpipeline.ner.cleaning import NameShapes
from mlpipeline.ner.decoding import LIKELY

Spellings = Counter[tuple[str, str]]  # by key and spelling


@dataclass(slots=True)
class Candidate:
    spellings: Counter[str] = field(default_factory=Counter)
    votes: Counter[str] = field(default_factory=Counter)
    confidence: float = 0.0  # the highest
    confidences: float = 0.0  # their sum
    matches: int = 0
    is_noun_phrase: bool = False  # in some sentence where it was predicted
    # The vocabulary, or an abbreviation defined for it, shows that it is a name.
    vouched: bool = False

    @property
    def text(self) -> str:
        """The usual spelling, but not one whose capital may only open a sentence."""
        return max(self.spellings, key=lambda text: (text[0].islower(), self.spellings[text], text))

    @property
    def chance(self) -> float:
        """The tagger's mean confidence over the places where it is written."""
        return min(self.confidences / max(self.matches, self.votes.total(), 1), 1)


class Candidates(defaultdict[str, Candidate]):
    """By term key."""

    def __init__(self) -> None:
        super().__init__(Candidate)

    def add(self, written: str, label: str, confidence: float) -> Candidate:
        if len(written) > MAX_TERM_LENGTH:
            return Candidate()
        candidate = self[term_key(written)]
        candidate.spellings[tidy(written)] += 1
        # A faint prediction is no vote, but gives a type to a string that has no other.
        candidate.votes[label] += confidence > LIKELY
        candidate.confidence = max(candidate.confidence, confidence)
        candidate.confidences += confidence
        return candidate

    def absorb(self, others: Mapping[str, Candidate]) -> None:
        for key, other in others.items():
            own = self[key]
            own.spellings.update(other.spellings)
            own.votes.update(other.votes)
            own.confidence = max(own.confidence, other.confidence)
            own.confidences += other.confidences
            own.is_noun_phrase |= other.is_noun_phrase
            own.vouched |= other.vouched


@dataclass
class Census:
    """Counts how the candidates are written. A dropped one counts where no kept one goes beyond."""

    seeds: Collection[str]
    hopeful: Collection[str]
    unfit: Collection[str]

    @cached_property
    def _dictionaries(self) -> tuple[Dictionary, Dictionary, set[str]]:
        matched = Dictionary([*self.seeds, *self.hopeful])
        return matched, Dictionary(self.unfit), {*self.hopeful, *self.unfit}

    def count(self, texts: Sequence[str]) -> Spellings:
        (matched, unfit, wanted), found = self._dictionaries, Spellings()
        for text, taken in zip(texts, matched.match_each(texts), strict=True):
            starts = [span.start for span in taken]
            free = [
                span
                for span in unfit.everywhere(text)
                if not (n := bisect_right(starts, span.start)) or taken[n - 1].end < span.end
            ]
            for start, end, key in taken + free:
                if key in wanted and term_key(text[start:end]) == key:
                    found[key, tidy(text[start:end])] += 1
        return found


def _fault(candidate: Candidate, shapes: NameShapes, settings: DiscoverySettings) -> str:
    if (fault := shapes.fault(candidate.text)) or candidate.vouched:
        return fault
    if candidate.confidence <= max(settings.min_confidence, LIKELY):
        return "low confidence"
    unparsed = settings.noun_phrases and not candidate.is_noun_phrase
    return "no noun phrase in its sentence" if unparsed else ""


def faults(
    candidates: Mapping[str, Candidate],
    seeds: Collection[str],
    counted: Callable[[Census], Iterable[Spellings]],
    settings: DiscoverySettings,
) -> dict[str, str]:
    """By key: why each candidate is dropped, or ''. `seeds` are the keys that are matched."""
    shapes = NameShapes(seeds)
    reasons = {key: _fault(candidate, shapes, settings) for key, candidate in candidates.items()}
    hopeful = [key for key, reason in reasons.items() if not reason]
    for found in counted(Census(seeds, hopeful, [key for key in reasons if reasons[key]])):
        for (key, spelling), count in found.items():
            candidates[key].matches += count
            candidates[key].spellings[spelling] += count
    for key in hopeful:
        own = candidates[key]
        if not own.vouched and own.matches > settings.max_match_ratio * own.votes.total():
            reasons[key] = "seldom predicted"
    return reasons
