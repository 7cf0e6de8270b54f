"""Label Studio in memory, with the quirks of the real one, and the steps that tests share."""

import copy
import itertools

from curation.label_studio import people, pulling, pushing
from curation.label_studio.remote import SETTINGS, RemoteProject, RemoteTask
from curation.models import Rating
from kg import jobs


class FakeStudio:
    def __init__(self):
        self.people = {1: "ann@example.org", 2: "bob@example.org"}
        self.projects, self.by_project, self.ids = {}, {}, itertools.count(1)

    def emails(self):
        return dict(self.people)

    def find_project(self, marker):
        marked = (pk for pk, settings in self.projects.items() if marker in str(settings))
        return next((RemoteProject(pk, dict(self.projects[pk])) for pk in marked), None)

    def create_project(self, **settings):
        pk = next(self.ids)
        self.projects[pk], self.by_project[pk] = dict.fromkeys(SETTINGS, "") | settings, []
        return RemoteProject(pk, settings)

    def update_project(self, project, **settings):
        self.projects[project] |= settings

    def tasks(self, project):
        return copy.deepcopy(self.by_project[project])

    def add_tasks(self, project, tasks):
        overlap = self.projects[project]["maximum_annotations"]
        for task in tasks:
            predictions = [each | {"id": next(self.ids)} for each in task["predictions"]]
            made = RemoteTask(next(self.ids), task["data"], overlap, [], [], predictions)
            self.by_project[project].append(made)

    def set_overlap(self, task, overlap):
        for tasks in self.by_project.values():
            tasks[:] = [t._replace(overlap=overlap) if t.id == task else t for t in tasks]

    def add_prediction(self, task, prediction):
        [found] = (each for each in self.all_tasks if each.id == task)
        found.predictions.append(prediction | {"id": next(self.ids)})

    def delete_prediction(self, prediction):
        for task in self.all_tasks:
            task.predictions[:] = [each for each in task.predictions if each["id"] != prediction]

    @property
    def all_tasks(self):
        return [task for tasks in self.by_project.values() for task in tasks]

    def task(self, text):
        return next(task for task in self.all_tasks if text in task.data.values())

    def annotate(self, text, author, result, **fields):
        made = {"id": next(self.ids), "completed_by": author, "result": result, "updated_at": ""}
        self.task(text).annotations.append(made | fields)
        return self.task(text).annotations[-1]


def span(start, end, label="gene", **value):
    value |= {"start": start, "end": end, "labels": [label]}
    return {"from_name": "label", "to_name": "text", "type": "labels", "value": value}


def verdict(choice):
    value = {"choices": [choice]}
    return [{"from_name": "verdict", "to_name": "left", "type": "choices", "value": value}]


def push(gold_set=None, limit=0):
    return jobs.execute(pushing.create_push(None, gold_set, limit))


def pull():
    """Without the counts that are zero."""
    return {name: value for name, value in jobs.execute(pulling.create_pull(None)).items() if value}


def link(name, user):
    people.link(None, people.named(f"{name}@example.org"), user)


def finished_spans():
    finished = Rating.objects.exclude(finished_at=None)
    return sorted((rating.rater.name, rating.spans) for rating in finished)


def reasons():
    return " ".join(answer.problem for answer in pulling.held_back())
