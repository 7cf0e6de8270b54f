import json
import statistics

import pytest
from django.core.management import call_command

from curation.gold import marked, versions
from curation.models import GoldSet
from kg import jobs
from kg.errors import UserError
from kg.models import Job
from mlpipeline import cross_validation, validation_reports
from mlpipeline.models import StageRun
from mlpipeline.stages import gold
from tests import chinese_samples
from tests.curation.gold.test_agreement import command

pytestmark = pytest.mark.django_db


@pytest.fixture
def patents(write):
    call_command("import_gold", write("patents.jsonl", chinese_samples.gold()), name="patents")
    return GoldSet.objects.get()


@pytest.fixture
def tiny(chinese_model):
    return {"tagger.model": chinese_model, "tagger.layers": 0, "tagger.steps": 120}


def options(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def test_every_document_is_scored_once_and_folds_resume(
    patents, tiny, monkeypatch, admin, signed_in
):
    job, trained, fold = cross_validation.create_validation(patents, tiny, 3), [], gold.fold

    def stopping_once(context):
        trained.append(set(context.read("gold").filter(held_out=False)["document"]))
        if len(trained) == 2:
            raise UserError("The power went.")
        return fold(context)

    monkeypatch.setattr(gold, "fold", stopping_once)
    with pytest.raises(UserError, match="power"):
        jobs.execute(job)
    assert "1 of 3 folds" in signed_in(admin).get(f"/gold/validations/{job.pk}/").text
    jobs.execute(job := cross_validation.resume(Job.objects.get(pk=job.pk)))

    scored, every = [set(own) for own, _ in job.arguments["folds"]], marked.documents_of(patents)
    assert sorted(pk for own in scored for pk in own) == sorted(every)
    assert trained == [every.keys() - scored[n] for n in (0, 1, 1, 2)]
    report = validation_reports.report_on(job)
    assert len(report["folds"]) == 3 and report["pooled"]["micro"]["f1"] > 0.8


def test_the_figures_and_the_errors_of_known_predictions(patents, curator, signed_in):
    job = cross_validation.create_validation(patents, {}, splits="CN1000A\nCN1037A | CN1000A")
    ([first], _), ([second], unused) = job.arguments["folds"]
    assert unused == [first]
    # The first has a gene at 5-10, a disease at 18-21 and a protein at 26-30.
    predictions = [
        {first: [[5, 10, "gene"], [18, 20, "disease"], [26, 30, "gene"], [0, 2, "gene"]]},
        {second: [[4, 8, "protein"]]},
    ]
    for n, predicted in enumerate(predictions, 1):
        StageRun.objects.create(
            job=job, name=f"fold-{n}", seconds=1, report={"predicted": predicted}
        )
    report = validation_reports.report_on(job)
    one, two = report["folds"]
    assert (one["micro"]["precision"], one["micro"]["recall"]) == (0.25, 0.3333)
    assert one["labels"]["gene"]["f1"] == 0.5 and one["macro"]["f1"] == 0.1667
    assert two["weighted"]["f1"] == 0.6667
    both = [2 / 7, 2 / 3]
    assert report["mean"]["micro"]["f1"] == pytest.approx(statistics.fmean(both), abs=1e-3)
    assert report["deviation"]["micro"]["f1"] == pytest.approx(statistics.pstdev(both), abs=1e-3)
    assert report["pooled"]["micro"]["f1"] == 0.4
    kinds = [each.kind for each in validation_reports.mistakes(job)]
    assert kinds == ["spurious", "boundary", "label", "missed"]
    page = signed_in(curator).get(f"/gold/validations/{job.pk}/errors/?kind=missed")
    assert len(page.context["rows"]) == 1 and "IFN-γ" in page.text


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"folds": 1}, "from 2 to 30"),
        ({"splits": "CN1"}, "no finished document 'CN1'"),
        ({"splits": "CN1000A | CN1000A"}, "others to train on"),
    ],
)
def test_impossible_folds_are_refused(given, message, patents):
    with pytest.raises(UserError, match=message):
        cross_validation.create_validation(patents, {}, **given)


@pytest.mark.parametrize("method", ["fine-tuning", "language-model", "crf"])
def test_each_method_of_the_thesis_learns_and_its_model_tags(method, patents, tiny, capsys):
    own = tiny | {"method": method, "tagger.learning_rate": 0.005, "tagger.steps": 200}
    if method == "crf":  # Its word vectors stay as random as the tiny model's.
        own |= {"tagger.steps": 450, "tagger.max_epochs": 150}
    result = command(capsys, "train_tagger", "--gold=patents", *options(own))
    assert result["f1"] > 0.7
    report = StageRun.objects.get(name="gold_tagger").report
    assert ("language model steps" in report) == (method == "language-model")
    assert command(capsys, "agreement", "patents", "--with=tagger")["f1"] == result["f1"]


def test_no_copy_of_a_scored_document_is_learned_from(patents, tiny, write, monkeypatch):
    first, second, third, *_ = chinese_samples.documents()
    call_command(
        "import_gold", write("c.jsonl", json.dumps(first | {"id": "copy"})), name="patents"
    )
    revised = json.dumps({"id": first["id"], "text": "本发明检测BRCA1。"})
    call_command("import_corpus", write("revised.jsonl", revised), name="revised")
    seen = []

    def noting(context):
        training = (
            context.read("gold").filter(held_out=False).join(context.read("texts"), "document")
        )
        seen.extend([*training["text"], *context.read("unlabelled")["text"]])
        return {"predicted": {}}

    monkeypatch.setattr(gold, "fold", noting)
    settings = tiny | {"method": "language-model"}
    jobs.execute(cross_validation.create_validation(patents, settings, splits="CN1000A | CN1001A"))
    assert third["text"] in seen
    assert not {first["text"], second["text"], "本发明检测BRCA1。"} & {*seen}


def test_silver_documents_are_labelled_from_another_sets_entities(patents, tiny, write, capsys):
    other = {"id": "x", "text": "肺癌乳腺癌", "spans": [{"start": 0, "end": 2, "label": "disease"}]}
    call_command("import_gold", write("other.jsonl", json.dumps(other)), name="other")
    versions.freeze(None, GoldSet.objects.get(name="other"))
    own = tiny | {"tagger.silver_documents": 5, "tagger.steps": 5}
    scores = []
    for lent in ({}, {"tagger.entities_of": "other"}):
        command(capsys, "train_tagger", "--gold=patents", "--all", *options(own | lent))
        scores.append(StageRun.objects.filter(name="gold_tagger").latest("pk").report["silver F1"])
    assert scores[1] > scores[0]
