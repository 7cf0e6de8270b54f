"""As a program: builds a database with version 0.1.0's migrations and fills it as that did."""

import sys
from datetime import timedelta
from unittest.mock import Mock, patch

import django
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

MIGRATIONS = [
    ("accounts", "0001_initial"),
    ("kg", "0002_starting_rows"),
    ("curation", "0003_gold_sets"),
    ("mlpipeline", "0001_initial"),
]
TEXT = "Gout is podagra."
TERMS = ["gout", "podagra", "flu"]


def fill(apps):
    """Two runs, of which only the later found 'flu', and a merge that was decided after both."""

    def add(model, **fields):
        return apps.get_model(model).objects.create(**fields)

    user = add("accounts.User", username="ada", role="admin")
    imported = add("kg.Job", kind="import", title="Import", status="finished")
    corpus = add("kg.Source", kind="corpus", name="corpus")
    batch = add("kg.Import", source=corpus, job=imported, added=1, finished=True)
    about = {"identifier": "1", "text": TEXT, "text_hash": "h", "language": "en", "side": "train"}
    document = add("kg.Document", first_import=batch, **about)
    terms = [add("kg.Term", language="en", text=text, key=text) for text in TERMS]
    concepts = [add("kg.Concept", id=term.pk, founders=[term.pk]) for term in terms]
    versions = []
    for concept_of in ([0, 1], [0, 0, 2]):
        ended = timezone.now() - timedelta(days=1)
        arguments = {"recipe": "default", "overrides": {"encoder.steps": 9}, "until": "publish"}
        run = add(
            "kg.Job",
            kind="run",
            title="Run",
            status="finished",
            arguments=arguments,
            ended_at=ended,
        )
        add("mlpipeline.StageRun", job=run, name="tagger", seconds=1, report={"steps": 9})
        add("mlpipeline.StageRun", job=run, name="publish", seconds=1)
        tagging = add("kg.Tagging", artifact=f"discovery-{run.pk}", job=run, finished=True)
        add(
            "kg.Occurrence",
            tagging=tagging,
            term=terms[0],
            document=document,
            spans=[[0, 4, 0, 16]],
        )
        counts = {"term_count": len(concept_of), "concept_count": 2}
        version = add("kg.GraphVersion", job=run, tagging=tagging, published_at=ended, **counts)
        add("curation.QueueCount", version=version, queue_id="synonym", open=0)
        for term, n in zip(terms, concept_of, strict=False):
            place = {"version": version, "concept": concepts[n]}
            add("kg.Membership", term=term, machine_group=term.pk, origin="discovered", **place)
            if term == terms[n]:
                sizes = {"term_count": concept_of.count(n), "mention_count": 0}
                add("kg.ConceptState", preferred=term, types=[], **sizes, **place)
        versions.append(version)
    merge = add("curation.Judgement", author=user, action="merge", token="t")
    stated = {"verdict": "same", "left": terms[0], "right": terms[1], "status": "standing"}
    decision = add("curation.Decision", judgement=merge, **stated)
    add("curation.Change", cause=merge, decision=decision, after="standing")
    add("kg.FormerTerm", concept=concepts[1], term=terms[1])
    graph = apps.get_model("kg.Graph").objects
    graph.update(previous=versions[0], live=versions[1], last_concept_id=len(concepts))


def back_up(apps, file):
    """As that version would have, had it made backups."""
    from termloom.backups import making

    with patch.object(making, "apps", apps):
        making.back_up(Mock(**{"job.pk": 0}), file)


if __name__ == "__main__":
    django.setup()
    fill(apps := MigrationExecutor(connection).migrate(MIGRATIONS).apps)
    for file in sys.argv[1:]:
        back_up(apps, file)
