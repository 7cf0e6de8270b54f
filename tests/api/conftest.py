from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from curation.label_studio import remote
from tests.api.calls import Caller
from tests.api.examples import examples_in
from tests.api.world import add_work, with_graph


@pytest.fixture(autouse=True)
def studio(monkeypatch):
    """Stands in for Label Studio, so that no address in a request is ever contacted."""
    stand_in = SimpleNamespace(emails=lambda: {1: "curator@example.org"})
    monkeypatch.setattr(remote, "opened", lambda *given: nullcontext(stand_in))


@pytest.fixture
def world(db, write):
    return with_graph(write)


@pytest.fixture
def api(world):
    return Caller(world.curator)


@pytest.fixture
def examples(world):
    return examples_in(add_work(world))
