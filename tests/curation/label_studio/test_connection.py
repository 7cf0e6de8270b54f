import json
import stat
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from curation.label_studio import connection, people, remote
from kg import jobs
from kg.errors import UserError
from kg.models import Job
from tests.curation.label_studio.studio import push, span
from tests.gold_sets import make_set

TOKEN = "a-secret-token"


@pytest.fixture
def server():
    """Gives every request its `reply`, and notes the paths asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            started.paths.append(self.path)
            if started.reply:
                self.send_response(started.reply[0])
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(started.reply[1].encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as started:
        started.paths, started.url = [], f"http://127.0.0.1:{started.server_port}"
        threading.Thread(target=started.serve_forever, args=[0.01]).start()
        yield started
        started.shutdown()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, json.dumps({"detail": f"Bad {TOKEN}"})), "refused the access token"),
        ((500, json.dumps({"detail": f"Bad {TOKEN}"})), "HTTP 500: Bad …"),
        ((307, ""), "did not answer as Label Studio"),
        ((200, f"<html>{TOKEN}"), "did not answer as Label Studio"),
        ((200, '{"hello": 1}'), "did not answer as Label Studio"),
        (None, "Check that it is running"),
    ],
)
def test_a_failure_is_told_without_the_token_and_nothing_is_retried(reply, message, server):
    server.reply = reply
    with pytest.raises(UserError, match=message) as raised:
        connection.connect(None, server.url, TOKEN)
    assert TOKEN not in "".join(traceback.format_exception(raised.value))
    assert len(server.paths) == 1 and connection.address() == ""


@pytest.mark.parametrize(
    ("url", "token"),
    [
        ("", TOKEN),
        ("ftp://studio.invalid", TOKEN),
        ("http://me:password@studio.invalid", TOKEN),
        ("http://studio.invalid/?token=1", TOKEN),
        ("http://studio.invalid:99999", TOKEN),
        ("http://other.invalid", ""),
        ("http://other.invalid", "two\nlines-of-text"),
    ],
)
def test_a_bad_address_or_token_leaves_the_connection_as_it_was(url, token, studio):
    with pytest.raises(UserError):
        connection.connect(None, url, token)
    assert connection.address() == "http://studio.invalid"


def test_only_admins_reach_the_bridge(studio, curator, signed_in):
    client = signed_in(curator)
    paths = [reverse(f"label_studio_{name}") for name in ("connect", "disconnect", "push", "pull")]
    paths.append(reverse("label_studio_link", args=[people.listed()[0].pk]))
    assert {client.post(path).status_code for path in paths} == {403}
    assert client.get(reverse("label_studio")).status_code == 403 and connection.address()


def test_the_page_pushes_links_and_pulls_and_never_shows_the_token(studio, admin, signed_in, home):
    client, gold_set = signed_in(admin), make_set(admin, [admin], ["BRCA1", "TP53"])

    def run(name, **data):
        client.post(reverse(f"label_studio_{name}"), data)
        return jobs.execute(Job.objects.latest("pk"))

    assert run("push", gold_set=gold_set.pk)["added"] == 2
    studio.annotate("BRCA1", 1, [span(0, 5)])
    studio.annotate("TP53", 1, [span(0, 4, "planet")])
    assert run("pull")["held_back"] == 2
    assert "not linked" in client.get(reverse("label_studio")).text
    account = people.named("ann@example.org")
    client.post(reverse("label_studio_link", args=[account.pk]), {"user": admin.pk})
    assert run("pull")["new"] == 1
    page = client.get(reverse("label_studio")).text
    assert "a label that the set does not have" in page
    assert TOKEN not in page + str(list(Job.objects.values()))
    [file] = (path for path in home.rglob("*") if path.is_file() and TOKEN in path.read_text())
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    client.post(reverse("label_studio_disconnect"))
    assert not file.exists()


def test_without_the_extra_page_and_command_say_how_to_get_it(admin, signed_in, monkeypatch):
    monkeypatch.setattr(remote, "find_spec", lambda name: None)
    assert "[label-studio]" in signed_in(admin).get(reverse("label_studio")).text
    for command in ("push_label_studio --synonyms", "pull_label_studio", "connect_label_studio x"):
        with pytest.raises(CommandError, match=r"pip install .*\[label-studio\]"):
            call_command(*command.split())


@pytest.mark.django_db
def test_there_is_no_default_address(monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_URL", "http://studio.invalid")
    with pytest.raises(UserError, match="No Label Studio is connected"):
        push()


def test_an_email_that_two_accounts_have_needs_the_number(studio, curator):
    people.accounts({7: "ann@example.org"})
    with pytest.raises(CommandError, match="Several accounts"):
        call_command("link_label_studio", "ann@example.org", "curator")
    call_command("link_label_studio", "ann@example.org:7", "curator")
    assert people.listed().get(user=curator).number == 7


def test_an_empty_queue_makes_no_project(studio):
    with pytest.raises(UserError, match="Nothing in the synonym queue"):
        push()
    assert not studio.projects
