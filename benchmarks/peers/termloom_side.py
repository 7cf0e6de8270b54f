"""Termloom's part: the requests that its pages send, and the API for imports and exports."""

import json
import re
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import requests

from benchmarks import generated_queue
from benchmarks.peers import items
from tests.installation import PASSWORD, Installation

CURATORS = 8
POLL_SECONDS = 0.05
FORM = "application/x-www-form-urlencoded"


def installed(home, copy_of=None):
    """On SQLite, and with as many threads as the libraries choose."""
    installation = Installation(home, url="")
    installation.environment.pop("OMP_NUM_THREADS", None)
    if copy_of:
        copy_of.copy(home)
    return installation


@contextmanager
def serving(installation):
    """Yields the address once the first page has come."""
    with installation.serving() as url:
        Browser(url).request("/sign-in/")
        yield url.rstrip("/")


def publishing(installation, pairs):
    """A process that publishes a generated graph with this many pairs in its queue."""
    return subprocess.Popen(
        [sys.executable, "-m", generated_queue.__name__, str(pairs), installation.home],
        env=installation.environment | {"DJANGO_SETTINGS_MODULE": "termloom.settings"},
        stdout=subprocess.DEVNULL,
    )


def home_with(pairs, folder):
    """A home with people and a queue, to be copied. It is made only if the folder lacks it."""
    home, draft = folder / f"home-{pairs}", folder / f"draft-{secrets.token_hex(4)}"
    if not home.exists():
        if pairs:
            if publishing(installed(draft, home_with(0, folder)), pairs).wait():
                raise SystemExit("The queue could not be generated.")
        else:
            installation = installed(draft)
            installation.add_user("admin", "admin")
            for number in range(CURATORS):
                installation.add_user(f"curator{number}", "curator")
        draft.rename(home)
    return home


class Browser:
    """Keeps cookies and follows redirects. Each request has a new connection, as for the peer."""

    def __init__(self, url):
        self.address, self.cookies = urlsplit(url).netloc, {}

    def sign_in(self, name):
        self.request("/sign-in/")
        self.request("/sign-in/", urlencode({"username": name, "password": PASSWORD}))
        return self

    def request(self, path, body=None, content_type=FORM, headers=()):
        connection = HTTPConnection(self.address)
        sent = dict(headers) | {
            "Cookie": "; ".join(map("=".join, self.cookies.items())),
            "X-CSRFToken": self.cookies.get("csrftoken", ""),
            "Content-Type": content_type,
        }
        connection.request("GET" if body is None else "POST", path, body, sent)
        response = connection.getresponse()
        page = response.read().decode()
        connection.close()
        for cookie in response.headers.get_all("Set-Cookie", ()):
            self.cookies.update([cookie.partition(";")[0].split("=", 1)])
        if response.status == 302:
            return self.request(response.headers["Location"])
        if response.status != 200:
            raise OSError(f"{path} gave status {response.status}: {page[:200]}")
        return page


class Deck:
    """One curator's review page."""

    def __init__(self, browser, judge):
        self.browser, self.judge = browser, judge
        self.hand = self._cards("/review/")

    def _cards(self, path, body=None):
        page = self.browser.request(path, body, headers={"HX-Request": "true"})
        return re.findall(r'"subject" value="(.+?)"', page)

    def step(self):
        subject = self.hand[0]
        form = {"subject": subject, "answer": self.judge(subject), "in_hand": self.hand}
        self.hand = self.hand[1:] + self._cards("/review/answer/", urlencode(form, True))
        if not self.hand:
            raise SystemExit("The queue ran out. Choose a larger size.")
        return subject


class Editor:
    """One annotator's editor: accept the suggestions, finish, and open the next text."""

    def __init__(self, browser, gold_set):
        self.browser = browser
        self._open(f"/gold/{gold_set}/next/", "")

    def _open(self, path, form):
        page = self.browser.request(path, form)
        self.work = json.loads(re.search(r'application/json">(\{"revision".*?)</script>', page)[1])

    def step(self):
        key, marks = self.work["key"], [[*mark, "", ""] for mark in self.work["suggestions"]]
        edit = json.dumps({"token": secrets.token_hex(8), "add": marks, "seconds": 1})
        saved = self.browser.request(f"{self.work['url']}?expect=1", edit, "application/json")
        form = {"revision": json.loads(saved)["revision"], "no_entities": "" if marks else "on"}
        self._open(f"/gold/ratings/{key}/finish/", urlencode(form))
        return key


class TermloomSide:
    """A server whose queue has `size` pairs, and that gets a gold set of as many texts."""

    def __init__(self, installation, url, size):
        self.installation, self.url, self.size = installation, url, size
        token = installation.run("token", "create", "admin", "--scope", "write")["token"]
        self.api = requests.Session()
        self.api.trust_env, self.api.headers["Authorization"] = False, f"Bearer {token}"

    def call(self, method, path, **options):
        response = self.api.request(method, f"{self.url}/api/v1/{path}", **options)
        if not response.ok:
            raise SystemExit(f"{path} gave status {response.status_code}: {response.text[:300]}")
        return response

    def job(self, number):
        job = self.call("GET", f"jobs/{number}/").json()
        if job["error"]:
            raise SystemExit(f"{job['title']} failed: {job['error']}")
        return job

    def finished(self, path, **options):
        job = self.call("POST", path, **options).json()
        while job["status"] != "finished":
            time.sleep(POLL_SECONDS)
            job = self.job(job["id"])
        return job

    def curator(self, number, judge=items.from_a_truth):
        return Deck(Browser(self.url).sign_in(f"curator{number}"), judge)

    def _import(self, files, **options):
        uploads = [("files", (f"tasks-{n}.json", file)) for n, file in enumerate(files)]
        data = {"name": "Texts"} | options
        return self.finished("imports/gold/", data=data, files=uploads)["result"]

    def import_suggestions(self, files):
        """Returns how many texts have a suggestion."""
        result = self._import(files, as_suggestions=True)
        self.gold_set = result["gold_set"]
        return result["added_or_changed"]

    def annotator(self):
        self.call("PATCH", f"gold-sets/{self.gold_set}/", json={"annotators": ["curator0"]})
        return Editor(Browser(self.url).sign_in("curator0"), self.gold_set)

    def finish_all(self, files):
        self._import(files, annotator="everyone")

    def export(self):
        job = self.finished(f"gold-sets/{self.gold_set}/export/", json={"format": "label-studio"})
        return self.call("GET", f"jobs/{job['id']}/download/").content
