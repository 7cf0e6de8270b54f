"""What the synonym models learn from: the vocabularies' concepts, as decisions changed them."""

import zlib
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from curation.grouping import arrange
from curation.verdicts import APART, Statement, Verdict
from kg.graph.members import Member
from kg.text.keys import term_key
from mlpipeline.synonyms.certain import Term, certain_groups, is_comparable

HELD_OUT_SHARE = 0.2
MOST_HELD_OUT_TERMS = 10_000


class Decided(NamedTuple):
    verdict: str
    left: str
    left_sense: str
    right: str | None
    right_sense: str | None


class Example(NamedTuple):
    text: str
    label: int
    held_out: bool


def label_terms(
    seeds: Sequence[Term], decisions: Iterable[Decided], languages: Container[str] = ("en",)
) -> tuple[list[Example], list[tuple[str, str]]]:
    """The labelled terms, and the pairs of them that curators judged.

    A seed with no id is left out, because nothing says what its synonyms are. Whole concepts
    are held out for calibration, never one that a decision is about.
    """
    terms = list(seeds)
    rows = {(term_key(term.text), term.sense): row for row, term in enumerate(terms)}

    def row_of(text: str, sense: str) -> int:
        row = rows.setdefault((term_key(text), sense), len(terms))
        if row == len(terms):
            terms.append(Term(text, sense))
        return row

    statements, rejected = [], set()
    for verdict, left, left_sense, right, right_sense in decisions:
        if verdict == Verdict.NOT_A_TERM:
            rejected.add(row_of(left, left_sense))
        elif right is not None and verdict in {Verdict.SAME, *APART}:
            statements.append(
                Statement(verdict, row_of(left, left_sense), row_of(right, right_sense or ""))
            )
    start = certain_groups(terms).root
    members = {
        row: Member(row, term.text, start[row], codes=[list(code) for code in term.codes])
        for row, term in enumerate(terms)
    }
    judged = {row for statement in statements for row in statement.terms}
    usable = {
        row
        for row, t in enumerate(terms)
        if (t.codes or row in judged) and is_comparable(t, languages)
    } - rejected
    groups: dict[int, list[int]] = defaultdict(list)
    label_of = arrange(members, statements).root
    for row in sorted(usable):
        groups[label_of[row]].append(row)

    share = min(HELD_OUT_SHARE, MOST_HELD_OUT_TERMS / max(len(usable), 1))
    examples = []
    for label, group in groups.items():
        texts = list(dict.fromkeys(terms[row].text.lower() for row in group))
        drawn = zlib.crc32(min(texts).encode()) < share * 2**32
        examples += [Example(text, label, drawn and judged.isdisjoint(group)) for text in texts]
    pairs = [s.terms for s in statements if usable.issuperset(s.terms)]
    return examples, [(terms[a].text.lower(), terms[b].text.lower()) for a, b in pairs]
