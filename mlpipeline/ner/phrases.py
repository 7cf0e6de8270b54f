"""Noun phrases of English text, without their determiners."""

import re
from collections.abc import Iterator

from textblob.en import parser

from kg.text.spans import Span
from mlpipeline.ner.cleaning import is_everyday_word

_TOKEN = re.compile(r"[^\W_]+(?:[-'./,][^\W_]+)*|\S")


def noun_phrases(text: str, sentence: Span) -> Iterator[Span]:
    """Runs of adjectives and nouns. An unknown word may end one, whatever it looks like."""
    tokens = list(_TOKEN.finditer(text, sentence.start, sentence.end))
    tags = [tag for _, tag in parser.find_tags([token[0] for token in tokens])]
    start = end = None
    for token, tag in zip([*tokens, None], [*tags, "."], strict=True):
        if token and tag in ("VBG", "VBN") and not is_everyday_word(token[0].lower()):
            tag = "JJ"  # As 'sclerosing' is. The parser goes by the ending alone.
        if token and token[0][0].isalnum() and tag.startswith(("NN", "JJ", "FW")):
            start = token.start() if start is None else start
            if not tag.startswith("JJ") or not is_everyday_word(token[0].lower()):
                end = token.end()
            continue
        if start is not None and end is not None:
            yield Span(start, end)
        start = end = None


def enclosing(span: Span, phrases: list[Span]) -> Span | None:
    return next((p for p in phrases if p.start <= span.start and span.end <= p.end), None)


def is_noun_phrase(text: str, span: Span, phrases: list[Span]) -> bool:
    """Whether the span lies in one phrase, or in two that 'of' joins, and ends in a noun."""
    if not phrases:
        return False
    first, _, last = text[span.start : span.end].partition(" of ")
    ends = [
        Span(span.start, span.start + len(first)),
        Span(span.end - len(last or first), span.end),
    ]
    [(_, tag)] = parser.find_tags([(last or first).split()[-1].lower()])
    is_head = any(phrase.end == span.end for phrase in phrases)
    return all(enclosing(end, phrases) for end in ends) and (is_head or tag.startswith("NN"))
