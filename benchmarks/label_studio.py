"""Label Studio in its default set-up, with a project of pairs to judge."""

from tests import label_studio_server

PAIR_FORM = """<View><Text name="left" value="$left"/><Text name="right" value="$right"/>
<Choices name="verdict" toName="left"><Choice value="same"/><Choice value="different"/></Choices>
</View>"""


class PairProject(label_studio_server.LabelStudio):
    def load_pairs(self, pairs):
        self.project = self.call("/api/projects/", {"title": "Pairs", "label_config": PAIR_FORM})
        tasks = [{"left": left, "right": right} for left, right in pairs]
        self.call(f"/api/projects/{self.project['id']}/import", tasks)
        self._next()

    def _next(self):
        """The call that its labelling page makes."""
        self.task = self.call(f"/api/dm/actions?id=next_task&project={self.project['id']}", {})

    def decide_and_next(self, judge):
        choice = {"from_name": "verdict", "to_name": "left", "type": "choices"}
        result = [choice | {"value": {"choices": [judge(self.task["id"])]}}]
        self.call(f"/api/tasks/{self.task['id']}/annotations/", {"result": result, "lead_time": 1})
        self._next()


def serving(venv, folder):
    return label_studio_server.serving(venv, folder, PairProject)
