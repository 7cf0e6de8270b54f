"""What the two kinds of project have in common."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol

from django.utils.translation import gettext_noop

from curation.label_studio.remote import Json, RemoteTask
from curation.models.label_studio import StudioAnswer, StudioProject
from kg.annotated.records import Losses
from termloom.accounts.models import User

KEY = "termloom_key"
ALTERED = gettext_noop("The task's text is not the one that Termloom has for it.")


class Question(NamedTuple):
    subject: str
    data: Json
    raters: int  # how many people should answer it in Label Studio
    suggestion: list[Json]  # as a prediction's result
    score: float = 0


class Questions(Protocol):
    title: str
    asked: tuple[str, ...]  # the fields of a task's data that an answer is about
    left_out: Losses  # what the answers taken held that Termloom has no place for

    def settings(self, tasks: Collection[RemoteTask]) -> Json:
        """The project's labelling config, instructions and number of raters."""

    def open(self, limit: int) -> Iterator[Question]:
        """What still needs an answer, the most useful first."""

    def take(self, answer: StudioAnswer, given: Json, user: User) -> None:
        """Make `given` count as the user's, in place of what the answer said before."""

    def withdraw(self, answer: StudioAnswer, user: User) -> None:
        """Make the answer count no longer."""


def key_of(project: StudioProject, subject: str) -> str:
    return f"{project.key.hex}/{subject}"


def subject_of(project: StudioProject, task: RemoteTask) -> str | None:
    """None for a task that was not pushed to this project."""
    prefix, _, subject = str(task.data.get(KEY)).partition("/")
    is_sound = 0 < len(subject) <= 100 and subject.isprintable()
    return subject if prefix == project.key.hex and is_sound else None
