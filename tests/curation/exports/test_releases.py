import csv
import hashlib
import io
import json
import shutil
import zipfile

import polars as pl
import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, call_command

from curation.graph_export import FORMATS
from curation.models import Release
from curation.releases import files
from curation.releases.making import create_release
from curation.synonyms import edits
from kg import jobs
from kg.errors import UserError
from kg.graph.ledger import curie
from kg.models import GraphVersion
from tests.graphs import answer, concept, publish_graph, term

GROUPS = [["gout"], ["podagra"], ["acute gout"], ["of the"], ["goitre", "struma"]]


@pytest.fixture
def graph(db):
    publish_graph(GROUPS)


def release(name, formats=(), user=None, notes=""):
    jobs.execute(create_release(user, name, notes, formats))
    return Release.objects.get(name=name)


def command(*arguments):
    call_command(*arguments, "--json", stdout=(out := io.StringIO()))
    return json.loads(out.getvalue())


def overwrite(path, content):
    path.chmod(0o644)
    path.write_bytes(content)


def test_a_release_holds_every_format_under_its_checksums(graph, tmp_path):
    made = command("create_release", "2027.1", "--notes", "First")
    command("export_release", "2027.1", "-o", str(tmp_path / "r.zip"))
    archive = zipfile.ZipFile(tmp_path / "r.zip")
    sums = dict(
        line.split("  ")[::-1] for line in archive.read("2027.1/SHA256SUMS").decode().splitlines()
    )
    assert {f"2027.1/{path}" for path in [*sums, "SHA256SUMS"]} == set(archive.namelist())
    for path, digest in sums.items():
        assert hashlib.sha256(archive.read(f"2027.1/{path}")).hexdigest() == digest
    manifest = json.loads(archive.read("2027.1/manifest.json"))
    assert {file["path"].partition("/")[0] for file in manifest["files"]} == {*FORMATS, "README.md"}
    assert (manifest["notes"], manifest["previous"], manifest["counts"]["terms"]) == (
        "First",
        None,
        6,
    )
    assert command("list_releases")["releases"]["2027.1"]["folder"] == made["folder"]


def test_a_release_outlives_its_version_and_the_next_says_what_changed(graph, curator):
    first = release("one")
    ids = {
        text: curie(concept(text)) for text in ("gout", "podagra", "acute gout", "of the", "goitre")
    }
    for _ in range(3):
        publish_graph([*GROUPS, ["=asthma"]])
    assert not GraphVersion.objects.filter(pk=first.manifest["version"]).exists()
    answer(curator, "gout", "same", "podagra")
    answer(curator, "acute gout", "narrower", "gout")
    edits.reject(curator, concept("of the"), [term("of the")])
    edits.prefer(curator, concept("goitre"), [term("struma")])
    edits.set_types(curator, concept("gout"), ["Pathology"])
    second, new = release("two"), curie(concept("=asthma"))
    with (second.folder / "changes.tsv").open(newline="") as file:
        assert list(csv.reader(file, delimiter="\t"))[1:] == [
            ["concepts added", new, "'=asthma", "", ""],
            ["concepts merged", ids["podagra"], "podagra", "", ids["gout"]],
            ["concepts removed", ids["of the"], "of the", "", ""],
            ["concepts renamed", ids["goitre"], "struma", "goitre", "struma"],
            ["concepts retyped", ids["gout"], "gout", "Disease or Syndrome", "Pathology"],
            ["terms added", new, "'=asthma", "", ""],
            ["terms removed", ids["of the"], "of the", "", ""],
            ["terms moved", ids["gout"], "podagra", ids["podagra"], ids["gout"]],
            ["relations added", ids["acute gout"], "", "", f"is a {ids['gout']} (curated)"],
        ]
    assert (second.manifest["previous"], sum(second.manifest["changes"].values())) == ("one", 9)
    assert "- concepts merged: 1" in (second.folder / "README.md").read_text()
    assert not any(release("three").manifest["changes"].values())
    assert command("verify_release", "one")["files_intact"] == 7
    assert "of the" in pl.read_parquet(first.folder / "parquet/terms.parquet")["term"]


