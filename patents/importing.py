"""Starting an import of patents, and its preview with the codes of all its files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from kg import jobs
from kg.errors import UserError
from kg.importing import checked_name, previews
from kg.importing.batches import nothing_in
from kg.importing.corpora import import_texts
from kg.models import Job, Source
from patents.codes import CodeFilter, filter_options, subclasses
from patents.readers import read_patents
from patents.sifting import Intake, sift
from termloom.accounts.models import User

CHARTED_CODES = 40


def create_import(name: str, files: Sequence[str], author: User | None = None, **codes: str) -> Job:
    """`codes` are the arguments of `filter_options`."""
    name, options = checked_name(name), filter_options(**codes)
    title = f"Import patents {name}"
    return jobs.create("import", title, import_patents, author, name=name, files=files, **options)


def import_patents(
    reporter: jobs.Reporter, name: str, files: list[str], keep: str, exclude: str
) -> dict[str, Any]:
    sieve = partial(sift, wanted=CodeFilter.parse(keep, exclude))
    return import_texts(reporter, name, read_patents(files), nothing_in(files, "patents"), [sieve])


def previewed(job: Job) -> Job:
    previews.previewing(job, sample)
    job.function = jobs.path_of(look)
    job.save()
    return job


def is_patent_import(job: Job) -> bool:
    return job.function in (jobs.path_of(look), jobs.path_of(import_patents))


def filter_again(user: User, job: Job, **codes: str) -> Job:
    if not is_patent_import(job):
        raise UserError(_("This is not an import of patents."))
    return previews.read_again(user, job, **filter_options(**codes))


def sample(files: list[str], **unused: str) -> Iterator[Sequence[str]]:
    yield _("Number"), _("Date"), _("Codes"), _("Assignees"), _("Title"), _("Text")
    for found in read_patents(files):
        facts, body = found.facts, found.text[found.title_length :].strip()
        codes, assignees = " ".join(subclasses(facts.codes)), "; ".join(facts.assignees)
        yield found.identifier, str(facts.date or ""), codes, assignees, facts.title, body


def look(reporter: jobs.Reporter, preview: dict[str, Any], **arguments: Any) -> dict[str, Any]:
    """The first rows, and what the import would do with all of them."""
    first_rows = previews.look(reporter, preview, **arguments)
    reporter.step(_("Counting the codes"))
    corpus = Source.objects.filter(kind=Source.Kind.CORPUS, name=arguments["name"])
    intake = Intake(corpus.values_list("pk", flat=True).first())
    for found in read_patents(arguments["files"]):
        intake.note(found)
        reporter.progress(intake.read, 0)
    intake.choose(CodeFilter.parse(arguments["keep"], arguments["exclude"]))
    every, kept = Counter[str](), Counter[str]()
    for number, objection in intake.verdicts.items():
        own = subclasses(intake.applications.facts(number).codes)
        every.update(own)
        kept.update(() if objection else own)
    return (
        first_rows
        | intake.figures()
        | {
            "applications": len(intake.verdicts),
            "passing": sum(not objection for objection in intake.verdicts.values()),
            "documents": len(intake.chosen),
            "left_out": dict(+intake.left_out),
            "codes": _commonest(every),
            "kept_codes": _commonest(kept),
        }
    )


def _commonest(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda row: (-row[1], row[0]))[:CHARTED_CODES]
