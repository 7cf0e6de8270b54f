"""A small graph that the terminology tests share."""

from curation import log
from curation.models import ReviewItem
from curation.terminology.facts import facts_of
from kg import jobs
from kg.graph import store
from kg.importing import create_import
from kg.models import ConceptState, Source
from tests.graphs import concept, publish_graph

GROUPS = [["gout", "podagra"], ["flu", "grippe"], ["mumps"], ["arthritis"], ["aspirin"]]
COUNTS = {
    "gout": 40,
    "podagra": 10,
    "flu": 29,
    "grippe": 1,
    "mumps": 15,
    "arthritis": 5,
    "aspirin": 0,
}
DRUG = "Chemical or Drug"
ICD = "id\tterm\nM10\tGout\nM10\tGouty arthritis\nJ11\tInfluenza\nJ11\tGrippe\nB26\tMumps disease\n"


def publish(groups=GROUPS, pairs=(("arthritis", "gout"), ("flu", "mumps"))):
    texts = {text for group in groups for text in group}
    pairs = [pair for pair in pairs if texts >= set(pair)]
    publish_graph(groups, pairs, codes={"gout": "MESH:D1"}, counts=COUNTS, types={"aspirin": DRUG})


def import_icd(write):
    jobs.execute(create_import("vocabulary", "ICD", [write("icd.tsv", ICD)]))
    return Source.objects.get(name="ICD").pk


def status(text):
    return ConceptState.objects.get(version=store.live_version_id(), concept=concept(text)).status


def facts(text):
    return facts_of(store.live_version_id(), [concept(text)])[concept(text)]


def names(states):
    return [state.preferred.text for state in states]


def asked(**conditions):
    items = ReviewItem.objects.filter(version=store.live_version_id(), state="open", **conditions)
    return sorted(sorted(t.text for t in (item.left, item.right) if t) for item in items)


def undo(user, judgement):
    log.undo(user, judgement.pk)
