import json
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from curation.gold import marked, sets
from curation.models import Dispute, Edit, GoldSet, GoldVersion
from kg import jobs
from kg.errors import UserError
from kg.models import Document, Job
from tests.curation.gold.test_agreement import command
from tests.gold_sets import make_set, rate

pytestmark = pytest.mark.django_db

TEXT = "BRCA1 in breast cancer"


def jsonl(*spans, text=TEXT, name="d"):
    spans = [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]
    return json.dumps({"id": name, "text": text, "spans": spans}) + "\n"


def test_finished_gold_is_frozen_and_importing_it_again_changes_nothing(write, capsys, tmp_path):
    content = (
        jsonl((0, 5, "gene")) + jsonl((0, 5, "gene"), name="the same text") + jsonl(text="None.")
    )
    path = write("a.jsonl", content)
    assert command(capsys, "import_gold", path, "--name=g")["added_or_changed"] == 3
    assert command(capsys, "import_gold", path, "--name=g")["added_or_changed"] == 0
    assert GoldVersion.objects.count() == 1
    call_command("export_gold", "g", "--frozen=1", "-o", tmp_path / "b.jsonl")
    assert (tmp_path / "b.jsonl").read_text() == content


def test_raters_files_meet_by_text_and_a_corrected_file_keeps_the_old_marks_on_record(
    write, capsys
):
    def load(rater, *spans):
        path = write("a.jsonl", jsonl(*spans, name=rater))
        return command(capsys, "import_gold", path, "--name=g", "--annotator", rater)

    load("one", (0, 5, "gene"))
    load("two", (0, 5, "Gene"), (9, 22, "disease"))
    assert (Document.objects.count(), Dispute.objects.get().kind) == (1, "missed")
    load("two", (0, 5, "gene"))
    assert not Dispute.objects.exists() and len(Edit.objects.get().changes["remove"]) == 2


def test_labels_are_mapped_both_ways_and_drops_are_counted(write, capsys, tmp_path):
    path = write("a.jsonl", jsonl((0, 5, "G"), (6, 8, "junk"), (9, 22, "D")))
    with pytest.raises(CommandError, match="no label 'g' to map"):
        call_command("import_gold", path, "--name=g", "--map=g=gene")
    result = command(capsys, "import_gold", path, "--name=g", "--map=G=gene", "--map=junk=")
    assert result["left_out"] == {"spans whose label was dropped": 1}
    call_command("export_gold", "g", "--map=D=disease", "-o", tmp_path / "b.jsonl")
    assert (tmp_path / "b.jsonl").read_text() == jsonl((0, 5, "gene"), (9, 22, "disease"))


def test_an_import_never_overwrites_work_done_in_the_editor(admin, curator, write):
    gold_set = make_set(admin, [curator], [TEXT], raters_per_document=1)
    rate(curator, gold_set, (0, 5))
    before = marked.adjudicated(gold_set)
    with pytest.raises(CommandError, match="in the editor"):
        call_command(
            "import_gold",
            write("a.jsonl", jsonl(text="New.") + jsonl()),
            "--name=set",
            "--annotator=curator",
        )
    assert marked.adjudicated(gold_set) == before and Document.objects.count() == 1


def test_a_bad_file_leaves_no_set(write):
    with pytest.raises(CommandError, match=r"a\.jsonl, line 2: the span 0-99"):
        call_command("import_gold", write("a.jsonl", jsonl() + jsonl((0, 99, "x"))), "--name=g")
    assert not GoldSet.objects.exists() and not Document.objects.exists()


def test_splits_are_by_document_and_follow_the_installations_sides(write, tmp_path):
    content = "".join(jsonl(text=f"Text {n}.", name=f"d{n}") for n in range(40))
    call_command("import_gold", write("a.jsonl", content), "--name=g")
    call_command("export_gold", "g", "--split", "-o", tmp_path / "out")
    sides = {
        json.loads(line)["id"]: p.stem for p in (tmp_path / "out").iterdir() for line in p.open()
    }
    assert (
        sides == dict(Document.objects.values_list("identifier", "side"))
        and len(set(sides.values())) == 3
    )


def test_a_folder_for_each_annotator_comes_back_as_it_went(
    admin, curator, colleague, tmp_path, capsys
):
    gold_set = make_set(admin, [curator, colleague], [TEXT])
    rate(curator, gold_set, (0, 5))
    rate(colleague, gold_set)
    call_command(
        "export_gold", "set", "--format=brat", "--each-annotator", "-o", tmp_path / "b.zip"
    )
    assert command(capsys, "import_gold", tmp_path / "b.zip", "--name=copy")["annotators"] == [
        "colleague",
        "curator",
    ]
    assert command(capsys, "agreement", "copy")["f1"] == 0


