"""Choosing what a run does, its plan, resuming it, its models' records, and pruning."""

import html
import json
import re
from dataclasses import asdict

import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, call_command

from curation import log
from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.models import Document, GraphVersion, Job, Membership, Occurrence, Source
from mlpipeline import config, lineage, planning, pruning
from mlpipeline.choices import Choices
from mlpipeline.models import StageRun
from mlpipeline.runs import create_run, resume_run
from tests import samples
from tests.graphs import answer, concept, run_of, term

pytestmark = pytest.mark.django_db

NEWS = '{"id": "new", "text": "Patients given heparin developed liver failure (LF) in a week."}'


def worked(stages):
    return [name for name, stage in stages.items() if not stage.reused]


def planned(**choices):
    plan = planning.plan(Choices(**asdict(Choices.of_live_run()) | choices))
    return {step.name: step.action for step in plan.steps if step.seconds}


@pytest.fixture
def command(capsys):
    def call(*arguments):
        capsys.readouterr()
        call_command(*arguments, "--json")
        printed = capsys.readouterr()
        return json.loads(printed.out) | {"stderr": printed.err}

    return call


def link(page, text):
    return html.unescape(re.search(rf'href="([^"]+)">{re.escape(text)}<', page)[1])


@pytest.mark.parametrize("change", [{"scorer.precision": 0.9}, {"review.band_low": 0.5}])
def test_a_new_threshold_only_groups_and_publishes_as_planned(change, run, tiny_settings):
    run()
    assert planned() == {}
    expected = planned(overrides=tiny_settings | change)
    assert list(expected) == worked(run(overrides=change)) == ["grouping", "publish"]


def test_redo_runs_unchanged_stages_and_later_runs_reuse_what_it_made(run):
    first = run()
    assert list(planned(redo="pairs")) == ["pairs", "grouping", "publish"]
    redone = run(redo="pairs")
    assert worked(redone) == ["pairs", "grouping", "publish"]
    assert run()["pairs"].artifact == redone["pairs"].artifact != first["pairs"].artifact
    assert worked(run(redo="publish")) == ["publish"]


def test_keeping_the_models_processes_only_the_new_documents(run, write, command):
    first = run()
    mentions = Occurrence.objects.count()
    call_command("import_corpus", write("news.jsonl", NEWS), name="news")
    assert planned()["tagger"] == "run"
    plan = planned(keep_models=True)
    assert plan["tagging"] == "only what is new" and "tagger" not in plan

    result = command("run", "--keep-models")
    stages = {stage.name: stage for stage in StageRun.objects.filter(job=result["run"])}
    assert sorted(worked(stages)) == sorted(plan)
    assert stages["tagger"].artifact == first["tagger"].artifact
    assert stages["tagging"].report["documents tagged"] == 1
    assert stages["sentences"].report["new documents"] == 1
    assert stages["neighbours"].report["encoded"] < stages["neighbours"].report["terms compared"]
    assert concept("LF") == concept("hepatic failure")
    found = Occurrence.objects.filter(tagging=store.live_version().tagging)
    assert found.exclude(document__identifier="new").count() == mentions
    assert command("run", "--keep-models")["outcome"] == "unchanged"

    command("run", "--keep-models", "--corpus=corpus")
    tagging = store.live_version().tagging
    assert Occurrence.objects.filter(tagging=tagging).count() == mentions
    assert tagging.corpora == [Source.objects.get(name="corpus").pk]
    with pytest.raises(CommandError, match=r"were trained with tagger\.threshold="):
        command("run", "--keep-models", "--set=tagger.threshold=0.9")


def test_a_much_smaller_run_is_held_and_the_command_says_so(run, write, command):
    run()
    call_command("import_corpus", write("news.jsonl", NEWS), name="news")
    live = store.live_version_id()
    result = command("run", "--keep-models", "--corpus=news")
    assert result["outcome"] == "held" and "NOT live" in result["stderr"]
    assert "of the mentions" in result["objections"][-1] and store.live_version_id() == live
    assert command("versions")["held"]["run"] == result["run"]
    assert command("versions", "compare")["terms_lost"] > 0
    forced = command("run", "--keep-models", "--corpus=news", "--force")
    assert (run_of("live"), run_of("held")) == (forced["run"], None)
    command("versions", "rollback")
    assert store.live_version_id() == live


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --corpus=absent", "'absent' is not among the corpora that a run can read: corpus"),
        ("run --gold=absent", "there are none"),
        ("run --keep-models", "no models to keep"),
        ("run --until=seeds --redo=tagger", "would stop after 'seeds'"),
        ("run --resume", "no run to resume"),
        ("run --resume --retrain", "give --resume alone"),
        ("versions rollback", "no previous version"),
        ("versions compare", "takes two versions"),
    ],
)
def test_bad_options_start_nothing(arguments, message, run):
    with pytest.raises(CommandError, match=message):
        call_command(*arguments.split())
    assert not Job.objects.exclude(kind="import").exists()


