import json

import pytest
from django.core.management import CommandError, call_command

from kg.errors import UserError
from kg.graph import store
from kg.models import Document, GraphVersion, Membership, Occurrence
from kg.readers.corpora import read_corpus
from mlpipeline.runs import create_run
from tests.graphs import answer, concept, concepts, term

pytestmark = pytest.mark.django_db


def test_a_run_builds_concepts_whose_mentions_fit_the_text(run, admin, signed_in):
    stages = run()
    assert concept("MI") == concept("heart attack") and concept("Seizures") == concept("convulsion")
    assert concept("hypertension") != concept("hypotension")
    assert "merges nothing" in stages["grouping"].report["note"]
    for found in Occurrence.objects.select_related("term", "document"):
        for start, end, *_ in found.spans:
            assert found.document.text[start:end].lower() == found.term.text.lower()
    client = signed_in(admin)
    page = client.get(Document.objects.get(text__contains="(MI)").get_absolute_url()).text
    assert page.count('class="mention abbreviation" href') == 2
    assert "(<mark>MI</mark>)" in client.get(f"/terms/{term('MI')}/").text
    assert "heart attack" not in client.get("/concepts/?q=C1").text
    assert "aspirin" in client.get("/concepts/?q=C1").text


def test_a_rerun_reuses_every_stage_and_only_retrain_learns_from_decisions(run, curator):
    run()
    answer(curator, "renal failure", "same", "chronic renal failure")
    before, stages = concepts(), run()
    assert all(stage.reused for stage in stages.values()) and GraphVersion.objects.count() == 1
    assert stages["encoder"].report["judged pairs"] == 0
    assert run(retrain=True)["encoder"].report["judged pairs"] == 1
    assert concepts() == before and GraphVersion.objects.count() == 2


def test_a_failed_run_leaves_the_live_graph_alone(run, tmp_path):
    run()
    live, members = store.live_version_id(), Membership.objects.count()
    with pytest.raises(UserError, match="Cannot load the model"):
        run(overrides={"encoder.model": str(tmp_path)})
    assert (store.live_version_id(), Membership.objects.count()) == (live, members)


def test_the_published_recipe_runs_through_the_same_stages(run):
    assert run("published")["discovery"].report["abbreviations"] == 0
    assert concept("renal failure") == concept("kidney failure") != concept("acute renal failure")


def test_until_stops_before_publishing_and_one_run_goes_at_a_time(run):
    assert list(run(until="seeds")) == ["sentences", "seeds"] and store.live_version_id() is None
    create_run()
    with pytest.raises(UserError, match="A run is in progress"):
        create_run()


def test_tag_windows_long_text_and_writes_each_format(run, write, tmp_path):
    text = "😀 " + "we saw seizure in two women after heparin was stopped, " * 40 + "and no more."
    path, output = write("long.txt", text), tmp_path / "tagged"
    with pytest.raises(CommandError, match="No tagger has been trained"):
        call_command("tag", path, output=str(output))
    run(until="tagger")

    def tagged(file_format):
        call_command("tag", path, output=str(output), format=file_format)
        return output.read_text()

    spans = json.loads(tagged("jsonl"))["spans"]
    drugs = [span for span in spans if text[span["start"] : span["end"]] == "heparin"]
    assert len(drugs) == 40
    assert tagged("conll").count("heparin\tB-") == 40
    assert tagged("pubtator").count("\theparin\t") == 40
    assert [document.text for document in read_corpus([output])] == [text]


def test_cluster_answers_for_every_line_and_leaves_the_graph_alone(
    run, write, tiny_settings, tmp_path
):
    terms = write("terms.txt", "\ufeffheart attack\r\n\r\ngout\r\nMyocardial infarction\r\ngouts")
    options = [f"{key}={value}" for key, value in tiny_settings.items()]
    call_command("cluster", terms, output=str(tmp_path / "groups.tsv"), set=options)
    expected = "heart attack\t1\ngout\t2\nMyocardial infarction\t1\ngouts\t2\n"
    assert (tmp_path / "groups.tsv").read_text() == expected and store.live_version_id() is None


def test_the_published_recipe_copes_with_nothing_to_compare(write, tiny_model, tmp_path, capsys):
    terms, output = write("terms.txt", "MI\n高血压\n"), tmp_path / "groups.tsv"
    call_command(
        "cluster", terms, "-o", output, "--recipe=published", f"--set=encoder.model={tiny_model}"
    )
    assert output.read_text() == "MI\t1\n高血压\t2\n"
