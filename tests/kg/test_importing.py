import json

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django_tasks_db.models import DBTaskResult

from curation.gold import sets
from kg import importing, jobs
from kg.errors import BadFile
from kg.importing import corpora
from kg.models import Document, Job, SemanticType, Source, VocabularyEntry
from kg.views.sources import with_sizes
from mlpipeline.sources import EVERYTHING, SOURCES, documents
from tests import gold_sets, samples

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
    monkeypatch.setattr(corpora, "DOCUMENTS_PER_BATCH", 2)
    command(capsys, "import_corpus", write("a.jsonl", jsonl(doc0="Kept.")), "--name=old")
    for name in ("old", "new"):
        with pytest.raises(CommandError, match=r"c\.jsonl, line 66"):
            call_command("import_corpus", write("c.jsonl", samples.corpus() + "{"), name=name)
    assert [document.text for document in Document.objects.all()] == ["Kept."]
    assert [source.name for source in Source.objects.all()] == ["old"]


def test_an_import_is_invisible_until_it_is_done(write, monkeypatch):
    monkeypatch.setattr(corpora, "DOCUMENTS_PER_BATCH", 10)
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
    client = signed_in(admin)
    assert len(jobs.execute(job)["rows"]) == 10 and not Document.objects.exists()
    assert signed_in(curator).post(f"{page}confirm/").status_code == 403
    for _ in range(2):
        client.post(f"{page}confirm/")
    assert DBTaskResult.objects.count() == 2
    assert jobs.execute(Job.objects.get())["documents"] == 65 and not job.uploads.exists()
    for url in (page, "/sources/", f"/sources/{Source.objects.get().pk}/"):
        assert "&lt;b&gt;" in client.get(url).text


def test_a_preview_shows_what_was_guessed_and_can_be_read_by_other_columns(admin, signed_in):
    client, table = signed_in(admin), "Nr;Befund\n1;Sjögren’s disease\n2;\n".encode("cp1252")
    upload = {"name": "notes", "files": SimpleUploadedFile("notes.csv", table)}
    page = client.post("/sources/import/corpus/", upload).url
    with pytest.raises(BadFile, match="name the column of the text"):
        jobs.execute(Job.objects.get())
    client.post(f"{page}preview/", {"text_column": "befund", "id_column": "Nr"})
    jobs.execute(Job.objects.get())
    for shown in ("table", "cp1252", "Nr as id", "Befund as text", "Sjögren’s disease"):
        assert shown in client.get(page).text
    client.post(f"{page}confirm/")
    assert jobs.execute(Job.objects.get()) == {
        "documents": 1,
        "added": 1,
        "skipped_without_text": 1,
    }


def update(*deleted, **texts):
    return samples.pubmed_xml({name[1:]: text for name, text in texts.items()}, deleted)


def test_a_pubmed_update_revises_and_deletes_but_moves_no_annotation(write, capsys, curator):
    baseline = write("base.xml", update(_1="Gout hurts.", _2="Flu spreads.", _3="Mumps."))
    changes = write("update.xml", update("2", "99", _1="Acute gout hurts.", _4="Pox."))
    command(capsys, "import_corpus", baseline, "--name=c")
    corpus, old = Source.objects.get(), Document.objects.get(identifier="1")
    gold_set = gold_sets.make_set(curator, [curator], ["Pain."])
    sets.add_documents(gold_set, [sets.NewDocument(old.pk, sets.cut_passages(old, 0))])
    ratings = [gold_sets.rate(curator, gold_set, (0, 4)) for _ in range(2)]
    stamp = SOURCES["documents"].state(EVERYTHING).stamp

    with pytest.raises(CommandError):
        call_command("import_corpus", changes, write("bad.xml", "<"), name="c")
    assert pl.concat(documents())["text"].to_list() == [
        "Gout hurts.",
        "Flu spreads.",
        "Mumps.",
        "Pain.",
    ]
    assert command(capsys, "import_corpus", changes, "--name=c")["revised_or_deleted"] == 2
    for again in (changes, baseline):
        result = command(capsys, "import_corpus", again, "--name=c")
        assert result["added"] == 0 and "revised_or_deleted" not in result
    assert pl.concat(documents())["text"].to_list() == [
        "Mumps.",
        "Pain.",
        "Acute gout hurts.",
        "Pox.",
    ]
    assert SOURCES["documents"].state(EVERYTHING).stamp != stamp
    assert with_sizes().get(pk=corpus.pk).size == 3
    assert set(map(gold_sets.text_of, ratings)) == {"Pain.", "Gout hurts."}
