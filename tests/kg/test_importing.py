import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from kg import importing, jobs
from kg.models import Document, Job, SemanticType, Source, VocabularyEntry
from tests import samples

pytestmark = pytest.mark.django_db


def command(capsys, *arguments):
    call_command(*arguments, "--json")
    return json.loads(capsys.readouterr().out)


def jsonl(**texts):
    return "".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in texts.items())


def test_importing_again_changes_nothing(write, capsys):
    for name, path, model in (
        ("import_corpus", write("c.jsonl", samples.corpus()), Document),
        ("import_vocabulary", write("v.tsv", samples.vocabulary()), VocabularyEntry),
    ):
        assert command(capsys, name, path, "--name=x")["added"] == model.objects.count() > 0
        before = list(model.objects.order_by("pk").values())
        assert command(capsys, name, path, "--name=x")["added"] == 0
        assert list(model.objects.order_by("pk").values()) == before


def test_a_fault_after_many_batches_leaves_nothing(write, capsys, monkeypatch):
    monkeypatch.setattr(importing, "DOCUMENTS_PER_BATCH", 2)
    command(capsys, "import_corpus", write("a.jsonl", jsonl(doc0="Kept.")), "--name=old")
    for name in ("old", "new"):
        with pytest.raises(CommandError, match=r"c\.jsonl, line 66"):
            call_command("import_corpus", write("c.jsonl", samples.corpus() + "{"), name=name)
    assert [document.text for document in Document.objects.all()] == ["Kept."]
    assert [source.name for source in Source.objects.all()] == ["old"]


def test_an_import_is_invisible_until_it_is_done(write, monkeypatch):
    monkeypatch.setattr(importing, "DOCUMENTS_PER_BATCH", 10)
    monkeypatch.setattr(jobs, "REPORT_SECONDS", 0)
    seen = []
    job = importing.create_import("corpus", "c", [write("c.jsonl", samples.corpus())])
    jobs.execute(
        job, lambda *_: seen.append((Document.objects.count(), Document.objects.visible().count()))
    )
    assert (20, 0) in seen and not any(visible for _, visible in seen)
    assert Document.objects.visible().count() == 65


def test_copies_and_revisions_stay_on_their_originals_side(write, capsys):
    texts = {f"d{n}": f"Text {n}." for n in range(40)}
    revised = {name: f"{text} More." for name, text in texts.items()}
    copied = {f"copy-{name}": text for name, text in texts.items()}
    for number, batch in enumerate((texts, revised, copied)):
        command(capsys, "import_corpus", write("c.jsonl", jsonl(**batch)), f"--name={number}")
    sides = list(Document.objects.order_by("pk").values_list("side", flat=True))
    assert sides == sides[:40] * 3 and set(sides) == {"train", "dev", "test"}


def test_types_match_known_ones_in_any_case_and_new_ones_are_added(write, capsys):
    path = write("v.tsv", "term\ttype\ngout\tdisease or syndrome\naspirin\t\n")
    command(capsys, "import_vocabulary", path, "--name=v", "--type=Remedy")
    types = VocabularyEntry.objects.order_by("pk").values_list("semantic_type", flat=True)
    assert list(types) == ["Disease or Syndrome", "Remedy"]
    assert SemanticType.objects.filter(name="Remedy").exists()


def test_an_empty_file_is_refused(write):
    with pytest.raises(CommandError, match=r"e\.txt: no documents found"):
        call_command("import_corpus", write("e.txt", "\n"), name="x")


def test_only_an_admin_uploads_and_the_upload_is_removed_afterwards(admin, curator, signed_in):
    def upload(user):
        file = SimpleUploadedFile("../c.jsonl", samples.corpus().encode())
        return signed_in(user).post("/sources/import/corpus/", {"name": "<b>", "files": file})

    assert upload(curator).status_code == 403
    page = upload(admin).url
    job = Job.objects.get()
    assert jobs.execute(job)["documents"] == 65 and not job.uploads.exists()
    client = signed_in(admin)
    for url in (page, "/sources/", f"/sources/{Source.objects.get().pk}/"):
        assert "&lt;b&gt;" in client.get(url).text
