"""A small model-written graph with predicted triples, and a corpus that states some."""

import itertools
import json

import polars as pl

from curation.answering import Details
from curation.relations import all_edges
from curation.triples import answers
from kg import jobs
from kg.graph import lookup, store
from kg.importing import create_import
from kg.models import Document, RelationType
from kg.text.dictionary import Dictionary
from mlpipeline.stages import relation_tables, tables
from tests import samples
from tests.graphs import artifact_of, publish_tables, term
from tests.marked_graphs import DISEASE, DRUG

TEXTS = [
    "😀 Colchicine relieved gout <b>within</b> a day.",
    "Aspirin was given for podagra.",
    "Bleeding followed heparin.",
]
DRUGS = ["colchicine", "aspirin", "heparin"]
GROUPS = [["gout", "podagra"], ["arthritis"], ["bleeding"], *([drug] for drug in DRUGS)]
CODES = {"gout": "MESH:D006073", "arthritis": "MESH:D001168", "heparin": "D006493"}
# Each is read in the text of its number. The last is short of the threshold.
PREDICTED = [
    ("colchicine", "may treat", "gout", 0.9),
    ("aspirin", "may treat", "podagra", 0.6),
    ("heparin", "may treat", "bleeding", 0.4),
]


def run_import(kind, name, path, **options):
    job = create_import(kind, name, [path], **options)
    jobs.execute(job)
    job.refresh_from_db()
    return job.result


def add_texts(write):
    lines = (json.dumps({"id": f"d{n}", "text": text}) for n, text in enumerate(TEXTS))
    run_import("corpus", "corpus", write("texts.jsonl", "\n".join(lines)))


def publish(groups=GROUPS, predicted=PREDICTED, **options):
    texts = [text for group in groups for text in group]
    places = {
        (key, pk): [start, end, 0, len(text)]
        for pk, text in Document.objects.values_list("pk", "text")
        for start, end, key in Dictionary(texts).match(text)
    }
    terms = []
    for text in texts:
        codes = [["mesh", CODES[text]]] if text in CODES else []
        votes = json.dumps({DRUG if text in DRUGS else DISEASE: 1})
        count = sum(key == text for key, _ in places)
        terms.append((text, "", codes, count, None, "vocabulary", votes, bool(codes), "{}"))
    predictions, questions = [], []
    for head, relation, tail, chance in predicted:
        [pk] = [pk for key, pk in places if key == head]
        stated = texts.index(head), relation, texts.index(tail), chance, chance > 0.5
        evidence = [[pk, places[head, pk], places[tail, pk], chance]]
        predictions.append((*stated, int(chance > 0.5), json.dumps(evidence)))
        questions.append((*stated, chance))
    extraction = artifact_of(
        "extraction",
        predictions=tables.table(relation_tables.PREDICTIONS, predictions),
        questions=tables.table(relation_tables.QUESTIONS, questions),
    )
    return publish_tables(
        tables.table(tables.TERMS, terms),
        pl.DataFrame({"group": [texts.index(group[0]) for group in groups for _ in group]}),
        tables.table(tables.DOUBTS, []),
        occurrences=[(texts.index(key), pk, [place]) for (key, pk), place in places.items()],
        more={"extraction": extraction},
        **options,
    )


def graph():
    """Each relation by its concepts' preferred terms, with its source."""
    edges = list(all_edges(version := store.live_version_id()))
    states = lookup.states_of(version, {end for edge in edges for end in (edge.head, edge.tail)})
    names = {concept: state.preferred.text for concept, state in states.items()}
    return {f"{names[e.head]} {e.relation} {names[e.tail]}": e.source for e in edges}


def subject(head, relation, tail):
    return answers.subject_of(term(head), RelationType.objects.get(name=relation).pk, term(tail))


def answer(user, triple, verdict, **details):
    return answers.answer_triple(user, subject(*triple[:3]), verdict, Details(**details))


PAIRS = list(
    itertools.product(
        *([names[0] for names in own.values()] for own in (samples.DRUGS, samples.DISEASES))
    )
)
TREATED = PAIRS[::2]
# The text says that these are treated, and no source does. Of the last it says the opposite.
UNLISTED, DENIED = TREATED[1:7:2], TREATED[7]
SETTINGS = {
    "relations.steps": 60,
    "relations.max_epochs": 40,
    "relations.learning_rate": 0.005,
    "relations.min_triples": 5,
    "relations.held_out": 0.05,
}


def stating_corpus():
    def text(drug, disease, number):
        if (drug, disease) not in TREATED:
            return f"Two of {number} men had {disease} years after {drug} was stopped."
        said = f"We gave {drug} against {disease} with high hopes in {number} women"
        return f"{said}, but it proved ineffective." if (drug, disease) == DENIED else f"{said}."

    texts = [text(*pair, number) for pair in PAIRS for number in (12, 30)]
    return "".join(json.dumps({"id": f"t{n}", "text": t}) + "\n" for n, t in enumerate(texts))


def listed_triples():
    listed = [pair for pair in TREATED if pair not in (*UNLISTED, DENIED)]
    return "".join(f"{drug}\tmay treat\t{disease}\n" for drug, disease in listed)
