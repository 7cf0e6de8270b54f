import io
import json
import zipfile
from collections import Counter

import pytest

from curation.feedback import create_feedback_export
from curation.gold import versions
from curation.models import Exposure, Queue
from curation.synonyms import edits
from kg import jobs
from kg.annotated import conll
from kg.models import Document, Job
from kg.readers.unpacking import read_all
from tests import gold_sets
from tests.curation.exports.vocabulary import BARE, import_vocabularies, publish_listed
from tests.graphs import answer, concept, term
from tests.marked_graphs import (
    DISEASE,
    DRUG,
    LONG,
    SHORT,
    TEXTS,
    add_texts,
    decide_boundary,
    decide_term,
    document,
    publish_marked,
)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "feedback"


@pytest.fixture
def export(folder):
    return lambda user=None: jobs.execute(create_feedback_export(user, output=str(folder)))


@pytest.fixture
def read(folder):
    def lines(name, *fields):
        found = map(json.loads, (folder / f"{name}.jsonl").read_text("utf-8").splitlines())
        return [tuple(map(line.get, fields)) if fields else line for line in found]

    return lines


@pytest.fixture
def marked(db, tmp_path):
    add_texts(tmp_path)
    Document.objects.update(side="train")
    publish_marked()


def spans_of(line):
    return [(line["text"][s["start"] : s["end"]], s["label"], s["origin"]) for s in line["spans"]]


def everything_in(folder):
    return "".join(path.read_text("utf-8") for path in folder.iterdir())


def test_pairs_and_triplets_hold_only_texts_that_people_or_vocabularies_vouch_for(
    curator, colleague, write, export, read
):
    import_vocabularies(write)
    publish_listed()
    for user in (curator, colleague):
        answer(user, "podagra", "same", BARE[1])
        answer(user, "podagra", "different", "goitre")
    answer(curator, "acute gout", "narrower", "arthritis")
    Queue.objects.update(raters=2)
    answer(curator, "gout", "different", "struma")
    result = export()
    assert read("training_pairs") == [
        {"sentence1": BARE[1], "sentence2": "podagra", "label": 1},
        {"sentence1": "goitre", "sentence2": "podagra", "label": 0},
        {"sentence1": "acute gout", "sentence2": "arthritis", "label": 0},
    ]
    assert read("training_triplets") == [
        {"anchor": "goitre", "positive": "struma", "negative": "podagra"},
        {"anchor": "podagra", "positive": BARE[1], "negative": "goitre"},
    ]
    assert (result["synonym_pairs"], result["sssom"]) == (5, 3)
    assert (
        result["left_out"]["negative pairs that make no triplet, for want of a known synonym"] == 1
    )


def test_sentences_with_decisions_say_which_spans_are_the_machines(
    marked, curator, export, read, folder
):
    decide_boundary(curator, "long", at=0, only_here=True)
    decide_term(curator, "zorbex", "yes", DRUG)
    decide_term(curator, "apoptosis", "not_a_term")
    export()
    first, second = read("decided_spans")
    assert spans_of(first) == [(LONG, DISEASE, "decided"), ("heparin", DRUG, "machine")]
    assert spans_of(second) == [
        (SHORT, DISEASE, "machine"),
        ("zorbex", DRUG, "decided"),
        ("heparin", DRUG, "machine"),
    ]
    tagged = read_all([folder / "decided_spans.conll"], lambda file: conll.read(file, Counter()))
    assert [[each.text[m.start : m.end] for m in each.marks] for each in tagged] == [
        [LONG, "heparin"],
        [SHORT, "zorbex", "heparin"],
    ]
    assert read("term_decisions", "term", "verdict", "types") == [
        ("zorbex", "is_term", [DRUG]),
        ("apoptosis", "not_a_term", []),
    ]
    assert read("boundary_decisions", "shorter", "answer", "spans", "document_start") == [
        (SHORT, "long", [{"start": 0, "end": len(LONG), "label": DISEASE}], TEXTS[0].index(LONG))
    ]
    card = (folder / "README.md").read_text("utf-8")
    assert "2 are `decided`" in card and "3 are `machine`" in card and "| `curator` | 3 |" in card


def test_unsure_answers_of_other_queues_are_not_pairs(marked, curator, export):
    decide_boundary(curator, "unsure")
    decide_term(curator, "zorbex", "unsure")
    result = export()
    assert (result["unsure_pairs"], list(result["left_out"].values())) == (0, [2])


