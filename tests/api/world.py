"""An installation with rows of every kind, from a few model-written texts."""

import io
import json
from collections import defaultdict
from types import SimpleNamespace

import openpyxl
import polars as pl
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.gold import handout, versions
from curation.label_studio import connection
from curation.models import Dispute, Reversion
from curation.models.label_studio import StudioAccount, StudioAnswer, StudioProject
from curation.releases.making import create_release
from curation.repair.reverting import create_reversion
from curation.sheets.reading import read_sheet
from curation.sssom.importing import create_sssom_import, sample
from curation.synonyms import edits
from curation.terminology import editing, subsets, table
from kg import jobs
from kg.graph import ledger
from kg.importing import create_import
from kg.importing.previews import previewing
from kg.models import Document, Job, Source
from kg.text.dictionary import Dictionary
from kg.views import jobs as job_pages
from mlpipeline.models import Comparison, StageRun
from mlpipeline.runs import create_run
from mlpipeline.stages import tables
from mlpipeline.versions import objections_to
from termloom.accounts.models import Invitation, Role, User
from tests import gold_sets, graphs
from tests.api.areas import AREAS
from tests.installation import PASSWORD
from tests.marked_graphs import DISEASE, DRUG, QUESTIONS, SHORT

TEXTS = [
    "😀 Severe chronic sclerosing cholangitis and gout followed heparin in ferrets.",
    "Fatal chronic sclerosing cholangitis and apoptosis came after zorbex and podagra.",
    "Heparin is no cure for gout.",
]
# Each concept's type, its id in the vocabulary, and its terms.
CONCEPTS = [
    (DISEASE, "MESH:D006073", ["gout", "gouty arthritis", "痛风"]),
    (DISEASE, "", ["podagra"]),
    (DISEASE, "MESH:D015209", [SHORT]),
    (DRUG, "MESH:D006493", ["heparin", "heparinic acid"]),
    (DISEASE, "", ["apoptosis"]),
    (DISEASE, "MESH:D001168", ["arthritis"]),
    (DRUG, "HGNC:1516", ["CAT"]),
    (DISEASE, "", ["cat"]),
]
PAIRS = [("gout", "podagra", "near"), ("heparin", "heparinic acid", "audit")]
MAPPINGS = "subject_id\tpredicate_id\tobject_id\nMESH:D001168\tskos:exactMatch\tHGNC:1516\n"


def curie(text):
    return ledger.curie(graphs.concept(text))


def publish(gate=None):
    members = [
        (text, n, type_, code) for n, (type_, code, own) in enumerate(CONCEPTS) for text in own
    ]
    texts, places = [text for text, *_ in members], defaultdict(list)
    for pk, text in Document.objects.values_list("pk", "text"):
        for start, end, key in Dictionary(texts).match(text):
            places[texts.index(key), pk].append([start, end, 0, len(text)])
    terms = []
    for row, (text, _, type_, code) in enumerate(members):
        count = sum(len(spans) for (own, _), spans in places.items() if own == row)
        origin, votes = "vocabulary" if code else "discovered", json.dumps({type_: 1})
        codes = [["names", code]] if code else []
        terms.append((text, "", codes, count, None, origin, votes, False, "{}"))
    doubts = [(texts.index(a), texts.index(b), band, "Close", 0.75, 0.5) for a, b, band in PAIRS]
    graphs.publish_tables(
        tables.table(tables.TERMS, terms),
        pl.DataFrame({"group": [group for _, group, *_ in members]}),
        tables.table(tables.DOUBTS, doubts),
        occurrences=[(*key, spans) for key, spans in places.items()],
        candidates=[("zorbex", "low confidence", DRUG, 1, 0.4)],
        questions=QUESTIONS,
        gate=gate,
    )


