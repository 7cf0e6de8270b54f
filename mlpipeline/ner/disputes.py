"""Places where two sources give a term different ends."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kg.text.spans import Span

DICTIONARY_SHORTER = "The dictionary has the shorter and the tagger the longer"
DICTIONARY_LONGER = "The dictionary has the longer and the tagger the shorter"
TAGGER = "The tagger marks the shorter in some sentences and the longer in others"
PHRASE = "The longer is the noun phrase around the shorter"


class Dispute(NamedTuple):
    short: Span
    long: Span
    reason: str


def _inside(short: Span, long: Span) -> bool:
    return long.start <= short.start and short.end <= long.end and short[:2] != long[:2]


def disputes_in(
    matches: Sequence[Span],
    predictions: Sequence[Span],
    predicted_elsewhere: Sequence[Span],
    phrases: Sequence[Span],
    ending_as_names: Sequence[Span],
) -> Iterator[Dispute]:
    """In one sentence. `predicted_elsewhere` are the places of all strings ever predicted."""
    for prediction in predictions:
        for match in filter(prediction.overlaps, matches):
            if _inside(prediction, match):
                yield Dispute(prediction, match, DICTIONARY_LONGER)
            elif prediction[:2] != match[:2]:
                start, end = min(prediction.start, match.start), max(prediction.end, match.end)
                yield Dispute(match, Span(start, end, prediction.label), DICTIONARY_SHORTER)
        for long in predicted_elsewhere:
            if _inside(prediction, long) and not any(long[:2] == match[:2] for match in matches):
                yield Dispute(prediction, long._replace(label=prediction.label), TAGGER)
    mentions = [*matches, *(p for p in predictions if not any(map(p.overlaps, matches)))]
    for phrase in phrases:
        # In 'lithium levels' nobody doubts where the term ends.
        match [mention for mention in mentions if mention.overlaps(phrase)]:
            case [only] if _inside(only, phrase) and (
                only.end == phrase.end or phrase in ending_as_names
            ):
                yield Dispute(only, phrase._replace(label=only.label), PHRASE)
