"""Copies a project's annotations into StudioAnswer rows, whether or not they can count yet."""

from collections import Counter
from typing import Any

from curation.label_studio import people
from curation.label_studio.questions import Questions, subject_of
from curation.label_studio.remote import Json, Remote, RemoteTask
from curation.models.label_studio import StudioAccount, StudioAnswer, StudioProject
from kg import database, jobs
from kg.readers.files import is_text


def _number(person: Any) -> int | None:
    """A person comes as a number or as an object."""
    return person["id"] if isinstance(person, dict) else person


def _doubt(annotation: Json, task: RemoteTask) -> str:
    """Label Studio lets anyone edit or copy anyone's annotation."""
    author = _number(annotation["completed_by"])
    if _number(annotation.get("updated_by")) not in (None, author):
        return "Someone else edited it last. It counts once its author has updated it."
    if any(
        other["id"] == annotation.get("parent_annotation")
        and _number(other["completed_by"]) != author
        for other in task.annotations
    ):
        return "It is a copy of another person's annotation."
    return ""


def _storable(value: Any) -> Any:
    """Label Studio keeps whatever it is sent, and PostgreSQL's JSON takes no null character."""
    match value:
        case dict():
            return {_storable(key): _storable(each) for key, each in value.items()}
        case list():
            return list(map(_storable, value))
        case str() if not is_text(value):
            return "".join(c if is_text(c) else "\ufffd" for c in value)
    return value


def fetch(
    reporter: jobs.Reporter, studio: Remote, project: StudioProject, questions: Questions
) -> Counter[str]:
    """Nothing is stored until all has been read, or unread answers would look deleted."""
    assert project.number is not None
    counts, seen = Counter[str](), set[int]()
    newest: dict[tuple[str, int], tuple[tuple[str, int], int, Json]] = {}
    for task in studio.tasks(project.number):
        reporter.progress(len(seen), project.tasks)
        if (subject := subject_of(project, task)) is None:
            counts["tasks_from_elsewhere"] += 1
            continue
        seen.add(task.id)
        for each in task.annotations:
            if each.get("was_cancelled"):
                counts["skipped"] += 1
            elif (author := _number(each["completed_by"])) is not None:
                given = {name: task.data.get(name) for name in questions.asked} | {
                    "result": each["result"] or [],
                    "seconds": max(each.get("lead_time") or 0, 0),
                    "doubt": _doubt(each, task),
                }
                found = (each["updated_at"], each["id"]), task.id, _storable(given)
                newest[subject, author] = max(found, newest.get((subject, author), found))
    accounts = _accounts(studio, project, {author for _, author in newest})
    answers = {(s, accounts[author].pk): found[1:] for (s, author), found in newest.items()}
    _store(project, answers, seen)
    project.tasks = len(seen)
    return counts


def _accounts(
    studio: Remote, project: StudioProject, authors: set[int]
) -> dict[int, StudioAccount]:
    """Someone who has left Label Studio is no longer listed there, but keeps their answers."""
    answered = project.answers.exclude(task=None).values("account")
    earlier = StudioAccount.objects.filter(pk__in=answered).values_list("number", "email")
    return people.accounts(dict.fromkeys(authors, "") | dict(earlier) | studio.emails())


def _store(
    project: StudioProject, answers: dict[tuple[str, int], tuple[int, Json]], tasks: set[int]
) -> None:
    """An answer is deleted only if its task is still there: clearing out tasks retracts nothing."""
    changed = []
    for row in project.answers.iterator():
        gone = (row.task, None if row.task in tasks else row.given)
        task, given = answers.pop((row.subject, row.account_id), gone)
        if given and row.given:  # More time spent on the same answer does not change it.
            given["seconds"] = row.given["seconds"]
        if (task, given) != (row.task, row.given):
            row.task, row.given = task, given
            changed.append(row)
    changed += [
        StudioAnswer(project=project, subject=subject, account_id=account, task=task, given=given)
        for (subject, account), (task, given) in answers.items()
    ]
    for chunk in database.chunks(changed, 100):
        with database.writing():
            for row in chunk:
                row.save()
