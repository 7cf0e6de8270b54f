import json
import stat
import subprocess
import sys
import zipfile
from http.client import HTTPConnection
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

ROOT = Path(__file__).parents[2]
VISIT_PAGES = """
import sys, django
django.setup()
from django.core.management import call_command
from django.test import Client
from termloom.accounts.models import User
from tests.graphs import publish_graph
from tests.termloom.test_accounts import every_path
call_command("migrate", verbosity=0)
publish_graph([["gout"], ["podagra"]], [("gout", "podagra")])
client = Client(headers={"Host": "localhost"})
client.force_login(User.objects.create(username="admin", role="admin"))
assert sum(client.get(path).status_code == 200 for path in every_path()) > 10
answer = {"subject": "synonym:1:2", "answer": "same"}
assert client.post("/review/answer/", answer).status_code == 200
print(sorted({"torch", "transformers", "faiss"} & sys.modules.keys()))
"""


@pytest.mark.once
def test_the_web_process_never_imports_torch(installation):
    assert installation.python_says("-c", VISIT_PAGES) == "[]\n"


def test_a_first_start_has_its_own_secret_and_says_how_to_get_in(installation):
    with installation.serving(wait_for=r"http://\S+/first-admin/\S+") as link:
        fetch = build_opener(ProxyHandler({})).open
        assert b"Create the first admin" in fetch(link).read()
        health = json.load(fetch(link.partition("first-admin")[0] + "health"))
        assert health == {"status": "ok", "worker": True}
    secret = Path(installation.environment["TERMLOOM_HOME"]) / "secret_key"
    assert len(secret.read_text()) > 50 and stat.S_IMODE(secret.stat().st_mode) == 0o600


@pytest.mark.once
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run", "Import a vocabulary first"),
        ("run --set encoder.stepz=3", "There is no setting 'encoder.stepz'"),
        ("import_corpus absent.txt --name x", "absent.txt: No such file"),
        ("adduser someone --role admin --password-stdin", "required"),
    ],
)
def test_bad_input_gets_one_line_and_a_failing_exit(arguments, message, installation):
    done = installation.attempt(*arguments.split(), "--json")
    assert done.returncode == 1 and done.stdout == ""
    assert message in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.once
def test_the_wheel_holds_every_template_static_file_and_catalogue(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    assets = [*ROOT.glob("templates/**/*.*"), *ROOT.glob("static/**/*.*")]
    wanted = {f"termloom/{path.relative_to(ROOT).as_posix()}" for path in assets}
    wanted |= {f"termloom/locale/zh_Hans/LC_MESSAGES/{name}.mo" for name in ("django", "djangojs")}
    assert len(wanted) > 40 and wanted <= set(zipfile.ZipFile(wheel).namelist())


@pytest.mark.once
def test_behind_https_the_deployment_checks_pass_and_the_proxy_is_believed(installation):
    installation.environment["TERMLOOM_URL"] = "https://kg.example.org"
    checked = installation.attempt("check", "--deploy", "--fail-level=WARNING")
    assert checked.returncode == 0, checked.stderr

    def ask(method="GET", **headers):
        connection = HTTPConnection("127.0.0.1", installation.port)
        connection.request(method, "/sign-in/", headers={"Host": "kg.example.org"} | headers)
        return connection.getresponse()

    with installation.serving(wait_for="https://"):
        served = ask()
        assert served.status == 200 and "Secure" in served.headers["Set-Cookie"]
        assert served.headers["Strict-Transport-Security"].startswith("max-age=31536000")
        plain = ask(**{"X-Forwarded-Proto": "http"})
        assert plain.headers["Location"] == "https://kg.example.org/sign-in/"
        assert ask("POST", **{"Content-Length": str(5 * 2**30)}).status == 413
