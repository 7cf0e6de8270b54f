"""Names and texts whose words follow Zipf's law, in English and in Chinese."""

import re
from collections import Counter

import numpy as np
import polars as pl

from kg.readers.vocabularies import read_vocabulary
from termloom import demo

TERMS_PER_WORD = 12
CHINESE_SHARE = 0.2
# How often a name has one word, two words, and so on.
ENGLISH_LENGTHS = (0.08, 0.25, 0.27, 0.19, 0.11, 0.06, 0.04)
CHINESE_LENGTHS = (0.03, 0.35, 0.4, 0.22)
# The 3,755 common characters of GB 2312.
HAN = b"".join(bytes([0xB0 + n // 94, 0xA1 + n % 94]) for n in range(3755)).decode("gb2312")


def zipf(draw, below, size=None, offset=2):
    """Whole numbers from 0, with chances in proportion to 1 / (number + offset)."""
    return (offset * (1 + below / offset) ** draw.random(size) - offset).astype(np.int64)


def hpo_words():
    """The most frequent first."""
    entries = read_vocabulary([demo.ontology_path()])
    counts = Counter(word for entry in entries for word in re.findall("[a-z]+", entry.text.lower()))
    return [word for word, _ in counts.most_common()]


def _english_words(draw, known, size):
    """The rare ones join the start of a known word to the end of another."""
    starts, ends = (draw.choice(known, size).tolist() for _ in range(2))
    made = (a[: len(a) // 2 + 1] + b[len(b) // 2 :] for a, b in zip(starts, ends, strict=True))
    return pl.Series(list(dict.fromkeys([*known, *made])))


def _chinese_words(draw, size):
    characters = pl.Series(draw.permutation(list(HAN)).tolist())
    first, second = (characters.gather(zipf(draw, len(HAN), size, 10)) for _ in range(2))
    return (first + second).unique(maintain_order=True)


def _phrases(draw, words, lengths, separator):
    columns = {
        str(n): words.gather(zipf(draw, len(words), len(lengths))) for n in range(lengths.max())
    }
    taken = [pl.when(pl.lit(pl.Series(lengths > int(n)))).then(n) for n in columns]
    joined = pl.concat_str(taken, separator=separator, ignore_nulls=True)
    return pl.DataFrame(columns).select(joined).to_series()


def names(draw, known, size):
    """So many different names, shuffled, as the columns text and language."""
    chinese, words = int(size * CHINESE_SHARE), size // TERMS_PER_WORD + 100
    parts = []
    for language, count, vocabulary, shares, separator in (
        ("en", size - chinese, _english_words(draw, known, words), ENGLISH_LENGTHS, " "),
        ("zh", chinese, _chinese_words(draw, words // 4 + 100), CHINESE_LENGTHS, ""),
    ):
        lengths = 1 + draw.choice(len(shares), int(1.4 * count), p=shares)
        texts = _phrases(draw, vocabulary, lengths, separator).unique(maintain_order=True)
        parts.append(pl.DataFrame({"text": texts[:count]}).with_columns(language=pl.lit(language)))
    return pl.concat(parts)[draw.permutation(size)]


def texts(draw, known, size, words):
    return _phrases(draw, pl.Series(known), np.full(size, words), " ")
