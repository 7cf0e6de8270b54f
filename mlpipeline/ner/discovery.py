"""New terms from the tagger's predictions, cleaned as BIOS 3.2 describes."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from kg.text.dictionary import Dictionary
from kg.text.keys import MAX_TERM_LENGTH, term_key, tidy
from mlpipeline.config import DiscoverySettings
from mlpipeline.ner.cleaning import NameShapes
from mlpipeline.ner.decoding import LIKELY


@dataclass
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
    texts: Iterable[str],
    settings: DiscoverySettings,
) -> dict[str, str]:
    """By key: why each candidate is dropped, or ''. `seeds` are the keys that are matched."""
    shapes = NameShapes(seeds)
    reasons = {key: _fault(candidate, shapes, settings) for key, candidate in candidates.items()}
    hopeful = [key for key, reason in reasons.items() if not reason]
    matched, unfit = Dictionary([*seeds, *hopeful]), Dictionary(reasons.keys() - set(hopeful))
    for text in texts:
        taken = list(matched.match(text))
        starts = [span.start for span in taken]
        # A dropped string counts where no kept one reaches beyond it.
        free = [
            span
            for span in unfit.everywhere(text)
            if not (n := bisect_right(starts, span.start)) or taken[n - 1].end < span.end
        ]
        for start, end, key in taken + free:
            if key in candidates and term_key(text[start:end]) == key:
                candidates[key].matches += 1
                candidates[key].spellings[tidy(text[start:end])] += 1
    for key in hopeful:
        own = candidates[key]
        if not own.vouched and own.matches > settings.max_match_ratio * own.votes.total():
            reasons[key] = "seldom predicted"
    return reasons