def test_brats_two_files_are_uploaded_together(admin, signed_in):
    files = [
        SimpleUploadedFile("a.ann", b"T1\tgene 0 5\tBRCA1\n"),
        SimpleUploadedFile("a.txt", TEXT.encode()),
    ]
    signed_in(admin).post("/gold/import/", {"name": "g", "files": files})
    job = Job.objects.get()
    assert jobs.execute(job)["rows"] == [["a", "", "1", "gene", TEXT]]
    signed_in(admin).post(f"/jobs/{job.pk}/confirm/")
    assert jobs.execute(Job.objects.get())["spans"] == 1


def test_the_21_patents_import_whole_and_export_to_the_same_tags(
    public_data, write, capsys, tmp_path
):
    folder = public_data / "patents/0"
    files = [folder / f"{name}.bio" for name in ("train", "test", "dev")]
    listed = re.findall(
        r"(\d{4}-\d\d-\d\d)-(CN\w+)", (folder / "train_test_split.info").read_text()
    )
    table = write("ids.csv", "date,id\n" + "".join(f"{date},{number}\n" for date, number in listed))
    result = command(
        capsys, "import_gold", *files, "--name=p", "--first-sentence=Abstract", "--documents", table
    )
    assert (result["documents"], result["spans"], result["left_out"]) == (21, 9642, {})
    last = GoldSet.objects.get().documents.latest("position")
    assert (last.document.identifier, str(last.date)) == ("CN104017020B", "2017-04-12")
    call_command("export_gold", "p", "--format=conll", "-o", tmp_path / "out.conll")

    def sentences(text):
        return [
            block.split()
            for block in text.split("\n\n")
            if block.strip() and "-DOCSTART-" not in block
        ]

    original = [sentence for file in files for sentence in sentences(file.read_text())]
    assert sentences((tmp_path / "out.conll").read_text()) == original


def test_a_mistaken_import_is_refused_or_can_be_deleted(admin, curator, write, capsys, tmp_path):
    one, two = (write(f"in/{name}.bio", f"Abstract O\n\n{name} B-x\n") for name in "ab")
    with pytest.raises(CommandError, match="No sentence"):
        call_command("import_gold", one, "--name=g", "--first-sentence=abstract")
    options = ["import_gold", tmp_path / "in", "--name=g", "--documents"]
    with pytest.raises(CommandError, match="any order"):
        call_command(*options, write("t.csv", "id\nB\nA\n"))
    call_command("import_gold", one, two, "--name=g")
    table = write("t.csv", "id,file\nB,b.bio\nA,a.bio\n")
    with pytest.raises(CommandError, match="Delete the set first"):
        call_command(*options, table)
    sets.delete(admin, GoldSet.objects.get())
    call_command(*options, table)
    found = GoldSet.objects.get().documents.values_list("document__identifier", "document__text")
    assert dict(found) == {"A": "Abstract\na", "B": "Abstract\nb"}
    rate(curator, worked := make_set(admin, [curator], [TEXT]))
    with pytest.raises(UserError, match="so it stays"):
        sets.delete(admin, worked)


def test_conflicting_copies_are_not_frozen_and_empty_can_mean_unfinished(write, capsys):
    path = write("a.jsonl", jsonl((0, 5, "gene")) + jsonl(name="copy"))
    result = command(capsys, "import_gold", path, "--name=g")
    assert result["without_spans"] == 1 and result["notes"] and not GoldVersion.objects.exists()
    command(capsys, "import_gold", path, "--name=h", "--empty-is-unfinished")
    assert GoldVersion.objects.get().statistics["documents"] == 1


def test_finished_gold_needs_no_second_rater(admin, write, capsys):
    make_set(admin, [], ["Other."])
    assert command(capsys, "import_gold", write("a.jsonl", jsonl()), "--name=set")["frozen_version"]


def test_a_raters_passages_of_a_shared_document_are_exported(admin, curator, colleague, tmp_path):
    text = "本发明涉及一种用于乳腺癌的试剂盒。" * 30
    gold_set = make_set(
        admin, [curator, colleague], [text], raters_per_document=1, passage_length=300
    )
    rate(curator, gold_set)
    rate(colleague, gold_set, (264, 267, "disease"))
    call_command("export_gold", "set", "--annotator=colleague", "-o", tmp_path / "a.zip")
    found = json.loads(zipfile.ZipFile(tmp_path / "a.zip").read("a.jsonl"))
    assert found == {
        "id": "d0:255-510",
        "text": text[255:],
        "spans": [{"start": 9, "end": 12, "label": "disease"}],
    }
