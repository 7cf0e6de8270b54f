"""A throwaway Label Studio on loopback, in its default set-up with telemetry off."""

import json
import os
import secrets
import subprocess
import time
from contextlib import contextmanager, suppress
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from tests.installation import PASSWORD, free_port

START_LIMIT_SECONDS = 240
VENV = Path(__file__).parents[1] / ".venv" / "label-studio"
# Label Studio looks for Redis on localhost and has no switch for that, so its unused queues are
# aimed at a file that does not exist.
SETTINGS = """\
from core.settings.base import *
for _queue in RQ_QUEUES.values():
    _queue["UNIX_SOCKET_PATH"] = BASE_DATA_DIR + "/no-redis.sock"
from label_studio.core.settings.label_studio import *
"""
# Its migrations take most of a first start. This makes the tables straight from its models,
# some of which only the checks import.
WITHOUT_MIGRATIONS = """
MIGRATION_MODULES = {app.rpartition(".")[2]: None for app in INSTALLED_APPS}
"""
QUICK_START = """\
from django.core.management import call_command
from label_studio import server
server._setup_env()
call_command("migrate", run_syncdb=True, skip_checks=False, verbosity=0)
server.main()
"""
QUIET = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "CONVERTER_DOWNLOAD_RESOURCES": "false",
}


class LabelStudio:
    def __init__(self, url, token):
        self.url, self.token, self.opener = url, token, build_opener(ProxyHandler({}))

    def call(self, path, payload=None, method=None):
        body = None if payload is None else json.dumps(payload).encode()
        return json.loads(self.send(path, body, method) or "null")

    def send(self, path, body=None, method=None):
        headers = {"Content-Type": "application/json", "Authorization": f"Token {self.token}"}
        with self.opener.open(Request(self.url + path, body, headers, method=method)) as response:
            return response.read()

    def sign_up(self, email):
        """A client for a new account, made through the sign-up form."""
        cookies = CookieJar()
        visit = build_opener(ProxyHandler({}), HTTPCookieProcessor(cookies)).open
        visit(f"{self.url}/user/signup/").close()
        [csrf] = (cookie.value for cookie in cookies if cookie.name == "csrftoken")
        form = {"email": email, "password": PASSWORD, "csrfmiddlewaretoken": csrf}
        visit(f"{self.url}/user/signup/", urlencode(form).encode()).close()
        with visit(f"{self.url}/api/current-user/token") as response:
            return LabelStudio(self.url, json.load(response)["token"])


def installed():
    """The virtual environment that has Label Studio, or None."""
    venv = Path(os.environ.get("TERMLOOM_TEST_LABEL_STUDIO", VENV))
    return venv if (venv / "bin" / "label-studio").exists() else None


@contextmanager
def serving(venv, folder, *, quick=False, token=None):
    """`quick` is not for timings: it lacks the indexes that only migrations make.

    To start from one folder again, give the same `token` each time.
    """
    folder.mkdir(exist_ok=True)
    (folder / "offline_settings.py").write_text(SETTINGS + WITHOUT_MIGRATIONS * quick)
    port, token = free_port(), token or secrets.token_hex(20)
    environment = QUIET | {
        "PATH": os.defpath,
        "LANG": "C.UTF-8",
        "DJANGO_SETTINGS_MODULE": "offline_settings",
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder / "data"),
        **dict.fromkeys(["HOME", "TMPDIR", "PYTHONPATH"], str(folder)),
    }
    programs = venv.resolve() / "bin"
    command = [
        *([programs / "python", "-c", QUICK_START] if quick else [programs / "label-studio"]),
        "start", "--no-browser",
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
        time.sleep(0.05)
    raise SystemExit(f"Label Studio did not start:\n{log.read_text()[-2000:]}")
