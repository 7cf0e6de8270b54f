"""Which of an import's patents enter the corpus: one text for each application that passes."""

import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext as _

from kg import database, jobs
from kg.importing.corpora import RECORDED
from kg.models import CorpusDocument, Import
from kg.readers import reports
from kg.readers.texts import Text
from patents import numbers, register
from patents.codes import CodeFilter
from patents.models import Publication
from patents.readers.records import Facts, Patent

NO_FILTER = CodeFilter()


class Version(NamedTuple):
    """A text of a publication: one that the corpus lists, or the nth that the files hold."""

    number: str
    hash: str
    fullness: int
    place: int


def _preference(version: Version) -> tuple[int, tuple[str, str]]:
    return -version.fullness, register.earliest_first(version.number)


class Intake:
    """Takes note of an import's patents without their texts, and then chooses among them."""

    def __init__(self, corpus: int | None) -> None:
        self.corpus = corpus
        self.facts, self.fullness = register.stored(corpus)
        self.before = {n: (facts, self.fullness[n]) for n, facts in self.facts.items()}
        self.named: set[str] = set()
        self.offered: list[Version] = []
        self.read = 0
        self.chosen: set[int] = set()  # places among those offered
        self.outdated: list[int] = []  # listings
        self.verdicts: dict[str, str] = {}  # by number, one an application: the filter's objection
        self.left_out = Counter[str]()
        self.described = self.waiting = 0

    def note(self, found: Patent) -> None:
        number, self.read = found.identifier, self.read + 1
        self.named.add(number)
        self.facts[number] = self.facts.get(number, Facts()).updated(found.facts)
        if found.text:
            self.offered.append(Version(number, found.hash, found.fullness, len(self.offered)))

    def _listed(self) -> tuple[dict[str, list[Version]], set[tuple[str, str]]]:
        """The corpus's texts by application, and those that it has had and taken out."""
        rows = CorpusDocument.objects.filter(corpus=self.corpus or 0, added_by__finished=True)
        standing, removed = defaultdict(list), set()
        columns = "pk", "document__identifier", "document__text_hash", "removed_by__finished"
        for listing, identifier, text_hash, is_removed in rows.values_list(*columns):
            number = numbers.number_in(identifier)
            if is_removed:
                removed.add((number, text_hash))
            else:
                fullness = self.fullness.get(identifier, 0)
                version = Version(number, text_hash, fullness, listing)
                standing[self.applications.key(number)].append(version)
        return standing, removed

    def choose(self, wanted: CodeFilter) -> None:
        self.applications = register.Applications(self.facts)
        (standing, removed), offered = self._listed(), defaultdict(list)
        for version in self.offered:
            offered[self.applications.key(version.number)].append(version)
        for key, number in {self.applications.key(n): n for n in sorted(self.named)}.items():
            objection = self.verdicts[number] = wanted.objection(
                self.applications.facts(number).codes
            )
            if not offered[key]:
                self.described += bool(standing[key])
                self.waiting += not standing[key]
            elif objection:
                self.left_out[_(objection)] += 1
            else:
                fresh = [v for v in offered[key] if (v.number, v.hash) not in removed]
                taken = self._take(fresh, standing[key])
                others = _("further publications or copies of an application")
                self.left_out[others] += len(offered[key]) - taken

    def _take(self, offered: list[Version], standing: list[Version]) -> bool:
        """The fullest text, and of equals the earliest publication and the newer copy."""
        # A text that came another way, such as with a gold set, is never replaced.
        if not offered or not all(version.fullness for version in standing):
            return False
        best = min([*offered, *standing], key=_preference)
        if not any(best is version for version in offered):
            return False
        self.chosen.add(best.place)
        self.fullness[best.number] = best.fullness
        self.outdated += [version.place for version in standing if version[:2] != best[:2]]
        return True

    def figures(self) -> dict[str, int]:
        without_text = {"texts_described": self.described, "waiting_for_text": self.waiting}
        return {"publications": self.read} | {k: n for k, n in without_text.items() if n}

    def store(self, batch: Import) -> int:
        """Returns how many publications the corpus has learnt something about."""
        now = {n: (self.facts[n], self.fullness.get(n, 0)) for n in sorted(self.named)}
        rows = [
            (batch.pk, n, full, *facts[:-2], list(facts.assignees), list(facts.codes))
            for n, (facts, full) in now.items()
            if (facts, full) != self.before.get(n)
        ]
        database.insert(Publication, f"added_by_id number fullness {' '.join(Facts._fields)}", rows)
        for chunk in database.chunks(self.outdated):
            batch.removed += CorpusDocument.objects.filter(pk__in=chunk).update(removed_by=batch)
        return len(rows)


def sift(
    reporter: jobs.Reporter,
    batch: Import,
    texts: Iterable[Text],
    figures: Counter[str],
    wanted: CodeFilter = NO_FILTER,
) -> Iterator[Text]:
    """Other texts pass at once. Patents wait in a file, as the last row may bear on the first."""
    intake = None
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=settings.TERMLOOM_HOME) as waiting:
        for text in texts:
            if not isinstance(text, Patent):
                yield text
                continue
            intake = intake or Intake(batch.source_id)
            intake.note(text)
            if text.text:
                row = text.identifier, text.text, text.title_length
                print(json.dumps(row, ensure_ascii=False), file=waiting)
            reporter.progress(intake.read, 0)
        if not intake:
            return
        intake.choose(wanted)
        for reason, count in intake.left_out.items():
            reports.skip(reason, count)
        figures.update(intake.figures())
        # A filter that lets nothing through leaves no empty corpus behind.
        if intake.chosen or intake.waiting or batch.source.imports.filter(finished=True).exists():
            figures[RECORDED] = intake.store(batch)
        reporter.step(_("Storing"))
        waiting.seek(0)
        for place, line in enumerate(waiting):
            if place in intake.chosen:
                yield Text(*json.loads(line))
