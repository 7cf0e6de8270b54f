"""A throwaway Label Studio on loopback, in its default set-up with telemetry off."""

import json
import os
import secrets
import subprocess
import time
from contextlib import contextmanager, suppress
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from tests.installation import PASSWORD, free_port

START_LIMIT_SECONDS = 240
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
        headers = {"Content-Type": "application/json", "Authorization": f"Token {self.token}"}
        body = None if payload is None else json.dumps(payload).encode()
        with self.opener.open(Request(self.url + path, body, headers, method=method)) as response:
            return json.loads(response.read() or "null")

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


@contextmanager
def serving(venv, folder, client_class=LabelStudio, *, quick=False):
    """`quick` is not for timings: it lacks the indexes that only migrations make."""
    folder.mkdir()
    (folder / "offline_settings.py").write_text(SETTINGS + WITHOUT_MIGRATIONS * quick)
    port, token = free_port(), secrets.token_hex(20)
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
    client, log = client_class(f"http://127.0.0.1:{port}", token), folder / "server.log"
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
