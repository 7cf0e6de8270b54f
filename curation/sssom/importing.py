"""Importing SSSOM as a curator's answers or as pairs to review, and taking an import back."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation import log, queue
from curation.answering import Details
from curation.models import Decision, ImportedMapping, ReviewItem, Status
from curation.sssom import queueing, reading, resolving
from curation.sssom.resolving import Skipped, Unknown
from curation.synonyms import answers
from curation.verdicts import Verdict
from kg import database, jobs
from kg.errors import UserError
from kg.graph import store
from kg.importing.batches import nothing_in
from kg.models import Job
from kg.readers.unpacking import read_all
from kg.text.keys import MAX_TERM_LENGTH
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

Mode = ImportedMapping.Mode
KIND = "sssom"
ROWS_PER_BATCH = 10
SHOWN_LINES = 5
# The chance of "same" that the queue starts from, for a row that has no confidence.
CHANCES = {Verdict.SAME: 0.9, Verdict.UNSURE: 0.5}
LEAST_CHANCE = 0.1
_TURNED = {Verdict.BROADER: Verdict.NARROWER, Verdict.NARROWER: Verdict.BROADER}


def create_sssom_import(
    user: User | None, files: Sequence[str], mode: str = Mode.REVIEW, min_confidence: float = 0
) -> Job:
    """Decisions need a `user`, whose answers they become."""
    if mode not in Mode.values:
        raise UserError(_("Import mappings as {modes}.").format(modes=" or as ".join(Mode.values)))
    if user:
        require(user, Role.CURATOR)
    elif mode == Mode.DECISIONS:
        raise UserError(_("Decisions need a curator to answer for them. Name one with --user."))
    if not 0 <= min_confidence <= 1:
        raise UserError(_("The least confidence is a number from 0 to 1."))
    arguments = {"files": list(files), "mode": str(mode), "min_confidence": min_confidence}
    return jobs.create(
        KIND, f"Import SSSOM as {Mode(mode).label.lower()}", import_sssom, user, **arguments
    )


def sample(files: list[str], **options: Any) -> Iterator[Sequence[str]]:
    yield "Line", "Subject", "Verdict", "Object"
    for row in read_all(files, reading.read):
        subject, target = (" ".join(filter(None, end[:2])) for end in (row.subject, row.object))
        yield str(row.line), subject, row.verdict or "none", target


def import_sssom(
    reporter: jobs.Reporter, files: list[str], mode: str, min_confidence: float
) -> dict[str, Any]:
    """Nothing is written unless every file can be read. Repeating it goes on where it stopped."""
    reporter.step(gettext_noop("Reading"))
    if not (rows := list(read_all(files, reading.read))):
        raise nothing_in(files, "mappings")
    # These come first, so that other rows can speak of the terms that they add.
    rows.sort(key=lambda row: not _may_add_a_term(row))
    reporter.step(gettext_noop("Importing"))
    outcomes, skipped = Counter[str](), Counter[str]()
    lines: dict[str, list[str]] = {}
    for done, chunk in enumerate(database.chunks(rows, ROWS_PER_BATCH)):
        with store.graph_lock() as version:
            if version is None:
                raise UserError("There is no graph yet. An admin has to start a run first.")
            for row in chunk:
                try:
                    outcomes[_import_row(reporter.job, version, row, mode, min_confidence)] += 1
                except Skipped as reason:
                    skipped[str(reason)] += 1
                    if skipped[str(reason)] <= SHOWN_LINES:
                        lines.setdefault(str(reason), []).append(f"{row.file}, line {row.line}")
        reporter.progress(done * ROWS_PER_BATCH, len(rows))
        database.let_others_write()
    return {
        "mappings": len(rows),
        **outcomes,
        "left_out": dict(skipped),
        "notes": [f"Left out {why}, such as {'; '.join(own)}." for why, own in lines.items()],
    }


def _may_add_a_term(row: reading.Row) -> bool:
    return row.verdict == Verdict.SAME and bool(row.subject.id) != bool(row.object.id)


def _import_row(job: Job, version: int, row: reading.Row, mode: str, min_confidence: float) -> str:
    """Returns what came of it."""
    if row.verdict is None:
        raise Skipped("rows whose predicate is no verdict about two terms")
    if row.verdict == Verdict.UNSURE and mode == Mode.DECISIONS:
        raise Skipped("close, related and xref matches, which can only be reviewed")
    if row.confidence is not None and row.confidence < min_confidence:
        raise Skipped("rows below the least confidence")
    if ImportedMapping.objects.filter(mode=mode, digest=row.digest).exists():
        return "imported_before"
    first, second = _terms(version, row, mode)
    if first == second:
        raise Skipped("rows whose two ends are one term")
    said = "as a possible match" if row.verdict == Verdict.UNSURE else "as a synonym"
    mapping = ImportedMapping(
        job=job,
        mode=mode,
        digest=row.digest,
        subject=answers.subject_of(first, second),
        left_id=min(first, second),
        right_id=max(first, second),
        chance=_chance(row),
        reason=f"Imported {said if row.verdict in CHANCES else 'as no synonym'} from {row.file}"[
            :100
        ],
        reviewers=row.reviewers,
    )
    if mode == Mode.REVIEW:
        return _ask(version, mapping)
    assert job.author
    verdict = row.verdict if first < second else _TURNED.get(row.verdict, row.verdict)
    return _answer(job.author, mapping, verdict, _comment(row))


def _terms(version: int, row: reading.Row, mode: str) -> list[int]:
    """A bare term that is decided to be an id's synonym joins the graph."""
    found = {}
    for end in sorted([row.subject, row.object], key=lambda end: not end.id):
        try:
            found[end] = resolving.term_for(version, end, trust_label=mode == Mode.REVIEW)
        except Unknown:
            is_new = mode == Mode.DECISIONS and _may_add_a_term(row) and not end.id
            if not is_new or len(end.label) > MAX_TERM_LENGTH:
                raise
            [found[end]] = store.ensure_terms([(end.label, "")])
    return [found[row.subject], found[row.object]]


