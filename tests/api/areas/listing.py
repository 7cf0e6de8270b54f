"""How an operation and a page are listed for the tests that walk all routes."""

from typing import NamedTuple


class Example(NamedTuple):
    role: str
    ids: tuple
    data: dict


class Page(NamedTuple):
    """The lowest role that may GET it, and POST to it. Without the latter, POST reads."""

    reads: str | None
    writes: str | None = None
    ids: tuple = ()


def _examples_for(role):
    return lambda *ids, **data: Example(role, ids, data)


viewer, annotator, curator, admin = map(_examples_for, ("viewer", "annotator", "curator", "admin"))