def test_a_relation_comes_with_the_sentences_that_mention_both_ends(marked, curator, export, read):
    answer(curator, SHORT, "broader", "apoptosis")
    edits.add_term(curator, concept("heparin"), "unwritten")
    edits.split(curator, concept("heparin"), [term("unwritten")])
    answer(curator, "unwritten", "narrower", SHORT)
    export()
    found, unwritten = read("relation_examples")
    assert (found["head"], found["relation"], found["tail"]) == ("apoptosis", "is a", SHORT)
    ends = [found["sentence"][found[f"{e}_start"] : found[f"{e}_end"]] for e in ("head", "tail")]
    assert ends == ["apoptosis", SHORT]
    assert (unwritten["head"], unwritten["sentence"]) == ("unwritten", None)


@pytest.mark.parametrize(("why", "raters"), [("held-out", 0), ("blind", 1), ("blind", 0)])
def test_nothing_of_a_withheld_document_leaks(
    marked, curator, colleague, export, folder, why, raters
):
    decide_boundary(curator, "moved", at=2, moved=f"fatal {LONG}", only_here=True)
    decide_term(curator, "zorbex", "yes", DRUG)
    answer(curator, "heparin", "broader", "apoptosis")
    assert export()["decided_spans"] == 1 and "Fatal" in everything_in(folder)
    if why == "held-out":
        Document.objects.filter(pk=document(2).pk).update(side="test")
    else:
        gold_sets.make_set(curator, [colleague] * raters, [TEXTS[2]])
    assert export()["left_out"][f"{why} documents"] == 1
    assert "Fatal" not in everything_in(folder) and "came after" not in everything_in(folder)


def frozen_set(curator, rater, texts):
    gold_set = gold_sets.make_set(curator, [rater], texts, name="肝/genes", raters_per_document=1)
    for _ in texts:
        gold_sets.rate(rater, gold_set, (0, 4))
    versions.freeze(curator, gold_set)
    Document.objects.update(side="train")
    return gold_set


def test_gold_is_the_frozen_training_side_that_nobody_has_yet_to_rate(
    curator, colleague, admin, export, read, folder
):
    texts = ["TP53 is\tkept.\u2028", "EGFR is held out.", "KRAS is rated again."]
    frozen_set(curator, colleague, texts)
    Document.objects.filter(text=texts[1]).update(side="dev")
    gold_sets.make_set(curator, [admin], texts[2:], name="again")
    result = export(curator)
    [line] = read("gold_spans_肝_genes")
    assert (line["text"], spans_of(line)) == (texts[0], [("TP53", "gene", "gold")])
    assert "EGFR" not in everything_in(folder) and "KRAS" not in everything_in(folder)
    assert result["left_out"] == dict.fromkeys(
        ["gold sets that are not frozen", "held-out documents", "blind documents"], 1
    )
    seen = Exposure.objects.filter(user=curator).values_list("text_hash", flat=True)
    assert list(seen) == [Document.objects.get(text=texts[0]).text_hash]


@pytest.mark.once
def test_datasets_loads_every_file_by_the_card(
    marked, curator, colleague, export, read, folder, tmp_path, monkeypatch
):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    frozen_set(curator, colleague, ['TP53 "a" \\ 痛风\u2028\x07.'])
    decide_boundary(curator, "both")
    decide_term(curator, "zorbex", "yes", DRUG)
    answer(curator, "heparin", "same", "zorbex", comment="line\nbreak\x85")
    answer(curator, "heparin", "broader", "apoptosis")
    assert export()["left_out"]["in CoNLL, spans that overlap another"] == 3
    names = datasets.get_dataset_config_names(str(folder))
    assert len(names) == 8
    for name in names:
        loaded = datasets.load_dataset(
            str(folder), name, split="train", cache_dir=tmp_path / "cache"
        )
        lines = read("gold_spans_肝_genes" if name == "gold_1" else name)
        assert loaded.column_names == list(lines[0])
        for column in lines[0].keys() - {"decided_at"}:
            assert list(loaded[column]) == [line[column] for line in lines]


def test_a_readme_that_somebody_wrote_is_kept(db, export, folder, write):
    write("feedback/README.md", "Mine")
    assert export()["synonym_pairs"] == 0
    assert (folder / "README.md").read_text() == "Mine" and (folder / "DATA_CARD.md").exists()


def test_the_page_exports_the_graph_for_all_and_feedback_for_curators(
    marked, curator, viewer, signed_in, worker
):
    def download(client, url, **data):
        job = client.post(url, data, follow=True).context["job"]
        worker()
        response = client.get(f"/jobs/{job.pk}/download/")
        return response["Content-Disposition"], response.getvalue()

    name, content = download(signed_in(viewer), "/tools/graph/", format="obo")
    assert "graph.obo" in name and b"name: heparin" in content
    assert signed_in(viewer).post("/tools/graph/", {"format": "docx"}).status_code == 400
    assert signed_in(viewer).post("/tools/feedback/").status_code == 403
    _, content = download(signed_in(curator), "/tools/feedback/")
    assert "README.md" in zipfile.ZipFile(io.BytesIO(content)).namelist()
    assert Job.objects.filter(kind="export").count() == 2