def _chance(row: reading.Row) -> float:
    if row.verdict == Verdict.SAME and row.confidence is not None:
        return max(row.confidence, LEAST_CHANCE)
    return CHANCES.get(row.verdict or Verdict.UNSURE, LEAST_CHANCE)


def _comment(row: reading.Row) -> str:
    by = f", by {', '.join(row.reviewers)}" if row.reviewers else ""
    return f"Imported from {row.file}{by}. {row.comment}".strip()[: log.MAX_COMMENT_LENGTH]


def _ask(version: int, mapping: ImportedMapping) -> str:
    mapping.save()
    queueing.ask_imported_pairs(version, [mapping.subject])
    [item] = queue.find(version, [mapping.subject])
    return "to_review" if item.state == ReviewItem.State.OPEN else "already_settled"


def _answer(user: User, mapping: ImportedMapping, verdict: str, comment: str) -> str:
    votes = log.votes_on(mapping.subject)
    alike = [vote for vote in votes if vote.answer == verdict]
    # One file must not count as two raters because two people imported it.
    imported = ImportedMapping.objects.filter(judgement__in=[vote.judgement for vote in alike])
    standing = Decision.objects.filter(status=Status.STANDING, verdict=verdict)
    terms = [mapping.left_id, mapping.right_id]
    is_symmetric = verdict not in _TURNED
    if (
        any(vote.author == user.pk for vote in alike)
        or imported.exists()
        or standing.filter(left=terms[0], right=terms[1]).exists()
        or (is_symmetric and standing.filter(left=terms[1], right=terms[0]).exists())
    ):
        return "already_decided"
    if any(vote.author == user.pk and vote.answer != Verdict.UNSURE for vote in votes):
        raise Skipped("pairs that you have answered otherwise")
    judgement = answers.answer_pair(user, mapping.subject, verdict, Details(comment=comment))
    mapping.judgement_id = judgement
    mapping.save()
    status = Decision.objects.values_list("status", flat=True).get(
        judgement=judgement, derived=False
    )
    return str(Status(status).label).replace(" ", "_")


def create_withdrawal(user: User, imported: Job) -> Job:
    require(user, Role.CURATOR)
    if imported.author_id != user.pk and not user.is_admin:
        raise PermissionDenied(
            _("Only the person who imported a file, or an admin, can withdraw it.")
        )
    if imported.is_active or not imported.mappings.exists():
        raise UserError(_("That job is still running, or has nothing left to withdraw."))
    return jobs.create(KIND, f"Withdraw job {imported.pk}", withdraw, user, job_id=imported.pk)


def withdraw(reporter: jobs.Reporter, job_id: int) -> dict[str, Any]:
    """Undo an import's decisions and stop asking its pairs. Curators' own answers to them stay."""
    user, mappings = reporter.job.author, ImportedMapping.objects.filter(job=job_id)
    assert user
    reporter.step(gettext_noop("Withdrawing"))
    done, total = 0, mappings.count()
    while chunk := list(mappings.order_by("-pk")[:ROWS_PER_BATCH]):
        with log.deciding(user):
            for mapping in chunk:
                if mapping.judgement_id:
                    log.undo(user, mapping.judgement_id)
            mappings.filter(pk__in=[mapping.pk for mapping in chunk]).delete()
            queueing.stop_asking([mapping.subject for mapping in chunk])
        reporter.progress(done := done + len(chunk), total)
        database.let_others_write()
    return {"withdrawn": done}
