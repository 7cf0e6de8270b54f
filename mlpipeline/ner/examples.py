"""Labelled sentences for the tagger: cutting, sampling and varying them."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kg.text.spans import Span, clusters

# The label of words that may or may not be part of a term. Nothing is learned from them.
UNKNOWN = "\t"
# The label of words that a curator left outside any term.
NO_TERM = "\n"
# Most of a patent names nothing. More of it than this would use up the steps and teach little.
EMPTY_CHARACTERS_PER_MARKED = 0.5
# The share of mentions that give way to a decided passage: for each such passage, and in all.
DECIDED_SHARE, MOST_DECIDED_SHARE = 0.001, 0.2


class Example(NamedTuple):
    text: str
    spans: list[Span]
    is_trusted: bool = False  # people labelled it, so what is unmarked really is no term

    @property
    def mentions(self) -> list[Span]:
        return [span for span in self.spans if span.label not in (UNKNOWN, NO_TERM)]


def examples_in(
    text: str, sentences: Sequence[Span], spans: Sequence[Span], is_trusted: bool = False
) -> Iterator[Example]:
    """Each sentence with its spans. A span joins the sentences that it crosses."""
    for cluster in clusters([*sentences, *spans]):
        start, end = cluster[0].start, max(each.end for each in cluster)
        own = [each.shifted(-start) for each in cluster if each.label]
        yield Example(text[start:end], own, is_trusted)


def filled(spans: Sequence[Span], stretches: Sequence[Span], label: str = UNKNOWN) -> list[Span]:
    """The spans, and with `label` whatever of the stretches they leave free."""
    result = list(spans)
    for start, end, _ in stretches:
        for span in sorted(s for s in result if s.start < end and start < s.end):
            if start < span.start:
                result.append(Span(start, span.start, label))
            start = span.end
        if start < end:
            result.append(Span(start, end, label))
    return sorted(result)


def sample_per_term(examples: Sequence[Example], count: int, seed: int) -> list[Example]:
    """Up to `count` sentences for each term, and every trusted one that has a term."""
    chosen, seen = [], Counter[str]()
    for example in random.Random(seed).sample(examples, len(examples)):
        names = {example.text[span.start : span.end].lower() for span in example.mentions}
        if any(example.is_trusted or seen[name] < count for name in names):
            seen.update(names)
            chosen.append(example)
    return chosen


def some_empty(examples: Sequence[Example], marked: Sequence[Example], seed: int) -> list[Example]:
    """Sentences without a term, in proportion to the `marked` ones. Trusted ones come first."""
    empty = [example for example in examples if example.text.strip() and not example.mentions]
    room, kept = EMPTY_CHARACTERS_PER_MARKED * sum(len(each.text) for each in marked), []
    shuffled = random.Random(seed).sample(empty, len(empty))
    for example in sorted(shuffled, key=lambda example: not example.is_trusted):
        if (room := room - len(example.text)) < 0:
            break
        kept.append(example)
    return kept


def swap_mentions(
    example: Example,
    names: Mapping[str, Sequence[str]],
    share: float,
    draw: random.Random,
    decided: Sequence[Example] = (),
) -> Example:
    """Put other names of the same type, or passages that curators decided, in place of mentions.

    A corpus holds few of a vocabulary's names, and most decided passages only once or twice.
    """
    text, spans, position = "", [], 0
    decided_share = min(DECIDED_SHARE * len(decided), MOST_DECIDED_SHARE)
    for start, end, label in example.spans:
        swapped = names.get(label) and draw.random() < share
        name = draw.choice(names[label]) if swapped else example.text[start:end]
        put = Example(name, [Span(0, len(name), label)])
        if decided and label not in (UNKNOWN, NO_TERM) and draw.random() < decided_share:
            put = draw.choice(decided)
        text += example.text[position:start]
        spans += [span.shifted(len(text)) for span in put.spans]
        text, position = text + put.text, end
    return example._replace(text=text + example.text[position:], spans=spans)