def test_a_cancelled_run_resumes_with_the_sources_that_it_began_with(
    run, tiny_settings, write, admin, curator, signed_in
):
    run()
    job = create_run(overrides=tiny_settings, redo="pairs")

    def cancel_after_pairs(step, done, total):
        if step == "Score the close pairs":
            jobs.cancel(job)

    with pytest.raises(jobs.Cancelled):
        jobs.execute(job, cancel_after_pairs)
    before = list(job.stages.exclude(seconds=None).order_by("pk").values())
    call_command("import_corpus", write("news.jsonl", NEWS), name="news")
    with pytest.raises(PermissionDenied):
        resume_run(job, curator)
    client = signed_in(admin)
    assert ">Resume<" in client.get(job.get_absolute_url()).text
    client.post(f"/runs/{job.pk}/resume/")
    assert jobs.execute(job)["outcome"] == "published"
    assert list(job.stages.order_by("pk").values())[: len(before)] == before
    assert not Occurrence.objects.filter(document__identifier="new").exists()
    page = client.get(job.get_absolute_url()).text
    assert "Cancelled." in page and "Resumed by admin." in page
    with pytest.raises(UserError, match="nothing to resume"):
        resume_run(job)


def test_a_training_stage_shows_its_losses_and_the_time_left(run, tiny_settings, viewer, signed_in):
    run()
    job, pages = create_run(overrides=tiny_settings, redo="encoder", until="encoder"), []

    class Watched(jobs.Reporter):
        def progress(self, done, total):
            super().progress(done, total)
            if not pages and job.stages.filter(seconds=None, report__has_key="losses").exists():
                headers = {"HX-Request": "true"}
                pages.append(signed_in(viewer).get(job.get_absolute_url(), headers=headers).text)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "Reporter", Watched)
        jobs.execute(job)
    assert '"encoder": [' in pages[0] and "Split sentences: reused." in pages[0]
    assert re.search(r"About \d+ s left", pages[0])


def test_decisions_count_as_untrained_until_a_retrain_goes_live(run, admin, curator, signed_in):
    run()
    answer(curator, "renal failure", "unsure", "chronic renal failure")
    client = signed_in(admin)
    assert signed_in(curator).post("/runs/retrain/").status_code == 403
    client.post("/runs/retrain/")
    jobs.cancel(job := lineage.latest_run())
    assert "1 decision since the last training" in client.get("/runs/").text
    assert jobs.execute(resume_run(job))["outcome"] == "unchanged"
    assert "0 decisions since the last training" in client.get("/runs/").text


def test_the_form_offers_every_setting_and_keeps_what_was_typed(run, admin, signed_in):
    client = signed_in(admin)
    page = html.unescape(client.get("/runs/").text)
    assert "No worker is running" in page and "as a first guess" in page
    for key, _, meaning in config.resolve().described():
        assert f'name="{key}"' in page and meaning in page
    names = Source.objects.get(name="names").pk
    form = {"recipe": "published", "preset": "biomedical", "until": "seeds", "vocabularies": names}
    assert "BiomedBERT" in client.post("/runs/plan/", form).text
    refused = client.post("/runs/start/", form | {"encoder.steps": "<many>"})
    assert refused.status_code == 400 and 'value="&lt;many&gt;"' in refused.text
    assert "Setting &#x27;encoder.steps&#x27;" in refused.text
    client.post("/runs/start/", form | {"seeds.plurals": "true"})
    overrides = {"seeds.plurals": "true", "preset": "biomedical"}
    assert lineage.latest_run().arguments == asdict(
        Choices("published", overrides, corpora=[], until="seeds")
    )


