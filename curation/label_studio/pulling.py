"""Pulling fetches the answers, then makes each count. One that cannot is kept and tried again."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation.label_studio import connection, projects
from curation.label_studio.fetching import fetch
from curation.label_studio.questions import Questions
from curation.models.label_studio import StudioAnswer, StudioProject
from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.models import Job
from termloom.accounts.access import require_unless_command
from termloom.accounts.models import Role, User

UNLINKED = "The account is linked to nobody."
NO_LONGER_ALLOWED = gettext_noop(
    "The person it is credited to may no longer do this work in Termloom."
)


def create_pull(admin: User | None, project: StudioProject | None = None) -> Job:
    """Without a project, all of them."""
    require_unless_command(admin, Role.ADMIN)
    connection.require_connected()
    if not pushed().exists():
        raise UserError(_("Nothing has been pushed to Label Studio yet."))
    title = f"Pull {project or 'all answers'} from Label Studio"
    arguments = {
        "project_id": project and project.pk,
        "gold_set_id": project and project.gold_set_id,
    }
    return jobs.create(projects.JOB_KIND, title, pull, admin, **arguments)


def pushed() -> QuerySet[StudioProject]:
    """Each with how many of its answers are `counted`, and how many `held`."""
    begun = StudioProject.objects.exclude(number=None, pushed_at=None).select_related("gold_set")
    return begun.order_by("pk").annotate(
        counted=Count("answers", filter=Q(answers__taken__isnull=False)),
        held=Count("answers", filter=Q(answers__problem__gt="")),
    )


def held_back() -> QuerySet[StudioAnswer]:
    held = StudioAnswer.objects.exclude(problem="").order_by("pk")
    return held.select_related("account", "project__gold_set")


def pull(
    reporter: jobs.Reporter, project_id: int | None, gold_set_id: int | None
) -> dict[str, Any]:
    """`gold_set_id` only lists the job on its set's page."""
    counts, notes = Counter(dict.fromkeys(["new", "changed", "withdrawn", "held_back"], 0)), []
    with projects.transfer() as studio:
        chosen = list(pushed().filter(pk=project_id) if project_id else pushed())
        for project in chosen:
            questions = projects.questions_of(project)
            reporter.step(f"Reading {project}")
            if projects.counterpart(studio, project):
                counts.update(fetch(reporter, studio, project, questions))
            else:
                notes.append(
                    f"Label Studio no longer has the project for {project}. "
                    "What was pulled stays, and a push makes the project again."
                )
            reporter.step(f"Taking in {project}")
            counts.update(_take_in(reporter, project, questions))
            notes += [f"Left out: {what} ({n:,})." for what, n in questions.left_out.items()]
            project.pulled_at = timezone.now()
            project.save(update_fields=["tasks", "pulled_at"])
    return {**counts, "notes": notes + _reasons(chosen)}


def _take_in(reporter: jobs.Reporter, project: StudioProject, questions: Questions) -> Counter[str]:
    answers = project.answers
    rightly_credited = Q(credited__isnull=False, credited=F("account__user"))
    current = rightly_credited & Q(given__isnull=False, given=F("taken"))
    empty = Q(given__isnull=True, taken__isnull=True)
    answers.filter(current | empty).exclude(problem="").update(problem="")
    kept = answers.filter(rightly_credited, given__isnull=False)
    stale = answers.filter(taken__isnull=False).exclude(pk__in=kept)
    # Withdrawals go first, as they may clear the way for other answers.
    counts = _apply(reporter, stale, _withdraw, questions)
    waiting = answers.filter(given__isnull=False).exclude(pk__in=answers.filter(current))
    return counts + _apply(reporter, waiting.exclude(pk__in=stale), _take, questions)


def _apply(
    reporter: jobs.Reporter,
    answers: QuerySet[StudioAnswer],
    step: Callable[[StudioAnswer, Questions], str],
    questions: Questions,
) -> Counter[str]:
    """A step and the note that it was taken commit together, so nothing ever counts twice."""
    counts, ids = Counter[str](), list(answers.order_by("pk").values_list("pk", flat=True))
    for done, pk in enumerate(ids):
        reporter.progress(done, len(ids))
        row = StudioAnswer.objects.filter(pk=pk)
        try:
            with store.graph_lock():
                answer = row.select_related("account__user").get()
                outcome, answer.problem = step(answer, questions), ""
                answer.save()
        except (UserError, PermissionDenied) as error:
            outcome = "held_back"
            row.update(problem=str(error) if isinstance(error, UserError) else NO_LONGER_ALLOWED)
        counts[outcome] += 1
    return counts


def _withdraw(answer: StudioAnswer, questions: Questions) -> str:
    assert answer.credited is not None
    questions.withdraw(answer, answer.credited)
    answer.taken = answer.credited = None
    return "withdrawn"


def _take(answer: StudioAnswer, questions: Questions) -> str:
    if (user := answer.account.user) is None:
        raise UserError(UNLINKED)
    assert answer.given is not None
    if answer.given["doubt"]:
        raise UserError(answer.given["doubt"])
    questions.take(answer, answer.given, user)
    outcome = "changed" if answer.taken else "new"
    answer.taken, answer.credited = answer.given, user
    return outcome


def _reasons(chosen: Sequence[StudioProject]) -> list[str]:
    """Without emails, as everyone can read a job's result."""
    held = held_back().filter(project__in=chosen).order_by("problem")
    return [
        f"{count:,} held back. {problem}"
        for problem, count in held.values_list("problem").annotate(Count("pk"))
    ]
