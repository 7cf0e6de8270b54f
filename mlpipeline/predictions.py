"""The dictionary's or a tagger's marks on a gold set: to suggest, or to stand in as a rater."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation.gold import labels, marked, sets
from curation.models import GoldDocument, GoldSet, Passage, Prediction
from curation.models.gold import OWN_MACHINES, Machine
from kg import database, jobs
from kg.errors import UserError
from kg.graph import store
from kg.models import Job, Source
from kg.text.spans import Mark, Span
from mlpipeline import config, pruning
from mlpipeline.ner.decoding import likely_mistakes
from mlpipeline.ner.lexicon import Lexicon, Marker
from mlpipeline.ner.networks import open_tagger
from mlpipeline.runner import Runner
from mlpipeline.stages import tables
from mlpipeline.tagging import latest_tagger
from termloom.accounts.models import User

Documents = Mapping[int, GoldDocument]
Doubts = dict[int, Sequence[tuple[Span, float]]]


def create_prediction(gold_set: GoldSet, machine: str, author: User | None = None) -> Job:
    if machine not in OWN_MACHINES:
        raise UserError(_("Choose the dictionary or the tagger."))
    title = f"Mark {gold_set} with the {machine}"
    return jobs.create("predict", title, predict, author, gold_set_id=gold_set.pk, machine=machine)


def predict(reporter: jobs.Reporter, gold_set_id: int, machine: str) -> dict[str, Any]:
    gold_set = GoldSet.objects.get(pk=gold_set_id)
    documents, doubts = marked.documents_of(gold_set), Doubts()
    if machine == Machine.DICTIONARY:
        found = _matched(reporter, documents)
    else:
        found, doubts = _tagged(reporter, gold_set, documents)
    types = {span.label for spans in found.values() for span in spans}
    label_of = {type_: labels.label_for_type(gold_set.labels, type_) for type_ in types}
    marks = {
        pk: [Mark(s.start, s.end, label, machine) for s in spans if (label := label_of[s.label])]
        for pk, spans in found.items()
    }
    with store.graph_lock():
        Prediction.objects.filter(gold_document__gold_set=gold_set, machine=machine).delete()
        rows = ((pk, machine, reporter.job.pk, own) for pk, own in marks.items())
        database.insert(Prediction, "gold_document_id machine job_id rows", rows)
        _store_uncertainty(gold_set, doubts)
    notes = []
    if unmapped := sorted(type_ for type_, label in label_of.items() if label is None):
        notes.append(
            f"No label stands for these types, so they are left out: {'; '.join(unmapped)}."
        )
    if skipped := len(documents) - len(found):
        notes.append(
            f"The tagger was trained on {skipped} of the documents, so it leaves them out."
        )
    pruning.prune_artifacts(reporter)
    spans = sum(map(len, marks.values()))
    return {"documents": len(found), "spans": spans, "notes": notes, "gold_set": gold_set_id}


def _matched(reporter: jobs.Reporter, documents: Documents) -> dict[int, list[Span]]:
    if not Source.objects.visible().filter(kind=Source.Kind.VOCABULARY).exists():
        raise UserError("The dictionary is made of the vocabularies. Import one first.")
    runner = Runner(reporter, config.resolve())
    runner.read_sources("vocabulary", "types")
    fields = list(tables.DOCUMENTS)[1:]
    rows = ((pk, *(getattr(d.document, name) for name in fields)) for pk, d in documents.items())
    runner.add_table("documents", tables.table(tables.DOCUMENTS, sorted(rows)))
    runner.run("seeds")
    matches = tables.spans_by_document(runner.run("matching").table("matching"))
    return {pk: matches[pk] for pk in documents}


def _tagged(
    reporter: jobs.Reporter, gold_set: GoldSet, documents: Documents
) -> tuple[dict[int, list[Span]], Doubts]:
    """With the set's own latest tagger if it has one."""
    language = next((each.document.language for each in documents.values()), "")
    artifact = latest_tagger(job__arguments__gold_set_id=gold_set.pk) or latest_tagger(language)
    if artifact is None:
        raise UserError("No tagger has been trained yet. Train one on a gold set, or start a run.")
    trained_on = set(artifact.table("trained_on")["text_hash"])
    unseen = {
        pk: marked.record_of(each, [])
        for pk, each in documents.items()
        if each.document.text_hash not in trained_on
    }
    reporter.step(gettext_noop("Tag"))
    folder = artifact.folder / tables.MODEL_FOLDER
    tagger, marker = open_tagger(folder), Marker(Lexicon.of(folder))
    texts = {pk: record.text for pk, record in unseen.items()}
    sentences = {pk: record.sentences() for pk, record in unseen.items()}
    found, doubts = {}, Doubts()
    for pk, words in tagger.read_each(texts, sentences, reporter.progress):
        found[pk] = marker.mentions(texts[pk], sentences[pk], words, tagger.types)
        doubts[pk] = [(sentence, likely_mistakes(words, sentence)) for sentence in sentences[pk]]
    return found, doubts


def _store_uncertainty(gold_set: GoldSet, doubts: Doubts) -> None:
    """Likely mistakes a character, so that no passage comes first for its length alone."""
    passages = [p for p in sets.passages_of(gold_set) if p.gold_document_id in doubts]
    for passage in passages:
        own = doubts[passage.gold_document_id]
        total = sum(doubt for s, doubt in own if passage.start <= s.start < passage.end)
        passage.uncertainty = total / (passage.end - passage.start)
    Passage.objects.bulk_update(passages, ["uncertainty"], 500)