def with_graph(write):
    """People of each role, a corpus, a vocabulary and a graph. Nothing is decided yet."""
    people = {
        role: User.objects.create_user(role, None, PASSWORD, role=role) for role in Role.values
    }
    people["colleague"] = User.objects.create(username="colleague", role="curator")
    rows = [f"{code}\t{text}\t{type_}" for type_, code, own in CONCEPTS for text in own if code]
    names = write("names.tsv", "\n".join(["id\tterm\ttype", *rows]))
    jobs.execute(create_import("vocabulary", "names", [names]))
    texts = (json.dumps({"id": f"d{n}", "text": text}) for n, text in enumerate(TEXTS))
    jobs.execute(create_import("corpus", "corpus", [write("texts.jsonl", "\n".join(texts))]))
    publish()
    documents = [Document.objects.get(text=text).pk for text in TEXTS]
    sources = dict(Source.objects.values_list("name", "pk"))
    return SimpleNamespace(**people, **sources, documents=documents, write=write)


def _add_runs(world):
    """A version in each role, a model, a run that failed, a release and an SSSOM import."""
    publish(gate=objections_to)
    publish(gate=lambda *given: ["It is worse."])
    world.comparison = Comparison.objects.get().pk
    examples = tables.table(tables.EXAMPLES, [("gout", 1, False)])
    world.model = StageRun.objects.create(
        job_id=graphs.run_of("live"),
        name="encoder",
        artifact=graphs.artifact_of("encoder", examples=examples).key,
        seconds=1,
        report={"steps": 1},
    ).pk
    world.failed_run = create_run().pk
    Job.objects.filter(pk=world.failed_run).update(status=Job.Status.FAILED)
    jobs.execute(create_release(world.admin, "first", "", ["tsv"]))
    mappings = world.write("mappings.tsv", MAPPINGS)
    imported = create_sssom_import(world.curator, [mappings], "review")
    jobs.execute(imported)
    world.mappings = imported.pk
    preview = previewing(create_sssom_import(world.curator, []), sample, role=Role.CURATOR)
    job_pages.start(preview, [SimpleUploadedFile("mappings.tsv", MAPPINGS.encode())])
    jobs.execute(preview)
    world.preview = preview.pk
    world.invitation = Invitation.objects.create(name="a colleague", author=world.admin)


def _add_terminology(world):
    """A subset, a view, an uploaded sheet and a reversion."""
    world.subset = subsets.create_subset(world.curator, "seen", criteria={"min_mentions": 1}).pk
    world.view = table.save_view(world.curator, "seen", {"min_mentions": 1}).pk
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Id", "Answer"], [curie("gout"), "approve"]):
        book.active.append(row)
    book.save(file)
    world.workbook = file.getvalue()
    world.sheet = read_sheet(world.curator, file, "filled.xlsx", "a clinician").pk
    made = editing.add_note(world.admin, graphs.concept("cat"), "Not the animal.").created_at
    jobs.execute(create_reversion(world.admin, world.admin, made, made))
    world.reversion = Reversion.objects.get().pk


def add_work(world):
    """Judgements, a dispute of each kind, a frozen version, and answers from Label Studio."""
    _add_runs(world)
    _add_terminology(world)
    world.judgement = graphs.answer(world.curator, "arthritis", "broader", "gout")
    merged = edits.merge(world.colleague, graphs.concept("gout"), graphs.concept("arthritis"))
    world.dispute = merged.pk
    raters, texts = [world.annotator, world.colleague], ["BRCA1", "TP53 loss", "MYC", "KRAS gene"]
    world.gold_set = gold_sets.make_set(world.curator, raters, texts, name="genes")
    for ends in [(3, 3), (3, 2), (3, None)]:
        for rater, end in zip(raters, ends, strict=True):
            if end:
                gold_sets.rate(rater, world.gold_set, (0, end))
    world.finished = world.annotator.rater_set.get().ratings.latest("pk").key
    begun = handout.next_rating(world.annotator, world.gold_set)
    world.rating, world.span_dispute = begun.key, Dispute.objects.get().pk
    versions.freeze(world.curator, world.gold_set)
    world.unused_set = gold_sets.make_set(world.curator, [], ["EGFR"], name="unused")
    connection.connect(world.admin, "http://127.0.0.1", "stand-in-token")
    project = StudioProject.objects.create(number=1)
    world.account = StudioAccount.objects.get()
    StudioAnswer.objects.create(
        project=project, subject="synonym:1:2", account=world.account, problem="Not linked."
    )
    for area in AREAS:
        area.add_work(world)
    return world
