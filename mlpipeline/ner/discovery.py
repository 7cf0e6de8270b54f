"""New terms from the tagger's predictions, cleaned as BIOS 3.2 describes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from kg.text.keys import MAX_TERM_LENGTH, term_key, tidy
from mlpipeline.config import DiscoverySettings
from mlpipeline.ner.cleaning import discovery_fault, last_word
from mlpipeline.ner.dictionary import Dictionary


@dataclass
class Candidate:
    spellings: Counter[str] = field(default_factory=Counter)
    votes: Counter[str] = field(default_factory=Counter)
    confidence: float = 0.0
    # The vocabulary, or an abbreviation defined for it, shows that it is a name.
    vouched: bool = False

    @property
    def text(self) -> str:
        """The usual spelling, but not one whose capital may only open a sentence."""
        return max(self.spellings, key=lambda text: (text[0].islower(), self.spellings[text], text))


class Candidates(defaultdict[str, Candidate]):
    """By term key."""

    def __init__(self) -> None:
        super().__init__(Candidate)

    def add(self, written: str, label: str, confidence: float, vouched: bool = False) -> None:
        if len(written) <= MAX_TERM_LENGTH:
            candidate = self[term_key(written)]
            candidate.spellings[tidy(written)] += 1
            candidate.votes[label] += 1
            candidate.confidence = max(candidate.confidence, confidence)
            candidate.vouched |= vouched


def faults(
    candidates: Mapping[str, Candidate],
    seeds: Collection[str],
    texts: Iterable[str],
    settings: DiscoverySettings,
) -> Iterator[tuple[str, str]]:
    """Each candidate's key, and why it is dropped or ''. `seeds` are the spellings matched."""
    hopeful, heads = {}, {last_word(seed.lower()) for seed in seeds}
    for key, candidate in candidates.items():
        unsure = not candidate.vouched and candidate.confidence < settings.min_confidence
        if fault := discovery_fault(candidate.text, heads) or ("low confidence" if unsure else ""):
            yield key, fault
        else:
            hopeful[key] = candidate
    dictionary = Dictionary([*seeds, *(candidate.text for candidate in hopeful.values())])
    matches = Counter[str]()
    for text in texts:
        for start, end, key in dictionary.match(text):
            if key in hopeful and term_key(text[start:end]) == key:
                matches[key] += 1
                hopeful[key].spellings[tidy(text[start:end])] += 1
    for key, candidate in hopeful.items():
        rare = matches[key] > settings.max_match_ratio * candidate.votes.total()
        yield key, "seldom predicted" if rare and not candidate.vouched else ""
