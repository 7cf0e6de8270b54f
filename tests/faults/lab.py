"""A served installation in which a crowd of simulated curators keeps deciding."""

import json
import subprocess
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from http.client import HTTPConnection, HTTPException

from tests.installation import free_port

PATIENCE_SECONDS = 180
NO_ANSWER = "no answer"


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


def inside(installation, *arguments):
    return json.loads(installation.python_says("-m", "tests.faults.inside", *arguments))


class Lab(ExitStack):
    def __init__(self, installation, people=0, tokens=()):
        super().__init__()
        self.installation, self.port = installation, free_port()
        self.tokens = tokens or inside(installation, "fill", people)
        self.acknowledged, self.failures, self.stopping = {}, [], threading.Event()
        self.serve()
        self.crowd = [threading.Thread(target=self._decide, args=[each]) for each in self.tokens]
        self.callback(self.rest)
        for thread in self.crowd:
            thread.start()

    def start(self, *arguments):
        command, quiet = self.installation.command(*arguments), subprocess.DEVNULL
        process = self.enter_context(
            subprocess.Popen(command, env=self.installation.environment, stdout=quiet, stderr=quiet)
        )
        self.callback(process.terminate)
        return process

    def serve(self):
        self.server = self.start("serve", "--port", self.port)

    def call(self, token, path, body=None):
        """Repeats the request until it succeeds, as the pages do. None once the crowd rests."""
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        while not self.stopping.is_set():
            connection, said = (
                HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS),
                NO_ANSWER,
            )
            with suppress(OSError, HTTPException):
                sent = ("GET", None) if body is None else ("POST", json.dumps(body))
                connection.request(sent[0], f"/api/v1/{path}", sent[1], headers)
                content = (response := connection.getresponse()).read()
                if response.status < 300:
                    return json.loads(content)
                said = f"{response.status} {json.loads(content)['detail']}"
            connection.close()
            self.failures.append(said)
            time.sleep(0.2)

    def _decide(self, token):
        while dealt := self.call(token, "queues/synonym/deal/", {"count": 1}):
            subject = dealt["cards"][0]["subject"]
            answer = {"subject": subject, "answer": "same" if hash(subject) % 2 else "different"}
            if line := self.call(token, "answers/", answer):
                self.acknowledged[line["id"]] = subject

    def work(self, judgements):
        wanted = len(self.acknowledged) + judgements
        until(lambda: len(self.acknowledged) >= wanted)

    def rest(self):
        self.stopping.set()
        for thread in self.crowd:
            thread.join()

    def reckon(self, installation=None, acknowledged=None):
        self.rest()
        found = inside(installation or self.installation, "count")
        stored, promised = found["judgements"], acknowledged or self.acknowledged
        return {
            "acknowledged": len(promised),
            "lost": sum(pk not in stored.get(subject, ()) for pk, subject in promised.items()),
            "doubled": sum(len(own) > 1 for own in stored.values()),
            "not_in_the_graph": len(found["unapplied"]),
            "said": dict(Counter(each for each in self.failures if each != NO_ANSWER)),
            "exports": found["exports"],
        }
