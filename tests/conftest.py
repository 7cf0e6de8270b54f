import os
from pathlib import Path

import pytest
from django.apps import apps
from django.core.cache import cache
from django.db import transaction
from django.db.models.signals import post_migrate
from django.test import Client

from kg.models import Graph
from termloom.accounts.models import User
from tests import chinese_samples, samples
from tests.installation import Installation


def _starts_processes(item):
    return "installation" in item.fixturenames or hasattr(item.module, "Installation")


def pytest_collection_modifyitems(items):
    for item in items:
        uses_database = "django_db_setup" in item.fixturenames or item.get_closest_marker(
            "django_db"
        )
        if not (uses_database or _starts_processes(item)):
            item.add_marker(pytest.mark.once)
    # The slow files go first, so that the workers finish together.
    slow = {item.path for item in items if _starts_processes(item)}
    items.sort(key=lambda item: (item.path not in slow, item.path))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = (
            "failed",
            f"Nothing may be skipped in CI: {report.longrepr}",
        )
    return report


@pytest.fixture(autouse=True)
def home(settings, tmp_path):
    settings.TERMLOOM_HOME = tmp_path / "home"
    (settings.TERMLOOM_HOME / "locks").mkdir(parents=True)
    cache.clear()
    return settings.TERMLOOM_HOME


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """A test that commits ends by emptying the tables, so the migrations' rows are put back."""
    models = [m for m in apps.get_models() if m._meta.app_label not in ("auth", "contenttypes")]
    with django_db_blocker.unblock():
        starting_rows = {model: list(model.objects.all()) for model in models}

    @transaction.atomic
    def restore(**_):
        if not Graph.objects.exists():
            for model, rows in starting_rows.items():
                model.objects.bulk_create(rows)

    post_migrate.connect(restore, sender=apps.get_app_config("kg"), weak=False)


@pytest.fixture
def committing_db(transactional_db):
    """Real commits, for threads."""


@pytest.fixture
def public_data():
    folder = Path(os.environ.get("TERMLOOM_TEST_DATA", "absent"))
    if not folder.is_dir():
        pytest.skip("set TERMLOOM_TEST_DATA to the folder of public data (see docs/benchmarks.md)")
    return folder


@pytest.fixture
def curator(db):
    return User.objects.create(username="curator", role="curator")


@pytest.fixture
def colleague(db):
    return User.objects.create(username="colleague", role="curator")


@pytest.fixture
def admin(db):
    return User.objects.create(username="admin", role="admin")


@pytest.fixture
def viewer(db):
    return User.objects.create(username="viewer", role="viewer")


@pytest.fixture
def signed_in():
    def client_of(user):
        client = Client()
        client.force_login(user)
        return client

    return client_of


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write_file


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return samples.build_tiny_model(tmp_path_factory.mktemp("tiny-model"))


@pytest.fixture(scope="session")
def tiny_settings(tiny_model):
    return {
        "tagger.model": tiny_model,
        "tagger.steps": 120,
        "tagger.self_training": 0,
        "tagger.train_pieces": True,
        "tagger.max_epochs": 60,
        "tagger.batch_size": 16,
        "tagger.learning_rate": 0.005,
        "encoder.model": tiny_model,
        "encoder.steps": 4,
        "encoder.batch_size": 16,
    }


@pytest.fixture(scope="session")
def chinese_model(tmp_path_factory):
    return chinese_samples.build_tiny_model(tmp_path_factory.mktemp("chinese-model"))


@pytest.fixture(scope="session")
def chinese_settings(chinese_model):
    return {
        "chinese_tagger.model": chinese_model,
        "chinese_tagger.layers": 0,
        "chinese_tagger.steps": 150,
        "chinese_encoder.model": chinese_model,
        "chinese_encoder.layers": 0,
        "chinese_encoder.steps": 4,
        "chinese_encoder.batch_size": 16,
    }


@pytest.fixture(scope="session")
def translation_settings(tmp_path_factory):
    pairs = list(chinese_samples.GLOSSARY.items())
    # 'seizure' comes back as something else, so its translation is dropped.
    back = [(b, "aspirin" if a == "seizure" else a) for a, b in pairs if a != "kidney failure"]
    build = chinese_samples.build_translator
    return {
        "translation.enabled": True,
        "translation.model": build(tmp_path_factory.mktemp("forward"), pairs),
        "translation.back_model": build(tmp_path_factory.mktemp("back"), back),
        "translation.prefix": "-",
        "translation.threshold": 0.9999,
        "translation.chemical_threshold": 0.9999,
    }


@pytest.fixture
def installation(tmp_path):
    with Installation(tmp_path / "installation") as made:
        yield made
