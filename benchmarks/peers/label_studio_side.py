"""Label Studio's part: the calls that its own pages make."""

import json
from contextlib import contextmanager

from benchmarks import generated_queue
from benchmarks.peers import items
from tests import label_studio_server

CHOICES = "".join(f'<Choice value="{verdict}"/>' for verdict in items.VERDICTS)
PAIR_FORM = f"""<View><Text name="left" value="$left"/><Text name="right" value="$right"/>
<Choices name="verdict" toName="left">{CHOICES}</Choices></View>"""
LABELS = "".join(f'<Label value="{label}"/>' for label in items.LABELS)
SPAN_FORM = f"""<View><Labels name="label" toName="text">{LABELS}</Labels>
<Text name="text" value="$text"/></View>"""


@contextmanager
def serving(venv, folder, token):
    """Yields once the first page has come."""
    with label_studio_server.serving(venv, folder, token=token) as admin:
        admin.opener.open(f"{admin.url}/user/login/").close()
        yield admin


class Stream:
    """One person's labelling page. `result_for` gives their annotation of a task."""

    def __init__(self, client, project, result_for):
        self.client, self.project, self.result_for = client, project, result_for
        self.task = self._next()

    def _next(self):
        return self.client.call(f"/api/dm/actions?id=next_task&project={self.project}", {})

    def step(self):
        task = self.task or self._next()
        annotation = {"result": self.result_for(task), "lead_time": 1}
        self.client.call(f"/api/tasks/{task['id']}/annotations/", annotation)
        self.task = None  # If fetching fails, the next step must not submit this task again.
        self.task = self._next()
        return task["id"]


class LabelStudioSide:
    """A project of pairs and a project of texts, each with `size` tasks."""

    def __init__(self, admin, team, size):
        self.admin, self.team, self.task_ids = admin, team, []
        self.pairs = self._project(f"{size} pairs", PAIR_FORM)
        self.texts = self._project(f"{size} texts", SPAN_FORM)
        terms, pairs = generated_queue.generate(size)
        tasks = [{"left": terms[a], "right": terms[b]} for a, b in pairs]
        admin.call(f"/api/projects/{self.pairs}/import", tasks)

    def _project(self, title, form):
        return self.admin.call("/api/projects/", {"title": title, "label_config": form})["id"]

    def curator(self, number):
        judge = items.every_other()
        choice = {"from_name": "verdict", "to_name": "left", "type": "choices"}
        return Stream(
            self.team[number],
            self.pairs,
            lambda task: [choice | {"value": {"choices": [judge(task)]}}],
        )

    def import_suggestions(self, files):
        """Returns how many tasks have a suggestion."""
        path = f"/api/projects/{self.texts}/import?return_task_ids=true"
        replies = [json.loads(self.admin.send(path, file)) for file in files]
        self.task_ids = [reply["task_ids"] for reply in replies]
        return sum(reply["prediction_count"] for reply in replies)

    def annotator(self):
        self.admin.call(f"/api/projects/{self.texts}/", {"model_version": "bc5cdr"}, "PATCH")
        return Stream(self.team[0], self.texts, lambda task: task["predictions"][0]["result"])

    def finish_all(self):
        for ids in self.task_ids:
            self.admin.call(
                f"/api/dm/actions?id=predictions_to_annotations&project={self.texts}",
                {"selectedItems": {"all": False, "included": ids}},
            )

    def export(self):
        return self.admin.send(f"/api/projects/{self.texts}/export?exportType=JSON")
