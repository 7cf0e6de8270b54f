"""The groups that need no model: shared ids, spelling variants and defined abbreviations."""

from collections import defaultdict
from collections.abc import Container, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from kg.graph.partition import Partition, qualified
from kg.text.code_mixing import GENE_WORDS, symbol_of
from kg.text.keys import bag_key, is_acronym, is_symbol, language_of, uninverted, variant_key


class Term(NamedTuple):
    text: str
    sense: str = ""
    codes: Sequence[Sequence[str]] = ()  # (vocabulary, id)
    mentions: int = 0
    long_form: int | None = None  # the row of the term that this one abbreviates


def _join(partition: Partition, rows_by_key: dict[Hashable, list[int]]) -> None:
    for rows in rows_by_key.values():
        leaders = rows[:1]
        for row in rows[1:]:
            leader = next((x for x in leaders if not partition.codes_clash(x, row)), None)
            if leader is None:
                leaders.append(row)
            else:
                partition.merge(leader, row)


def vocabulary_groups(terms: Sequence[Term]) -> Partition:
    partition = Partition(range(len(terms)))
    by_code: dict[Hashable, list[int]] = defaultdict(list)
    for row, term in enumerate(terms):
        partition.add_codes(row, term.codes)
        for vocabulary, code in term.codes:
            by_code[qualified(vocabulary, code)].append(row)
    _join(partition, by_code)
    return partition


def certain_groups(terms: Sequence[Term]) -> Partition:
    partition = vocabulary_groups(terms)
    by_variant: dict[Hashable, list[int]] = defaultdict(list)
    for row, term in enumerate(terms):
        if term.sense:
            continue
        symbol = term.text if term.text.isascii() else symbol_of(term.text, GENE_WORDS)
        for spelling in dict.fromkeys([term.text, uninverted(term.text), symbol]):
            by_variant[variant_key(spelling) or spelling].append(row)
    for key, rows in by_variant.items():
        if len(rows) < 2 or len(coded := [row for row in rows if terms[row].codes]) < 2:
            continue
        # A spelling that fits two listed concepts is neither's for certain, if they share a
        # vocabulary or it is a mere symbol.
        is_short = any(is_symbol(terms[row].text) for row in coded)
        if any(
            partition.codes_clash(coded[0], row)
            or (is_short and not partition.together(coded[0], row))
            for row in coded[1:]
        ):
            by_variant[key] = [row for row in rows if not terms[row].codes]
    _join(partition, by_variant)
    for row, term in enumerate(terms):
        if term.long_form is not None:
            partition.merge(term.long_form, row)
    return partition


def roots_of(partition: Partition) -> np.ndarray:
    """For a partition of a table's rows."""
    return np.fromiter(partition.root.values(), np.int64, len(partition.root))


def is_comparable(term: Term, languages: Container[str] = ("en",)) -> bool:
    """Whether a vector says anything about the term's meaning."""
    return not term.sense and not is_acronym(term.text) and language_of(term.text) in languages


def representatives(terms: Sequence[Term], partition: Partition, language: str = "en") -> list[int]:
    """One row for each wording in each group, so that variants do not crowd out neighbours."""
    chosen: dict[tuple[int, str], int] = {}
    ranked = sorted(range(len(terms)), key=lambda r: (-terms[r].mentions, ", " in terms[r].text))
    for row in ranked:
        if is_comparable(terms[row], [language]):
            chosen.setdefault((partition.root[row], bag_key(terms[row].text)), row)
    return sorted(chosen.values())
