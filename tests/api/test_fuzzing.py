"""schemathesis sends valid and invalid requests to every operation, among real rows."""

import os
import re

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.api.calls import Caller, operations, rolled_back

EXAMPLES = int(os.environ.get("TERMLOOM_FUZZ_EXAMPLES", 6))
SEED = int(os.environ.get("TERMLOOM_FUZZ_SEED", 0))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
FUZZING = settings(
    max_examples=EXAMPLES,
    phases=[Phase.generate],
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture
def described(settings):
    """As with Django's test client, a request must not close the test's connection."""
    settings.ALLOWED_HOSTS = ["localhost"]
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/schema/", get_wsgi_application())
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def _fuzz(operation, example, secret):
    real_ids = dict(zip(re.findall(r"{(\w+)}", operation.path), map(str, example.ids), strict=True))
    real = {} if "files" in example.data else example.data
    modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

    @seed(SEED)
    @FUZZING
    @given(st.one_of(modes), st.integers(0, 3), st.integers(0, 2 ** len(real) - 1))
    def send(case, keeps_ids, mask):
        """Made-up values alone would seldom get past "not found"."""
        if keeps_ids < 3:
            case.path_parameters = real_ids
        kept = {name: value for n, (name, value) in enumerate(real.items()) if not mask >> n & 1}
        for part in (case.body, case.query if case.method == "GET" else None):
            if isinstance(part, dict):
                part.update(kept)
        response = case.call(headers={"Authorization": f"Bearer {secret}"})
        case.validate_response(response, checks=CHECKS)
        answered.append(response.status_code)

    answered = []
    with rolled_back():
        send()
    return answered


@pytest.fixture
def secrets(world):
    return {
        role: Caller(getattr(world, role)).secret
        for role in ("viewer", "annotator", "curator", "admin")
    }


def test_no_request_makes_the_server_fail_or_depart_from_its_document(examples, secrets, described):
    reached = set()
    for name, example in examples.items():
        method, path, _ = operations()[name]
        role = "admin" if name == "rule" else example.role
        if min(_fuzz(described[path][method], example, secrets[role])) < 300:
            reached.add(name)
    assert len(reached) > 0.8 * len(examples), examples.keys() - reached
