"""The job that counts a corpus. The pages go on reading the last count until it is done."""

import secrets
import shutil
from pathlib import Path
from typing import Any

import polars as pl
from django.utils import timezone
from django.utils.translation import gettext as _

from kg import database, jobs
from kg.graph import store
from kg.models import GraphVersion, Job, Source
from kg.snapshots import reporting_snapshot
from patents.analysis import counting, state
from patents.analysis.gathering import Gathering
from patents.models import Analysis
from termloom.accounts.models import User

# Small enough that a page reads little more than the concept that it asks for.
ROW_GROUP = 50_000


def _live() -> GraphVersion:
    return GraphVersion.objects.get(pk=store.required_version())


def create_analysis(author: User | None, corpus: Source) -> Job:
    _live()
    title = f"Analyse {corpus.name}"
    return jobs.create(state.KIND, title, analyse, author, corpus=corpus.pk)


def start_analysis(author: User, corpus: Source) -> Job:
    """Whoever asks while a count is under way gets that one."""
    jobs.notice_interruptions()
    with store.graph_lock():
        active = state.jobs_for(corpus).filter(status__in=Job.ACTIVE).last()
        return active or jobs.enqueue(create_analysis(author, corpus))


def analyse(reporter: jobs.Reporter, corpus: int) -> dict[str, Any]:
    source = Source.objects.get(pk=corpus)
    with jobs.lock(f"analysis-{corpus}"):
        made = Analysis(corpus=source, key=secrets.token_hex(8))
        former = state.analysis_of(source)
        # The former stays until the next count, since a page may be reading it as this one ends.
        for old in made.folder.parent.glob("*"):
            if not former or old != former.folder:
                shutil.rmtree(old, ignore_errors=True)
        (scratch := made.folder / "parts").mkdir(parents=True)
        try:
            fields = _count(reporter, source, made.folder, scratch)
        except BaseException:
            shutil.rmtree(made.folder, ignore_errors=True)
            raise
        shutil.rmtree(scratch)
        with database.writing():
            fields |= {"key": made.key, "job": reporter.job}
            Analysis.objects.update_or_create(corpus=source, defaults=fields)
    return {
        name: fields["summary"][name] for name in ("documents", "concepts", "mentions", "links")
    }


def _count(reporter: jobs.Reporter, corpus: Source, folder: Path, scratch: Path) -> dict[str, Any]:
    batches = []
    with reporting_snapshot(reporter) as step:
        fields: dict[str, Any] = {"basis": state.basis(corpus), "made_at": timezone.now()}
        progress, found = step(_("Reading the mentions")), Gathering(corpus, _live())
        for n, (documents, places) in enumerate(found.batches(progress)):
            batches.append((documents, counting.mentions(places)))
            places.write_parquet(scratch / f"places-{n}")
            counting.links(places).write_parquet(scratch / f"links-{n}")
        named, names = found.concepts(), found.names()
    reporter.step(_("Counting"))
    documents, mentions = (pl.concat(parts) for parts in zip(*batches, strict=True))
    concepts = counting.concepts(named, mentions)
    entities = counting.entities_in_documents(concepts, mentions)
    links = pl.scan_parquet(list(scratch.glob("links-*"))).group_by("a", "b").agg(pl.sum("weight"))
    tables = {
        "documents": documents.lazy(),
        "concepts": concepts.lazy(),
        "names": names.join(concepts, on="concept", how="semi").lazy(),
        "groups": counting.groups(documents, entities).lazy(),
        "places": pl.scan_parquet(list(scratch.glob("places-*"))).sort("concept", "document"),
        "links": links.sort(["weight", "a", "b"], descending=[True, False, False]),
    }
    for done, (name, table) in enumerate(tables.items()):
        reporter.progress(done, len(tables))
        table.sink_parquet(folder / f"{name}.parquet", row_group_size=ROW_GROUP)
    summary = {
        "documents": len(documents),
        "unread": found.unread,
        "repeated": found.repeated,
        "dated": documents["date"].count(),
        # A patent whose family is not known is a family by itself.
        "families": documents["family"].drop_nulls().n_unique() + documents["family"].null_count(),
        "concepts": len(concepts),
        "mentions": concepts["mentions"].sum(),
        "links": pl.scan_parquet(folder / "links.parquet").select(pl.len()).collect().item(),
        "types": counting.totals(concepts, entities).to_dicts(),
        "technologies": list(found.technologies),
    }
    return fields | {"summary": summary}
