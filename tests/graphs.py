"""Graphs written by hand and published the way a run publishes them."""

import hashlib
import json

import polars as pl

from curation.answering import Details
from curation.synonyms import answers
from kg import jobs
from kg.graph import store
from kg.models import Graph, Job, Membership, Term
from mlpipeline import sources
from mlpipeline.lineage import artifact_store
from mlpipeline.publishing import publish
from mlpipeline.stages import tables


def artifact_of(name, **frames):
    def build(folder):
        for table, frame in frames.items():
            frame.write_parquet(folder / f"{table}.parquet")
        return {}

    content = [hashlib.sha256(frame.write_json().encode()).hexdigest() for frame in frames.values()]
    return artifact_store().obtain(name, content, build)[0]


def publish_graph(groups, pairs=(), *, codes=None, counts=None, types=None, **options):
    """`groups` are the machine's. A pair is (term, term), then optionally its chance and band."""
    codes, counts, types = codes or {}, counts or {}, types or {}
    texts = [text for group in groups for text in group]
    terms = [
        (
            text,
            "",
            [["vocabulary", codes[text]]] if text in codes else [],
            counts.get(text, 1),
            None,
            "vocabulary" if text in codes else "discovered",
            json.dumps({types.get(text, "Disease or Syndrome"): 1}),
            False,
            json.dumps({types.get(text, "Disease or Syndrome"): 1} if text in codes else {}),
        )
        for text in texts
    ]

    def doubt(a, b, chance=0.5, band="near"):
        return texts.index(a), texts.index(b), band, "", 0.75, chance

    return publish_tables(
        tables.table(tables.TERMS, terms),
        pl.DataFrame({"group": [texts.index(g[0]) for g in groups for _ in g]}),
        tables.table(tables.DOUBTS, [doubt(*pair) for pair in pairs]),
        **options,
    )


def publish_tables(terms, groups, doubts, reporter=jobs.Reporter, gate=None, more=(), **rows):
    """`rows` may hold those of the tables occurrences, candidates and questions.

    `more` are the artifacts of further stages.
    """
    given = {
        name: tables.table(getattr(tables, name.upper()), rows.get(name, ()))
        for name in ("occurrences", "candidates", "questions")
    }
    made = {
        "documents": artifact_of("documents", documents=pl.concat(sources.documents())),
        "questions": artifact_of("questions", questions=given.pop("questions")),
        "discovery": artifact_of("discovery", terms=terms, **given),
        "grouping": artifact_of("grouping", groups=groups, doubts=doubts),
    }
    arguments = {"recipe": "default", "overrides": {}}
    job = Job.objects.create(kind="run", title="Run", status="finished", arguments=arguments)
    return publish(reporter(job), made | dict(more), gate=gate)


def run_of(role):
    """The run whose version is the live, the previous or the held one."""
    return Graph.objects.values_list(f"{role}__job", flat=True).get()


def term(text):
    return Term.objects.get(text=text).pk


def concept(text):
    return Membership.objects.get(version=store.live_version_id(), term__text=text).concept_id


def concepts():
    """The live graph as {concept id: sorted terms}."""
    found = {}
    members = Membership.objects.filter(version=store.live_version_id(), concept__isnull=False)
    for number, text in members.values_list("concept", "term__text"):
        found[number] = sorted([*found.get(number, []), text])
    return found


def groups():
    return sorted(concepts().values())


def subject(a, b):
    return answers.subject_of(term(a), term(b))


def answer(user, a, verdict, b, **options):
    """Read as a sentence: 'broader' says that `a` is the broader term."""
    if term(a) > term(b):
        verdict = {"broader": "narrower", "narrower": "broader"}.get(verdict, verdict)
    return answers.answer_pair(user, subject(a, b), verdict, Details(**options))
