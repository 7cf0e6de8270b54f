"""Label Studio's part: the calls that its own pages make."""

import json
import sqlite3
from contextlib import closing, contextmanager
from itertools import batched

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
        admin.database = folder / "data" / "label_studio.sqlite3"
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
        self.admin, self.team = admin, team
        self.pairs = self._project(f"{size} pairs", PAIR_FORM)
        self.texts = self._project(f"{size} texts", SPAN_FORM)
        terms, pairs = generated_queue.generate(size)
        tasks = [{"left": terms[a], "right": terms[b]} for a, b in pairs]
        for batch in batched(tasks, items.TASKS_PER_FILE, strict=False):
            admin.call(f"/api/projects/{self.pairs}/import", batch)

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
        replies = (self.admin.send(f"/api/projects/{self.texts}/import", file) for file in files)
        return sum(json.loads(reply)["prediction_count"] for reply in replies)

    def annotator(self):
        self.admin.call(f"/api/projects/{self.texts}/", {"model_version": "bc5cdr"}, "PATCH")
        return Stream(self.team[0], self.texts, lambda task: task["predictions"][0]["result"])

    def finish_all(self):
        """Not timed. Its own action for this would take minutes, so the rows are copied."""
        with closing(sqlite3.connect(self.admin.database, timeout=60)) as database, database:
            own = {"task_id": "p.task_id", "result": "p.result", "id": "NULL", "prediction": "'{}'"}
            own["unique_id"] = "lower(hex(randomblob(16)))"
            names = [row[1] for row in database.execute("PRAGMA table_info(task_completion)")]
            database.execute(
                f"""INSERT INTO task_completion
                SELECT {", ".join(own.get(name, f'a."{name}"') for name in names)}
                FROM (SELECT * FROM task_completion WHERE project_id = :project LIMIT 1) a,
                prediction p JOIN task t ON t.id = p.task_id
                WHERE t.project_id = :project AND NOT t.is_labeled""",
                {"project": self.texts},
            )
            database.execute(
                "UPDATE task SET is_labeled = 1, total_annotations = 1 WHERE project_id = ?",
                [self.texts],
            )

    def export(self):
        return self.admin.send(f"/api/projects/{self.texts}/export?exportType=JSON")
