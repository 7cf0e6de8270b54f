"""The live graph as files. It is here because decisions overlay its relations."""

from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation.graph_export import bios, graphml, kgx, mappings, obo, scispacy, skos, tables
from curation.graph_export.records import Detail, GraphRecords
from curation.scope import WHOLE, Scope
from kg import jobs
from kg.annotated.records import Losses
from kg.errors import UserError
from kg.exporting import replacing_file, replacing_files_in
from kg.graph import store
from kg.models import Job
from kg.snapshots import Progress, reporting_snapshot
from termloom.accounts.models import User


class Format(NamedTuple):
    title: str
    purpose: str
    write: Callable[[GraphRecords, Path, Losses], None]
    file_name: str = ""  # empty for a folder of tables
    lacks: Collection[Detail] = ()


_MAPPINGS = (Detail.MAPPINGS,)
_OF_TERMS = (Detail.COUNTS, Detail.ORIGINS, Detail.SENSES, *_MAPPINGS)
_AND_CHECKS = (*_OF_TERMS, Detail.CHECKS, Detail.TRANSLATIONS)
_AND_LANGUAGES = (*_AND_CHECKS, Detail.LANGUAGES)
FORMATS = {
    "tsv": Format("TSV", gettext_noop("spreadsheets and scripts"), tables.write_tsv, "", _MAPPINGS),
    "parquet": Format(
        "Parquet", gettext_noop("polars, pandas and DuckDB"), tables.write_parquet, "", _MAPPINGS
    ),
    "bios": Format(
        gettext_noop("BIOS-style tables"),
        gettext_noop("scripts that split at |"),
        bios.write,
        "",
        _OF_TERMS,
    ),
    "obo": Format(
        "OBO", gettext_noop("Protégé and ontology tools"), obo.write, "graph.obo", _AND_LANGUAGES
    ),
    "skos": Format(
        "SKOS Turtle", gettext_noop("triple stores"), skos.write, "graph.ttl", _AND_CHECKS
    ),
    "kgx": Format(
        "KGX TSV", gettext_noop("Biolink graphs and Neo4j"), kgx.write, "", _AND_LANGUAGES
    ),
    "graphml": Format(
        "GraphML",
        gettext_noop("Cytoscape, Gephi and networkx"),
        graphml.write,
        "graph.graphml",
        _AND_LANGUAGES,
    ),
    "scispacy": Format(
        "scispaCy", gettext_noop("entity linking"), scispacy.write, "scispacy.jsonl", tuple(Detail)
    ),
    "sssom": Format(
        "SSSOM", gettext_noop("the mappings to vocabularies"), mappings.write, "mappings.sssom.tsv"
    ),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise UserError(
            _("Choose one of the formats {choices}.").format(choices=", ".join(FORMATS))
        )
    return FORMATS[name]


def download_name(file_format: str) -> str:
    return format_named(file_format).file_name or "graph.zip"


def create_graph_export(
    file_format: str, author: User | None = None, scope: Scope = WHOLE, **arguments: str
) -> Job:
    """The job still needs its `output`, unless that is given here."""
    title = scope.titled(f"Export the graph as {format_named(file_format).title}")
    chosen: dict[str, Any] = {"file_format": file_format, "scope": scope.as_argument()}
    return jobs.create("export", title, export_graph, author, **chosen, **arguments)


def write_graph(
    version: int, file_format: str, path: Path, progress: Progress, scope: Scope
) -> dict[str, Any]:
    """Call it inside a snapshot. `path` is a file to write, or an empty folder for tables."""
    scope.described()  # A subset that was deleted meanwhile must not pass for an empty one.
    chosen, losses = FORMATS[file_format], Counter[str]()
    chosen.write(graph := GraphRecords(version, progress, scope), path, losses)
    losses["relations and replacements that lead to concepts left out"] = graph.beyond
    losses.update({detail.value: graph.details[detail] for detail in chosen.lacks})
    return {**graph.totals, "left_out": dict(+losses)}


def export_graph(
    reporter: jobs.Reporter, output: str, file_format: str = "tsv", scope: Any = None
) -> dict[str, Any]:
    """`output` is a folder or a zip file. For a format of one file it may also be that file."""
    path, name = Path(output), format_named(file_format).file_name
    is_the_file = bool(name) and path.suffix != ".zip" and not path.is_dir()
    with reporting_snapshot(reporter) as step:
        version = store.required_version()
        with (replacing_file if is_the_file else replacing_files_in)(path) as target:
            target = target if is_the_file else target / name
            return write_graph(version, file_format, target, step("Writing"), Scope(**scope or {}))
