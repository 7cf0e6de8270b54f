"""A project here, and its counterpart in Label Studio."""

from collections.abc import Iterator
from contextlib import contextmanager

from curation.label_studio import connection
from curation.label_studio.pairs import Pairs
from curation.label_studio.passages import Passages
from curation.label_studio.questions import Questions
from curation.label_studio.remote import Remote, RemoteProject
from curation.models.label_studio import StudioProject
from kg import database, jobs

JOB_KIND = "label_studio"


def questions_of(project: StudioProject) -> Questions:
    return Passages(project, project.gold_set) if project.gold_set else Pairs(project)


@contextmanager
def transfer() -> Iterator[Remote]:
    """One push or pull at a time, or two could each add what neither had seen."""
    with jobs.lock("label-studio"), connection.opened() as studio:
        yield studio


def counterpart(studio: Remote, project: StudioProject) -> RemoteProject | None:
    found = studio.find_project(project.marker)
    if (number := found.id if found else None) != project.number:
        with database.writing():
            # Another project's tasks may have the same ids, and must not pass for emptied ones.
            project.answers.update(task=None)
            project.number, project.tasks = number, 0
            project.save(update_fields=["number", "tasks"])
    return found
