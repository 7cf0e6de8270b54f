import pytest
from django.core.management import call_command

from kg.errors import UserError
from mlpipeline import lineage
from mlpipeline.runs import create_run
from tests import graphs

pytestmark = pytest.mark.django_db


def outcomes():
    made = lineage.artifacts_of(graphs.run_of("live"))
    texts = made["discovery"].table("terms")["text"]
    rows = made["translation"].table("translations").select("term", "text", "outcome").rows()
    return {texts[row]: (text, outcome) for row, text, outcome in rows}


def test_only_what_survives_the_round_trip_enters_the_graph(
    run, translation_settings, admin, signed_in
):
    assert "translation" not in run()
    stages = run(overrides=translation_settings)
    found = outcomes()
    assert found["hypertension"] == ("高血压", "new") and found["seizure"] == ("癫痫", "dropped")
    assert graphs.concept("高血压") == graphs.concept("hypertension")
    assert "癫痫" not in graphs.concepts()[graphs.concept("seizure")]
    rates = {row["type"]: row for row in stages["translation"].report["translation_rates"]}
    assert rates["Chemical or Drug"] == {
        "type": "Chemical or Drug", "terms": 4, "term_rate": 0.25, "concept_rate": 0.25,
    }  # fmt: skip
    page = signed_in(admin).get(f"/runs/{graphs.run_of('live')}/").text
    assert '<td>Chemical or Drug</td><td class="number">4</td><td class="number">25.0%' in page


def test_a_glossary_comes_first_and_can_teach_the_translator(
    run, translation_settings, chinese_settings, write
):
    glossary = "id\tterm\nC1\taspirin\nC1\t白蛋白\nC2\t胰岛素\nC3\t胰岛素\n"
    call_command("import_vocabulary", write("glossary.tsv", glossary), name="names")
    stages = run(overrides=translation_settings | chinese_settings | {"translation.steps": 2})
    assert {"aspirin", "heparin", "lithium", "morphine"} & outcomes().keys() == {"morphine"}
    assert graphs.concepts()[graphs.concept("aspirin")] == ["aspirin", "白蛋白"]
    assert stages["translator"].report["glossary pairs"] == 3
    assert stages["translator"].model_record["model"] == "translator"


def test_a_run_cannot_stop_at_a_stage_that_is_off(run):
    with pytest.raises(UserError, match="Translation is off"):
        create_run(until="translation")
