import json
import stat
import zipfile

import pytest
from django.apps import apps

from kg import jobs
from kg.models import Job
from termloom.backups import MANIFEST, tables
from termloom.backups.making import folder
from tests.api.world import add_work
from tests.installation import Installation


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows_in(content):
    return [json.loads(line) for line in content.splitlines()]


def changed(path, target, **changes):
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in members(path).items():
            is_manifest = name == MANIFEST
            archive.writestr(
                name, json.dumps(json.loads(content) | changes) if is_manifest else content
            )
    return target


@pytest.fixture
def backup(world, signed_in):
    """Of an installation with rows of every kind, made from the page."""
    add_work(world)
    signed_in(world.admin).post("/people/backups/")
    return folder() / jobs.execute(Job.objects.get(kind="backup"))["file"]


def test_every_row_and_file_comes_back_and_nothing_is_overwritten(backup, installation, tmp_path):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    before = members(backup)
    assert b"stand-in-token" not in b"".join(before.values())
    assert "releases/first/manifest.json" in before
    assert sum(len(rows_in(before[n])) > 1 for n in before if n.startswith("tables/")) > 35

    later = changed(backup, tmp_path / "later.zip", migrations=[["kg", "9999_future"]])
    assert "Upgrade first" in installation.attempt("restore", later).stderr
    other = changed(backup, tmp_path / "other.zip", id_prefix="XY")
    assert "TERMLOOM_ID_PREFIX=XY" in installation.attempt("restore", other).stderr
    with zipfile.ZipFile(backup) as archive:
        place = archive.getinfo("tables/kg_term.jsonl").header_offset + 90
    damaged = bytearray(backup.read_bytes())
    damaged[place] ^= 0xFF
    (tmp_path / "damaged.zip").write_bytes(damaged)
    assert (
        "damaged or cut short" in installation.attempt("restore", tmp_path / "damaged.zip").stderr
    )

    installation.run("restore", backup)
    assert "not empty" in installation.attempt("restore", backup).stderr
    installation.run("backup", tmp_path / "again.zip")
    after = members(tmp_path / "again.zip")
    assert after.keys() == before.keys()
    growing = {f"tables/{name}.jsonl" for name in ("kg_job", "kg_logline", "accounts_auditevent")}
    for name in before.keys() - growing - {MANIFEST}:
        read = rows_in if name.startswith("tables/") else bytes
        assert read(after[name]) == read(before[name]), name
    for name in growing:
        earlier = rows_in(before[name])[:-1]
        assert rows_in(after[name])[: len(earlier)] == earlier
    assert len(tables.models_in(apps)) == sum(name.startswith("tables/") for name in after)


def test_a_backup_of_an_earlier_version_is_migrated(installation, tmp_path):
    with Installation(tmp_path / "old") as old:
        old.python_says("-m", "tests.first_release", tmp_path / "old.zip")
    installation.run("restore", tmp_path / "old.zip")
    installation.run("export_graph", "-o", tmp_path / "graph")
    assert "podagra" in (tmp_path / "graph/terms.tsv").read_text()