def test_verifying_names_each_file_that_changed_went_or_came(graph):
    made = release("one", ["obo"])
    overwrite(made.folder / "obo/graph.obo", b"edited")
    (made.folder / "README.md").unlink()
    (made.folder / "stray.txt").touch()
    # Checksums that were made to fit do not hide it.
    overwrite(made.folder / "SHA256SUMS", hashlib.sha256(b"edited").hexdigest().encode())
    with pytest.raises(CommandError) as error:
        command("verify_release", "one")
    assert str(error.value).split(": ")[1].split(". ")[0].split("; ") == [
        "README.md is missing",
        "SHA256SUMS has changed",
        "obo/graph.obo has changed",
        "stray.txt is no part of it",
    ]
    with pytest.raises(UserError, match=r"has lost README\.md"):
        files.zipped(made)


def test_a_damaged_release_is_passed_over_in_comparing(graph):
    release("one")
    shutil.rmtree(release("two").folder)
    assert "two is damaged" in jobs.execute(create_release(None, "three", formats=[]))["notes"][0]
    assert Release.objects.first().manifest["previous"] == "one"


@pytest.mark.parametrize("name", ["", "..", "../up", "a/b", "end.", "x" * 65, "痛风", "ONE", "a\n"])
def test_a_name_is_new_and_fit_for_a_folder(graph, name):
    Release.objects.create(name="one", manifest={}, created_at="2027-01-01T00:00Z")
    with pytest.raises(UserError, match="name"):
        create_release(None, name)


def test_of_two_jobs_for_one_name_the_second_changes_nothing(graph, curator):
    first, second = (create_release(None, "one", formats=[]) for _ in range(2))
    jobs.execute(first)
    answer(curator, "gout", "same", "podagra")
    with pytest.raises(UserError, match="never change"):
        jobs.execute(second)
    assert command("verify_release", "one")["release"] == "one"


def test_a_release_that_fails_leaves_nothing_and_frees_its_name(graph, home, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setitem(FORMATS, "obo", FORMATS["obo"]._replace(write=full_disk))
        with pytest.raises(CommandError, match="No space left"):
            command("create_release", "one")
    assert not Release.objects.exists() and not list((home / "releases").iterdir())
    assert release("one").folder.is_dir()


def test_all_formats_are_of_one_moment_while_curators_go_on(committing_db, curator):
    publish_graph(GROUPS)

    def decide(step, *_):
        if step == "Writing Parquet":
            answer(curator, "gout", "same", "podagra")

    jobs.execute(create_release(None, "one", formats=["tsv"]), listener=decide)
    made = Release.objects.get()
    assert concept("gout") == concept("podagra") and made.manifest["last_judgement"] == 0
    assert pl.read_parquet(made.folder / "parquet/concepts.parquet").height == len(GROUPS)


def test_admins_release_and_everyone_downloads(graph, admin, curator, viewer, signed_in, worker):
    with pytest.raises(PermissionDenied):
        create_release(curator, "one")
    form = {"name": "no spaces", "notes": "<b>Kept</b>", "formats": ["skos"]}
    refused = signed_in(admin).post("/tools/releases/", form)
    assert refused.status_code == 400 and "&lt;b&gt;Kept" in refused.text
    signed_in(admin).post("/tools/releases/", form | {"name": "one"})
    worker()
    client, url = signed_in(viewer), "/tools/releases/one/"
    listing = client.get("/tools/releases/").text
    assert url in listing and "Make a release" not in listing
    client.post(f"{url}verify/")
    worker()
    page = client.get(url).text
    assert "intact" in page and "&lt;b&gt;Kept" in page and "graph.obo" not in page
    turtle = client.get(f"{url}files/skos/graph.ttl").getvalue()
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"{url}zip/").getvalue()))
    assert b'"podagra"@en' in turtle == archive.read("one/skos/graph.ttl")
    assert client.get(f"{url}files/../one/README.md").status_code == 404
