"""A throwaway Label Studio on loopback, in its default set-up with telemetry off."""

import json
import os
import secrets
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, Request, build_opener

from tests.installation import free_port

START_LIMIT_SECONDS = 240
# Label Studio looks for Redis on localhost and has no switch for that, so its unused queues are
# aimed at a file that does not exist.
SETTINGS = """\
from core.settings.base import *
for _queue in RQ_QUEUES.values():
    _queue["UNIX_SOCKET_PATH"] = BASE_DATA_DIR + "/no-redis.sock"
from label_studio.core.settings.label_studio import *
"""
QUIET = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "CONVERTER_DOWNLOAD_RESOURCES": "false",
}
PAIR_FORM = """<View><Text name="left" value="$left"/><Text name="right" value="$right"/>
<Choices name="verdict" toName="left"><Choice value="same"/><Choice value="different"/></Choices>
</View>"""


class LabelStudio:
    def __init__(self, url, token):
        self.url, self.token, self.opener = url, token, build_opener(ProxyHandler({}))

    def call(self, path, payload=None):
        headers = {"Content-Type": "application/json", "Authorization": f"Token {self.token}"}
        body = None if payload is None else json.dumps(payload).encode()
        with self.opener.open(Request(self.url + path, body, headers)) as response:
            return json.load(response)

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


@contextmanager
def serving(venv, folder):
    folder.mkdir()
    (folder / "offline_settings.py").write_text(SETTINGS)
    port, token = free_port(), secrets.token_hex(20)
    environment = QUIET | {
        "PATH": os.defpath,
        "LANG": "C.UTF-8",
        "DJANGO_SETTINGS_MODULE": "offline_settings",
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder / "data"),
        **dict.fromkeys(["HOME", "TMPDIR", "PYTHONPATH"], str(folder)),
    }
    command = [
        venv.resolve() / "bin" / "label-studio", "start", "--no-browser",
        "--internal-host", "127.0.0.1", "--port", str(port),
        "--username", "admin@example.org", "--password", secrets.token_hex(12),
        "--user-token", token, "--enable-legacy-api-token",
    ]  # fmt: skip
    client, log = LabelStudio(f"http://127.0.0.1:{port}", token), folder / "server.log"
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command,
            env=environment,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        ) as server,
    ):
        try:
            _wait_for(client, server, log)
            yield client
        finally:
            server.terminate()


def _wait_for(client, server, log):
    deadline = time.monotonic() + START_LIMIT_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            client.version = client.call("/api/version/")["release"]
            return
        time.sleep(0.2)
    raise SystemExit(f"Label Studio did not start:\n{log.read_text()[-2000:]}")
