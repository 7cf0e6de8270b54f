"""What a corpus knows about its patents, and which publications are of one application."""

from collections import defaultdict
from collections.abc import Mapping
from functools import reduce

from patents import numbers
from patents.models import Publication
from patents.readers.records import Facts


def stored(corpus: int | None) -> tuple[dict[str, Facts], dict[str, int]]:
    """By number: its facts, and the fullness of its text."""
    rows = Publication.objects.filter(added_by__source=corpus or 0, added_by__finished=True)
    facts, fullness = {}, {}
    columns = rows.order_by("pk").values_list("number", "fullness", *Facts._fields)
    for number, full, application, date, title, family, assignees, codes in columns:
        facts[number] = Facts(application, date, title, family, tuple(assignees), tuple(codes))
        fullness[number] = full
    return facts, fullness


def earliest_first(number: str) -> tuple[str, str]:
    """Orders one application's publications: A before B."""
    return numbers.kind_of(number), number


class Applications:
    def __init__(self, facts: Mapping[str, Facts]) -> None:
        self.filed_as = {numbers.stem(n): f.application for n, f in facts.items() if f.application}
        self.publications: dict[str, list[Facts]] = defaultdict(list)
        for number in sorted(facts, key=earliest_first, reverse=True):
            self.publications[self.key(number)].append(facts[number])

    def key(self, number: str) -> str:
        stem = numbers.stem(number)
        return f"application {self.filed_as[stem]}" if stem in self.filed_as else stem

    def facts(self, number: str) -> Facts:
        """Those of all the application's publications, with the day when it first came out."""
        own = self.publications.get(self.key(number), [])
        first = min((each.date for each in own if each.date), default=None)
        return reduce(Facts.updated, own, Facts())._replace(date=first)
