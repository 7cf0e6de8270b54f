"""Cuts a document into sentences."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from sentencex import get_sentence_boundaries

from kg.text.spans import Span


def split_sentences(text: str, language: str, title_length: int = 0) -> Iterator[Span]:
    """Spans without the white space around them. A title ends a sentence, full stop or not."""
    for offset, part in ((0, text[:title_length]), (title_length, text[title_length:])):
        for boundary in get_sentence_boundaries(language, part) if part.strip() else ():
            start, end = boundary["start_index"], boundary["end_index"]
            sentence = part[start:end]
            if stripped := sentence.strip():
                start += offset + len(sentence) - len(sentence.lstrip())
                yield Span(start, start + len(stripped))


def with_sentences(span: Span, sentences: Sequence[Span]) -> list[int]:
    """[start, end, start of its first sentence, end of its last], as occurrences are stored."""
    first, last = (
        sentences[bisect_right(sentences, place, key=lambda sentence: sentence.start) - 1]
        for place in (span.start, span.end - 1)
    )
    return [span.start, span.end, first.start, last.end]
