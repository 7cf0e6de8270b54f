import json
import re

import pytest
from django.core.management import call_command

from curation.gold import handout, sets
from curation.models import GoldSet, Prediction
from kg import jobs
from kg.models import Job, Source
from kg.text.spans import Span
from mlpipeline.ner.examples import Example, examples_in
from tests import samples
from tests.curation.gold.test_agreement import command

pytestmark = pytest.mark.django_db


@pytest.fixture
def gold_set(write):
    drugs = "|".join(names[0] for names in samples.DRUGS.values())
    documents = [json.loads(line) for line in samples.corpus().splitlines()]
    for each in documents:
        found = re.finditer(drugs, each["text"])
        each["spans"] = [{"start": m.start(), "end": m.end(), "label": "drug"} for m in found]
    call_command("import_gold", write("g.jsonl", "\n".join(map(json.dumps, documents))), name="g")
    return GoldSet.objects.get()


def test_a_trained_tagger_is_scored_and_suggests_only_on_what_it_never_saw(
    gold_set, tiny_settings, write, admin, signed_in, capsys
):
    texts = {
        "plain": samples.FRAMES[0].format(drug="heparin", disease="mumps"),
        "odd": "qz xv heparinq zzz",
    }
    rows = "\n".join(json.dumps({"id": name, "text": text}) for name, text in texts.items())
    call_command("import_corpus", write("new.jsonl", rows), name="new")
    gold_set.suggestions, gold_set.uncertain_first = "tagger", True
    sets.save(admin, gold_set, [admin])
    sets.sample(admin, gold_set, Source.objects.get(name="new"), 2, seed=0)

    options = [f"--set={key}={value}" for key, value in tiny_settings.items()]
    result = command(capsys, "train_tagger", "--gold=g", *options)
    assert result["f1"] > 0.9 and result["training_documents"] + result["held_out_documents"] == 65
    old = Prediction.objects.exclude(gold_document__document__identifier__in=texts)
    assert set(old.values_list("gold_document__document__side", flat=True)) == {"dev", "test"}
    assert command(capsys, "agreement", "g", "--with=tagger")["f1"] == result["f1"]

    rater = gold_set.raters.get(user=admin)
    odd, plain = (rater.ratings.create(passage_id=handout.first_available(rater)) for _ in range(2))
    assert [r.passage.gold_document.document.identifier for r in (odd, plain)] == ["odd", "plain"]
    assert handout.first_available(rater) is None
    page = signed_in(admin).get(plain.get_absolute_url())
    assert page.context["data"]["suggestions"] == [(15, 22, "drug", "tagger")]


def test_the_dictionary_stands_in_once_its_types_have_labels(gold_set, write, capsys):
    call_command("import_vocabulary", write("v.tsv", samples.vocabulary()), name="v")
    assert command(capsys, "agreement", "g", "--with=dictionary")["f1"] == 0
    GoldSet.objects.update(labels=[gold_set.labels[0] | {"types": ["chemical or drug"]}])
    report = command(capsys, "agreement", "g", "--with=dictionary")
    assert report["pairs"] == {"imported & the dictionary": 1}
    assert report["notes"] == [
        "No label stands for these types, so they are left out: Disease or Syndrome."
    ]


def test_a_span_across_sentences_joins_them_for_training():
    sentences, spans = (
        [Span(0, 5), Span(6, 15), Span(16, 19)],
        [Span(3, 10, "x"), Span(11, 14, "y")],
    )
    assert list(examples_in("In E. coli abc. No.", sentences, spans)) == [
        Example("In E. coli abc.", spans),
        Example("No.", []),
    ]


def test_an_admin_trains_from_the_browser_and_reads_the_scores(
    gold_set, tiny_settings, admin, curator, signed_in
):
    url, form = (
        f"/gold/{gold_set.pk}/train/",
        {"settings": "\n".join(f"{k}={v}" for k, v in tiny_settings.items())},
    )
    assert signed_in(curator).post(url, form).status_code == 403
    page = signed_in(admin).post(url, form).url
    jobs.execute(Job.objects.get(kind="train"))
    assert "<td>drug</td>" in signed_in(admin).get(page).text
