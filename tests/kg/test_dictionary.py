import random
import re

import pytest

from kg.text.code_mixing import NARROWED
from kg.text.dictionary import Dictionary
from kg.text.keys import IN_A_WORD, is_acronym, language_of, term_key
from kg.text.spans import Span

WORDS = ["a", "ab", "AB", "Ab", "was", "WAS", "b2", "2", "x_y", "é", "α", "Σ", "İ", "µ", "Ａ", "K"]
MARKS = [" ", " ", " ", "  ", "     ", "\n ", "\t", "\u00a0", "-", "–", "(", ")", ", ", "+", "😀"]
LETTERS = NARROWED | {ord("İ"): "i", ord("µ"): "μ", ord("Σ"): "σ", ord("ς"): "σ"}


def plainly_everywhere(terms, text, hyphens_are_spaces):
    """Tries every stretch of the text."""

    def folded(written):
        written = written.translate(LETTERS).lower()
        is_chinese = hyphens_are_spaces or language_of(text) == "zh"
        return re.sub(r"\s+", " ", written.replace("-", " ") if is_chinese else written)

    keys = {}
    for term in terms:
        keys.setdefault(folded(term).strip(), []).append(term_key(term))
    letters = text.translate(LETTERS)
    edges = [place for place in range(len(text) + 1) if not IN_A_WORD.match(letters, place)]
    for end in edges:
        for start in (place for place in edges if place < end):
            own, listed = term_key(text[start:end]), keys.get(folded(text[start:end]), [])
            alike = (key for key in listed if not is_acronym(key) and not is_acronym(own))
            if key := own if own in listed else next(alike, ""):
                yield Span(start, end, key)


@pytest.mark.parametrize("hyphens_are_spaces", [False, True])
@pytest.mark.parametrize("script", ["ascii", "latin", "chinese"])
def test_matches_are_those_that_trying_every_stretch_finds(script, hyphens_are_spaces):
    draw, found = random.Random(0), 0
    parts = [part for part in WORDS + MARKS if script != "ascii" or part.isascii()]
    parts += {"ascii": [], "latin": ["癌"], "chinese": ["癌", "肺", "肺癌", "（"] * 2}[script]
    for _ in range(150):
        pieces = draw.choices(parts, k=draw.randrange(25))
        starts = draw.choices(range(len(pieces) + 1), k=8)
        terms = ["".join(pieces[start : start + draw.randint(1, 5)]) for start in starts]
        terms = [draw.choice([term, term, term.swapcase(), f"({term}"]) for term in terms]
        terms += draw.sample(parts, 3)
        text, dictionary = "".join(pieces), Dictionary(terms, hyphens_are_spaces)
        expected = list(plainly_everywhere(terms, text, hyphens_are_spaces))
        assert list(dictionary.everywhere(text)) == expected, (terms, text)
        longest = []
        for span in sorted(expected, key=lambda span: (span.start, -span.end)):
            if not longest or span.start >= longest[-1].end:
                longest.append(span)
        assert list(dictionary.match(text)) == longest, (terms, text)
        found += len(longest)
    assert found > 200


def test_texts_matched_together_get_the_matches_that_each_gets_alone(monkeypatch):
    monkeypatch.setattr("kg.text.sieve.BATCH_CHARACTERS", 40)
    draw, parts = random.Random(0), ["a ", "b ", "a", "b", "肺癌", "-"]
    texts = ["".join(draw.choices(parts, k=draw.randrange(8))) for _ in range(300)]
    dictionary = Dictionary(["a", "a b", "b a b", "肺癌", "a-a"])
    together = list(dictionary.match_each(texts))
    assert together == [list(dictionary.match(text)) for text in texts]
    assert sum(map(len, together)) > 200
