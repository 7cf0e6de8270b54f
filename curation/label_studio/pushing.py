"""Pushing brings a project up to date with what Label Studio has, so it can always be repeated."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation.label_studio import connection, people, projects
from curation.label_studio.questions import KEY, Question, Questions, key_of, subject_of
from curation.label_studio.remote import SUGGESTED_BY, Json, Remote, RemoteProject, RemoteTask
from curation.models import GoldSet
from curation.models.label_studio import StudioProject
from kg import database, jobs
from kg.errors import UserError
from kg.models import Job
from termloom.accounts.access import require_unless_command
from termloom.accounts.models import Role, User

MAX_LIMIT = 100_000
MAX_TITLE_LENGTH = 50
TASKS_PER_CALL = 250


def create_push(admin: User | None, gold_set: GoldSet | None, limit: int = 0) -> Job:
    """Without a gold set, the synonym queue. `limit` 0 is all passages, or the best 1,000 pairs."""
    require_unless_command(admin, Role.ADMIN)
    connection.require_connected()
    if not 0 <= limit <= MAX_LIMIT:
        raise UserError(_("Push at most {most:,} tasks.").format(most=MAX_LIMIT))
    title = f"Push {gold_set or 'the synonym queue'} to Label Studio"
    arguments = {"gold_set_id": gold_set and gold_set.pk, "limit": limit}
    return jobs.create(projects.JOB_KIND, title, push, admin, **arguments)


def push(reporter: jobs.Reporter, gold_set_id: int | None, limit: int) -> dict[str, Any]:
    with projects.transfer() as studio:
        if gold_set_id and not GoldSet.objects.filter(pk=gold_set_id).exists():
            raise UserError("The gold set has been deleted.")
        people.accounts(studio.emails())
        project = StudioProject.objects.get_or_create(gold_set_id=gold_set_id)[0]
        questions = projects.questions_of(project)
        reporter.step(gettext_noop("Preparing the tasks"))
        wanted = {}
        for question in questions.open(limit):
            wanted[question.subject] = question
            reporter.progress(len(wanted), 0)
        there = projects.counterpart(studio, project) or _create(studio, project, questions, wanted)
        counts = _Push(reporter, studio, project, there).bring_up_to_date(questions, wanted)
        project.pushed_at = timezone.now()
        project.save(update_fields=["tasks", "pushed_at"])
    return {"project": there.id, "tasks": project.tasks, **counts}


def _create(
    studio: Remote, project: StudioProject, questions: Questions, wanted: Mapping[str, Question]
) -> RemoteProject:
    if not wanted:
        raise UserError(f"Nothing in {project} is waiting for an answer.")
    there = studio.create_project(
        title=f"Termloom: {questions.title}"[:MAX_TITLE_LENGTH],
        description=f"Termloom knows this project by the code {project.marker}.",
        show_annotation_history=False,
        **questions.settings([]),
    )
    project.number = there.id
    project.save(update_fields=["number"])
    return there


def _predictions(question: Question) -> list[Json]:
    prediction = {"model_version": SUGGESTED_BY, "result": question.suggestion}
    return [prediction | {"score": question.score}] if question.suggestion else []


class _Push:
    """It deletes no task, because someone may be at work on it."""

    def __init__(
        self, reporter: jobs.Reporter, studio: Remote, project: StudioProject, there: RemoteProject
    ) -> None:
        self.reporter, self.studio, self.project, self.there = reporter, studio, project, there

    def bring_up_to_date(
        self, questions: Questions, wanted: Mapping[str, Question]
    ) -> dict[str, int]:
        tasks = self._tasks()
        settings = questions.settings([task for _, task in tasks])
        changed = {k: v for k, v in settings.items() if v != self.there.settings[k]}
        if changed:
            self.studio.update_project(self.there.id, **changed)
        known = {subject for subject, _ in tasks}
        new = [question for subject, question in wanted.items() if subject not in known]
        self._add(new)
        if new or changed:  # Label Studio has given these tasks the project's number of raters.
            tasks = self._tasks()
        self.reporter.step(gettext_noop("Updating tasks"))
        updated = 0
        for done, (subject, task) in enumerate(tasks):
            self.reporter.progress(done, len(tasks))
            if subject in wanted and self._update(task, wanted[subject]):
                updated += subject in known
        if not self.there.settings.get("model_version") and any(map(_predictions, wanted.values())):
            self.studio.update_project(self.there.id, model_version=SUGGESTED_BY)
        self.project.tasks = len(tasks)
        return {"added": len(new), "updated": updated, "settings_changed": len(changed)}

    def _tasks(self) -> list[tuple[str, RemoteTask]]:
        self.reporter.step(gettext_noop("Reading the project"))
        found = []
        for task in self.studio.tasks(self.there.id):
            if subject := subject_of(self.project, task):
                found.append((subject, task))
            self.reporter.progress(len(found), 0)
        return found

    def _add(self, new: list[Question]) -> None:
        self.reporter.step(gettext_noop("Adding tasks"))
        for number, chunk in enumerate(database.chunks(new, TASKS_PER_CALL)):
            self.reporter.progress(number * TASKS_PER_CALL, len(new))
            tasks = [
                {
                    "data": each.data | {KEY: key_of(self.project, each.subject)},
                    "predictions": _predictions(each),
                }
                for each in chunk
            ]
            self.studio.add_tasks(self.there.id, tasks)

    def _update(self, task: RemoteTask, question: Question) -> bool:
        """Give a task its suggestion and its number of raters. Returns whether it lacked either."""
        ours = [each for each in task.predictions if each["model_version"] == SUGGESTED_BY]
        current = _predictions(question)
        if is_stale := [p["result"] for p in ours] != [p["result"] for p in current]:
            for prediction in ours:
                self.studio.delete_prediction(prediction["id"])
            for prediction in current:
                self.studio.add_prediction(task.id, prediction)
        if task.overlap != question.raters:
            self.studio.set_overlap(task.id, question.raters)
        return is_stale or task.overlap != question.raters