def test_a_model_records_how_it_was_made_and_loads_with_plain_transformers(
    run, curator, tiny_model
):
    import transformers

    run()
    answer(curator, "renal failure", "same", "chronic renal failure")
    stages = run(retrain=True)
    record = stages["encoder"].model_record
    assert record["base_model"]["name"] == tiny_model
    assert record["base_model"]["revision"].startswith("sha256:")
    assert record["training_data"]["decisions"] == {"position": log.position(), "rows": 1}
    assert record["training_data"]["vocabulary"]["sources"][0]["name"] == "names"
    assert (record["seed"], record["settings"]["encoder"]["steps"]) == (0, 4)
    assert record["dependencies"]["transformers"] == transformers.__version__
    made = lineage.artifacts_of(stages["encoder"].job_id)
    folder = made["encoder"].folder / "model"
    assert json.loads((folder / "termloom.json").read_text()) == record
    [vectors] = transformers.pipeline("feature-extraction", str(folder))("renal failure")
    assert len(vectors) == 4
    tag = transformers.pipeline("token-classification", str(made["tagger"].folder / "model"))
    tagged = tag(samples.FRAMES[0].format(drug="heparin", disease="seizure"))
    assert ("heparin", "B-Chemical or Drug") in [(each["word"], each["entity"]) for each in tagged]


def test_a_term_and_a_relation_lead_to_their_run_models_and_training_data(run, curator, signed_in):
    run()
    answer(curator, "acute renal failure", "narrower", "renal failure")
    first, client = run_of("live"), signed_in(curator)
    run(retrain=True)
    answer(curator, "hypertension", "different", "hypotension")

    def follow(page, text):
        return client.get(link(page, text)).text

    page = client.get(f"/terms/{term('MI')}/").text
    assert link(page, f"{run_of('live')}. Retrain, default recipe")
    listed = set(re.findall(r">(doc\d+)<", follow(follow(page, "Tagger"), "Training data")))
    training = Document.objects.filter(side="train").values_list("identifier", flat=True)
    assert len(listed) > 30 and listed <= set(training)
    encoder = follow(page, "Term encoder")
    assert "kidney failure" in follow(encoder, "Training data")
    used = follow(encoder, "Decisions used")
    assert "acute renal failure" in used and "hypotension" not in used
    assert "heparin" in follow(client.get(f"/terms/{term('aspirin')}/").text, "names")

    page = follow(client.get("/concepts/?q=D7").text, "acute renal failure")
    relation = follow(page, '<span class="tag curated">curated</span>')
    assert "<mark>acute renal failure</mark>" in relation and "curator" in relation
    assert link(relation, f"{first}. Run, default recipe") == f"/runs/{first}/"
    assert client.get("/runs/models/").status_code == 200


def test_the_disk_does_not_grow_with_every_run(run, home):
    def size():
        folders = [path.name.partition("-")[0] for path in (home / "artifacts").glob("[!.]*")]
        return sorted(folders), GraphVersion.objects.count(), Membership.objects.count()

    run()
    sizes = []
    for audits in range(3):
        run(overrides={"review.audit_size": audits})
        sizes.append(size())
    assert sizes[0] == sizes[1] == sizes[2] and sizes[0][0].count("grouping") == 2
    for role in ("live", "previous"):
        assert lineage.artifacts_of(run_of(role)).keys() == lineage.keys_of(run_of(role)).keys()


def test_pruning_spares_taggers_a_resumable_run_and_whatever_a_running_job_may_hold():
    artifacts = lineage.artifact_store()

    def made(stage, kind, status="finished", **arguments):
        job = Job.objects.create(kind=kind, status=status, arguments=arguments)
        artifact, _ = artifacts.obtain(stage, job.pk, lambda folder: {})
        report = {"steps": 1} if "tagger" in stage else {}
        StageRun.objects.create(job=job, name=stage, artifact=artifact.key, report=report)
        return artifact.folder

    named, unused = made("tagger", "run"), [made("tagger", "run"), made("encoder", "run", "failed")]
    Job.objects.create(kind="tag", arguments={"model": str(named / "model")})
    other_sets = made("gold_tagger", "train", gold_set_id=1)
    oldest, *recent = (made("gold_tagger", "train", gold_set_id=2) for _ in range(4))
    needed = [named, other_sets, *recent, made("tagger", "run"), made("seeds", "run", "cancelled")]
    leftover = artifacts.root / ".work" / "killed"
    leftover.mkdir()
    reporter = jobs.Reporter(Job.objects.create(kind="cluster"))
    busy = Job.objects.create(kind="predict", status="running")
    with jobs.lock(f"job-{busy.pk}"):
        pruning.prune_artifacts(reporter)
    assert all(folder.exists() for folder in [*unused, oldest, leftover])
    pruning.prune_artifacts(reporter)
    assert sorted(artifacts.root.glob("[!.]*")) == sorted(needed) and not leftover.exists()
