"""Finds the terms of a version that may hold some words, most mentioned first.

Terms are ranked once, when the version is written. Each short run of characters has a bitmap of
ranks, so the best candidates are the first bits that a query's bitmaps share, however common its
words are. The databases' own text indexes would have to sort every match, and do not know runs of
one or two characters.
"""

import struct
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pyroaring import BitMap

from kg import database
from kg.models import SearchGram, SearchPage

TERMS_PER_PAGE = 64
TERMS_AT_ONCE = 2**18
# Runs in other scripts are rare already at two characters.
LONGEST_ASCII_RUN, LONGEST_ASCII_BEGINNING, LONGEST_OTHER = 3, 5, 2
BYTES_PER_QUERY = BYTES_PER_WRITE = 2**20
_TERM = struct.Struct("<q")
# A concept's mentions count in full for its first term, by half for its second, and so on, or the
# synonyms of a few concepts would take all the first ranks.
_RANKED = """SELECT t.id, t.key FROM kg_membership m JOIN kg_term t ON t.id = m.term_id
    LEFT JOIN kg_conceptstate s ON s.version_id = :version AND s.concept_id = m.concept_id
    WHERE m.version_id = :version AND m.id <= :last
    ORDER BY CAST(COALESCE(s.mention_count, 0) AS REAL) / ROW_NUMBER() OVER (
        PARTITION BY m.concept_id ORDER BY m.count DESC, m.term_id) DESC, LENGTH(t.key), t.id"""


class Candidates(NamedTuple):
    """Ranks. They include every match, and may include a few terms that are none."""

    containing: BitMap
    beginning: BitMap


def _runs(word: str) -> set[str]:
    return {
        run
        for length in range(1, LONGEST_ASCII_RUN + 1)
        for start in range(len(word) - length + 1)
        if (run := word[start : start + length]).isascii() or length <= LONGEST_OTHER
    }


def _beginnings(key: str) -> list[str]:
    """The shortest first. A space, which no word has, sets them apart from runs."""
    starts = (key[:length] for length in range(1, min(len(key), LONGEST_ASCII_BEGINNING) + 1))
    return [f" {start}" for start in starts if start.isascii() or len(start) <= LONGEST_OTHER]


def _ranks_by_gram(keys: Iterable[tuple[int, str]]) -> dict[str, array[int]]:
    """Words repeat, so each is cut up once."""
    by_word, by_start, by_gram = (defaultdict[str, array[int]](lambda: array("I")) for _ in "123")
    for rank, key in keys:
        by_start[key[:LONGEST_ASCII_BEGINNING]].append(rank)
        for word in key.split():
            by_word[word].append(rank)
    for texts, grams_of in ((by_word, _runs), (by_start, _beginnings)):
        for text, ranks in texts.items():
            for gram in grams_of(text):
                by_gram[gram].extend(ranks)
    return by_gram


def _write_grams(version: int, bitmaps: Mapping[str, BitMap]) -> None:
    """In batches by size, since one row may be as large as thousands of others."""
    batch, size = [], 0
    for done, gram in enumerate(sorted(bitmaps), 1):
        batch.append((version, gram, ranks := bitmaps[gram].serialize()))
        size += len(ranks)
        if size > BYTES_PER_WRITE or done == len(bitmaps):
            database.insert(SearchGram, "version_id gram ranks", batch)
            batch, size = [], 0


def build(version: int) -> None:
    """Once for a version. The terms that curators add to it later are searched one by one."""
    newest = "SELECT COALESCE(MAX(id), 0) FROM kg_membership WHERE version_id = :version"
    [(last,)] = database.select(newest, version=version)
    bitmaps, terms = defaultdict[str, BitMap](BitMap), bytearray()
    for rows in database.chunks(
        database.stream(_RANKED, version=version, last=last), TERMS_AT_ONCE
    ):
        keys = enumerate((key.lower() for _, key in rows), len(terms) // _TERM.size)
        for gram, ranks in _ranks_by_gram(keys).items():
            bitmaps[gram].update(ranks)
        terms += b"".join(_TERM.pack(term) for term, _ in rows)
    _write_grams(version, bitmaps)
    size = TERMS_PER_PAGE * _TERM.size
    pages = ((version, n // size, bytes(terms[n : n + size])) for n in range(0, len(terms), size))
    database.insert(SearchPage, "version_id number terms", pages)
    with database.writing():
        database.execute(
            "UPDATE kg_graphversion SET last_indexed_member = :last WHERE id = :version",
            last=last,
            version=version,
        )


def _longest_runs(word: str) -> set[str]:
    runs = _runs(word)
    return runs - {part for run in runs for part in (run[1:], run[:-1])}


def _worth_reading(runs_by_word: Sequence[set[str]], sizes: Mapping[str, int]) -> Iterator[str]:
    """The rarest run of each word, and then their next rarest ones while those are small."""
    in_turns = sorted(
        (turn, sizes[run], run)
        for runs in runs_by_word
        for turn, run in enumerate(sorted(runs, key=lambda run: (sizes[run], run)))
    )
    total = 0
    for turn, size, run in in_turns:
        if not turn or total + size <= BYTES_PER_QUERY:
            total += size
            yield run


def candidates(version: int, words: Sequence[str]) -> Candidates:
    """`words` are one or more, in lower case."""
    runs_by_word, beginning = [*map(_longest_runs, words)], _beginnings(" ".join(words))[-1]
    runs = set[str]().union(*runs_by_word)
    of_grams = "SELECT gram, {} FROM kg_searchgram WHERE version_id = :version AND gram IN :grams"
    sizes = dict(database.select(of_grams.format("LENGTH(ranks)"), version=version, grams=runs))
    if runs - sizes.keys():
        return Candidates(BitMap(), BitMap())
    chosen = {*_worth_reading(runs_by_word, sizes), beginning}
    rows = database.select(of_grams.format("ranks"), version=version, grams=chosen)
    bitmaps = {gram: BitMap.deserialize(ranks) for gram, ranks in rows}
    begin = bitmaps.pop(beginning, BitMap())
    containing = BitMap.intersection(*bitmaps.values())
    return Candidates(containing, containing & begin)


def terms_at(version: int, ranks: Iterable[int]) -> list[int]:
    places = [divmod(rank, TERMS_PER_PAGE) for rank in ranks]
    pages = dict(
        database.select(
            "SELECT number, terms FROM kg_searchpage"
            " WHERE version_id = :version AND number IN :numbers",
            version=version,
            numbers={number for number, _ in places},
        )
    )
    return [_TERM.unpack_from(pages[number], n * _TERM.size)[0] for number, n in places]


def terms_added_since(version: int, words: Sequence[str]) -> list[int]:
    """Those that the index lacks and that hold every word."""
    [(last,)] = database.select(
        "SELECT COALESCE(MAX(last_indexed_member), 0) FROM kg_graphversion WHERE id = :version",
        version=version,
    )
    rows = database.select(
        """SELECT t.id, t.key FROM kg_membership m CROSS JOIN kg_term t
        WHERE m.version_id = :version AND m.id > :last AND t.id = m.term_id""",
        version=version,
        last=last,
    )
    return [term for term, key in rows if holds(key, words)]


def holds(key: str, words: Iterable[str]) -> bool:
    return all(map(key.lower().__contains__, words))
