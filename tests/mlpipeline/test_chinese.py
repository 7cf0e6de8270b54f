"""Code-mixed names, silver labels, and a run on Chinese text."""

import itertools
import json

import pytest
import torch
from django.core.management import call_command

from curation.gold import versions
from curation.models import GoldSet, ReviewItem
from kg import jobs
from kg.graph import store
from kg.models import Document, Membership
from kg.text.code_mixing import glosses, slip_key, symbol_of
from kg.text.dictionary import Dictionary
from kg.text.keys import term_key
from mlpipeline import lineage
from mlpipeline.ner import code_mixed
from mlpipeline.ner.crf import crf_loss
from mlpipeline.ner.silver import Silver, names_from
from mlpipeline.runs import create_run
from tests import chinese_samples, graphs
from tests.curation.gold.test_agreement import command


def test_ocr_slips_share_a_key_and_other_genes_do_not():
    assert len(set(map(slip_key, ["BRCA1", "BRCAl", "BRCAI", "BRCA1基因", "BRCA1", "BRCA-1"]))) == 1
    assert len(set(map(slip_key, ["BRCA1", "BRCA2", "BRCAL"]))) == 3
    assert [symbol_of(t) for t in ("c-MAF基因", "白蛋白", "IFN-γ")] == ["c-MAF", "白蛋白", "IFN-γ"]


def test_a_gloss_is_found_in_brackets_of_either_width():
    text = "干扰素γ(IFN-γ)和肿瘤坏死因子(tumor necrosis factor,简称TNF),见图(1)。"
    found = [(text[end - 2 : end], text[g.start : g.end]) for end, g in glosses(text)]
    assert found == [("素γ", "IFN-γ"), ("因子", "tumor necrosis factor"), ("因子", "TNF")]


@pytest.mark.parametrize("written", ["cyclin D1", "cyclin-D1", "cyclin D1"])
def test_a_dictionary_reads_a_hyphen_in_chinese_text_as_a_space(written):
    dictionary, text = (
        Dictionary([term_key("cyclin D1")], hyphens_are_spaces=True),
        f"检测{written}的量",
    )
    assert [text[start:end] for start, end, _ in dictionary.match(text)] == [written]


def test_predictions_are_cleaned_but_keep_their_digits():
    faults = {text: code_mixed.fault(text) for text in ("BRCA1", "IFN-γ", "癌", "12", "肺癌,")}
    assert list(faults.values()) == ["", "", "too short", "no letters", "punctuation"]


def test_silver_labels_take_their_type_from_the_words_around():
    entries = [("BRCA1", ["Gene"]), ("乳腺癌", ["Disease"]), ("癌", ["Disease"]), ("12", ["Gene"])]
    text = "乳腺癌中BRCA1即BRCAl突变,HER2蛋白升高,HER2是靶点,癌见图12。"
    found = [(text[a:b], label) for a, b, label in Silver(names_from(entries)).labels(text)]
    assert found == [
        ("乳腺癌", "Disease"), ("BRCA1", "Gene"), ("BRCAl", "Gene"),
        ("HER2蛋白", "Protein"), ("HER2", "Protein"),
    ]  # fmt: skip


def test_the_crf_loss_is_that_of_counting_every_path():
    torch.manual_seed(0)
    scores, transitions, wanted = torch.randn(1, 4, 3), torch.randn(3, 3), [2, -1, 0]

    def total(paths):
        steps = (
            sum(scores[0, n, tag] for n, tag in enumerate(path))
            + sum(transitions[pair] for pair in itertools.pairwise(path))
            for path in paths
        )
        return torch.stack(list(steps)).logsumexp(0)

    expected = total(itertools.product(range(3), repeat=3)) - total((2, n, 0) for n in range(3))
    present = torch.tensor([[True, True, True, False]])
    found = crf_loss(scores, torch.tensor([[*wanted, -1]]), present, transitions)
    assert found.item() == pytest.approx(expected.item() / 3, abs=1e-4)


@pytest.fixture
def patents(db, write):
    call_command("import_gold", write("patents.jsonl", chinese_samples.gold()), name="patents")
    versions.freeze(None, GoldSet.objects.get())


def asked():
    items = ReviewItem.objects.filter(version=store.live_version_id(), queue="synonym")
    return set(
        map(frozenset, items.filter(band="written").values_list("left__text", "right__text"))
    )


def test_a_gold_set_alone_builds_a_graph(patents, chinese_settings, write):
    new = json.dumps({"id": "new", "text": "本发明检测TP53的突变,用于诊断肺癌。它抑制EGFR和MYC。"})
    call_command("import_corpus", write("new.jsonl", new), name="new")
    empty = json.dumps(
        {"id": "empty", "text": "一种含白蛋白的药物。它抑制KRAS和MYC。", "spans": []}
    )
    call_command("import_gold", write("empty.jsonl", empty), name="patents")
    versions.freeze(None, GoldSet.objects.get())
    jobs.execute(create_run("default", chinese_settings))
    tagged = lineage.artifacts_of(graphs.run_of("live"))["tagging"].table("tagging")["document"]
    assert Document.objects.get(identifier="empty").pk not in tagged
    assert graphs.concepts()[graphs.concept("BRCA1")] == ["BRCA1", "BRCA1基因"]
    assert graphs.concept("BRCA2") != graphs.concept("BRCA1")
    assert {text for pair in asked() for text in pair} >= {"BRCAl", "BRCAI", "IFN-γ"}
    assert {"干扰素γ", "IFN-γ"} in asked()
    assert not any("BRCA2" in text for pair in asked() for text in pair)
    in_gold = sum(each["text"].count("肺癌") for each in chinese_samples.documents())
    assert Membership.objects.get(term__text="肺癌").count == in_gold + 1


def test_each_language_has_its_own_models_in_one_graph(patents, run, chinese_settings):
    stages = run(overrides=chinese_settings)
    assert stages["tagger"].report["steps"] and stages["chinese_tagger"].report["language"] == "zh"
    assert graphs.concept("乳腺癌") and graphs.concept("hypertension")


def test_silver_labels_are_scored_against_the_gold(patents, write, capsys):
    rows = [f"{name}\tGene" for name in chinese_samples.GENES] + ["肺癌\tDisease or Syndrome"]
    call_command("import_vocabulary", write("v.tsv", "\n".join(["term\ttype", *rows])), name="v")
    result = command(capsys, "score_silver", "--gold=patents")
    by_label = {row["label"]: row for row in result["labels"]}
    assert (by_label["disease"]["precision"], by_label["disease"]["recall"]) == (1, 0.3333)
    assert result["f1"] > result["f1_of_plain_matching"] > 0
