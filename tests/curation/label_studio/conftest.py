from contextlib import nullcontext

import pytest

from curation.label_studio import connection, remote
from tests.curation.label_studio.studio import FakeStudio


@pytest.fixture
def studio(db, monkeypatch):
    fake = FakeStudio()
    monkeypatch.setattr(remote, "opened", lambda *_: nullcontext(fake))
    connection.connect(None, "http://studio.invalid", "a-secret-token")
    return fake
