"""Calling the API as a program does: by an operation's name in the OpenAPI document."""

import re
from contextlib import contextmanager
from functools import cache
from urllib.parse import urlencode

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client

from kg import jobs
from kg.models import Job
from termloom.accounts import tokens
from termloom.api.schema import document


@cache
def operations():
    """(method, path, description) by name."""
    return {
        described["operationId"]: (method, path, described)
        for path, methods in document()["paths"].items()
        for method, described in methods.items()
    }


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def _uploaded(value):
    if isinstance(value, list):
        return [_uploaded(each) for each in value]
    if not isinstance(value, tuple):
        return value
    name, content = value
    return SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())


class Caller:
    """Arguments fill the path in order. Keywords are the query or the body; a file is a tuple."""

    def __init__(self, user=None, scope="write"):
        self.secret = tokens.issue(user, "tests", scope)[1] if user else ""
        headers = {"Authorization": f"Bearer {self.secret}"} if user else {}
        self.client = Client(enforce_csrf_checks=True, headers=headers)

    def send(self, operation, /, *ids, **data):
        (method, path, described), rest = operations()[operation], iter(ids)
        path, send = re.sub(r"{\w+}", lambda _: str(next(rest)), path), getattr(self.client, method)
        [media_type] = described.get("requestBody", {}).get("content", [None])
        if media_type == "multipart/form-data":
            return send(path, {name: _uploaded(value) for name, value in data.items()})
        if media_type:
            body = data if media_type == "application/json" else urlencode(data)
            return send(path, body, content_type=media_type)
        return send(f"{path}?{urlencode(data, doseq=True)}", content_type="application/json")

    def __call__(self, operation, /, *ids, **data):
        response = self.send(operation, *ids, **data)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def refusal(self, operation, /, *ids, **data):
        response = self.send(operation, *ids, **data)
        return response.status_code, response.json()["detail"]

    def rows(self, operation, /, *ids, **query):
        page = self(operation, *ids, **query)
        rows = page["results"]
        while page["next"]:
            page = self.client.get(page["next"]).json()
            rows += page["results"]
        return rows

    def carry_out(self, operation, /, *ids, **data):
        """Start a job, be its worker, and return it as the API then shows it."""
        queued = self(operation, *ids, **data)
        assert queued["status"] == "queued"
        jobs.execute(Job.objects.get(pk=queued["id"]))
        return self("get_job", queued["id"])

    def download(self, job):
        return b"".join(self.send("download", job["id"]).streaming_content)
