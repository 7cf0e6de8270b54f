"""Decisions about terms and boundaries as rules for marking text. No database here."""

from collections.abc import Iterable, Iterator, Mapping

from curation.verdicts import Statement, Verdict
from kg.text.rules import Rule
from kg.text.spans import Span


def anchor(statement: Statement) -> int | None:
    """The term at whose places a decision may change the marks, if there is one."""
    if statement.verdict == Verdict.BOUNDARY:
        return statement.right
    is_own = statement.verdict == Verdict.IS_TERM and not statement.derived
    return statement.left if is_own else None


def rules_of(
    statements: Iterable[Statement], texts: Mapping[int, str], *, by_type: bool
) -> Iterator[Rule]:
    """Marks are labelled with their type, or else with their term's id."""
    for s in statements:
        if s.verdict == Verdict.BOUNDARY:
            marks = [
                Span(start, end, type_ if by_type else str(term))
                for start, end, term, type_ in s.value["marks"]
            ]
            yield Rule(s.value["passage"], marks, *s.value["place"])
        elif anchor(s):
            label = s.value[-1] if by_type else str(s.left)
            yield Rule(texts[s.left], [Span(0, len(texts[s.left]), label)])
        elif s.verdict == Verdict.NOT_A_TERM and s.left in texts:
            yield Rule(texts[s.left], None)
