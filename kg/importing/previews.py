"""An import's first rows, shown before it starts. The same job then goes on to import."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import islice
from shutil import rmtree
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from kg import jobs
from kg.errors import UserError
from kg.importing.batches import nothing_in
from kg.models import Job
from kg.readers import reports
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

ROWS, CELL_LENGTH = 10, 240
LIFETIME = timedelta(days=7)

# Takes the importer's arguments. Yields a header, then rows.
Sampler = Callable[..., Iterator[Sequence[str]]]


def previewing(
    job: Job, sampler: Sampler, formats: Iterable[str] = (), role: Role = Role.ADMIN
) -> Job:
    """Turns an import that has not started into its preview. `role` may go on with it."""
    job.arguments["preview"] = {
        "then": {"kind": job.kind, "function": job.function},
        "sampler": jobs.path_of(sampler),
        "formats": list(formats),
        "role": role,
    }
    job.kind, job.function = Job.PREVIEW, jobs.path_of(look)
    job.save()
    forgotten = Job.objects.filter(kind=Job.PREVIEW, ended_at__lt=timezone.now() - LIFETIME)
    for old in forgotten:
        rmtree(old.uploads, ignore_errors=True)
    return job


def look(reporter: jobs.Reporter, preview: dict[str, Any], **arguments: Any) -> dict[str, Any]:
    reporter.step(gettext_noop("Reading the first rows"))
    with reports.collecting() as report:
        header, *rows = islice(import_string(preview["sampler"])(**arguments), ROWS + 1)
    if not rows:
        raise nothing_in(arguments["files"], "rows")
    return {
        "files": [{"name": name} | facts for name, facts in report.files.items()],
        "header": header,
        "rows": [[Truncator(cell).chars(CELL_LENGTH) for cell in row] for row in rows],
        "skipped": dict(report.skipped),
    }


def _requeued(user: User, job: Job, **fields: Any) -> Job:
    if job.author != user:
        raise PermissionDenied(_("Only the person who uploaded the files can import them."))
    require(user, Role(job.arguments["preview"]["role"]))
    if not job.uploads.is_dir():
        raise UserError(_("The uploaded files are gone. Upload them again."))
    fresh: dict[str, Any] = {
        "status": Job.Status.QUEUED,
        "result": {},
        "error": "",
        "ended_at": None,
    }
    waiting = Job.objects.filter(pk=job.pk, kind=Job.PREVIEW).exclude(status__in=Job.ACTIVE)
    if waiting.update(cancel_requested=False, **fresh, **fields):
        jobs.enqueue(job)
    job.refresh_from_db()
    return job


def read_again(user: User, job: Job, **options: str) -> Job:
    """`options` are the format and, for a corpus, the columns."""
    if not job.is_preview:
        raise UserError(_("This import has started already."))
    if options.get("file_format", "") not in ["", *job.arguments["preview"]["formats"]]:
        raise UserError(_("This import has no such format."))
    known = {name: value for name, value in options.items() if name in job.arguments}
    return _requeued(user, job, arguments=job.arguments | known)


def confirm(user: User, job: Job) -> Job:
    """Confirming twice imports once."""
    if not job.is_preview:
        return job
    arguments = dict(job.arguments)
    then = arguments.pop("preview")["then"]
    return _requeued(user, job, arguments=arguments, **then)
