"""An analysis's tables as CSV, and the job that writes a whole network."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from curation.graph_export.cells import without_controls
from kg import jobs
from kg.errors import UserError
from kg.exporting import replacing_file, write_rows
from kg.graph.ledger import curie
from kg.models import Job, Source
from patents.analysis import figures, network, state
from patents.analysis.evidence import Findings
from patents.analysis.string_tables import Comparison
from patents.models import Analysis
from termloom.accounts.models import User

Table = tuple[Sequence[str], Iterable[Sequence[Any]]]  # a header and rows

NETWORK_FORMATS = ("graphml", "csv")
# networkx holds a whole graph in memory, at about a kilobyte a link.
MAX_GRAPHML_LINKS = 1_000_000
TABLES = ("totals", "entities", *figures.GROUPINGS, "technologies")


def _groups(analysis: Analysis, heads: list[str], groups: list[figures.Group]) -> Table:
    types = figures.type_names(analysis)
    header = [*heads, "documents", "share", *(f"mean unique {name}" for name in types)]
    return header, (
        [*each[: len(heads)], each.documents, round(each.share, 4)]
        + [round(each.means[name], 3) if each.means else "" for name in types]
        for each in groups
    )


def table_named(analysis: Analysis, name: str) -> Table:
    if name == "totals":
        header = ["type", "mentions", "concepts", "documents"]
        return header, ([row[key] for key in header] for row in analysis.summary["types"])
    if name == "entities":
        found = figures.as_entities(figures.ranked(analysis))
        rows = ((curie(e.concept), e.name, "|".join(e.types), *e[3:]) for e in found)
        return figures.Entity._fields, rows
    if name == "technologies":
        return _groups(analysis, ["technology", "year"], figures.technology_use(analysis))
    return _groups(analysis, [name], figures.groups(analysis, name))


def findings_table(found: Findings) -> Table:
    header = ["identifier", "title", "date", "assignees", "mentions"]
    rows = found.rows.select(header).iter_rows()
    return header, ((*row[:3], "|".join(row[3]), row[4]) for row in rows)


def comparison_table(found: Comparison) -> Table:
    header = ["gene", "list", "rank", "neighbour", "concept", "documents", "string_score"]
    return [*header, "rank_in_other_list"], (
        (found.gene, side, rank, each.name, each.entity and curie(each.entity.concept), *each[2:])
        for side, own in (("corpus", found.ours), ("STRING", found.theirs))
        for rank, each in enumerate(own, 1)
    )


def create_network_export(
    author: User, corpus: Source, file_format: str, types: Sequence[str], threshold: int
) -> Job:
    if file_format not in NETWORK_FORMATS:
        raise UserError(_("A network is exported as graphml or csv."))
    chosen = {"types": figures.chosen_types(state.needed(corpus), types), "threshold": threshold}
    title = f"Export the network of {corpus.name}"
    return jobs.create("export", title, export_network, author, corpus=corpus.pk, **chosen)


def export_network(
    reporter: jobs.Reporter, corpus: int, types: list[str], threshold: int, output: str
) -> dict[str, Any]:
    reporter.step(_("Writing the network"))
    now = state.state_of(Source.objects.get(pk=corpus))
    analysis = state.needed(now.corpus)
    links = network.links_of_types(analysis, types, threshold).collect()
    named = figures.entities(analysis, {*links["a"], *links["b"]})

    def rows() -> Iterator[tuple[int, ...]]:
        for done, row in enumerate(links.iter_rows()):
            reporter.progress(done, len(links))
            yield row

    if output.endswith(".graphml") and len(links) > MAX_GRAPHML_LINKS:
        message = _("GraphML takes up to %(most)d links. Raise the threshold, or export CSV.")
        raise UserError(message % {"most": MAX_GRAPHML_LINKS})
    with replacing_file(Path(output)) as path:
        (_write_graphml if path.suffix == ".graphml" else _write_csv)(path, rows(), named)
    notes = [f"The analysis is out of date. {change}" for change in now.changes]
    return {"nodes": len(named), "links": len(links), "notes": notes}


def _write_csv(path: Path, rows: Iterable[Sequence[int]], named: dict[int, figures.Entity]) -> None:
    header = ["concept_a", "name_a", "documents_a", "concept_b", "name_b", "documents_b", "weight"]
    cells = {pk: (curie(pk), each.name, each.documents) for pk, each in named.items()}
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        write_rows(file, header, ((*cells[a], *cells[b], weight) for a, b, weight in rows), ",")


def _write_graphml(
    path: Path, rows: Iterable[Sequence[int]], named: dict[int, figures.Entity]
) -> None:
    import networkx

    graph = network.graph_of(rows)
    for concept, each in named.items():
        label, types = (without_controls(t, Counter()) for t in (each.name, "|".join(each.types)))
        graph.add_node(concept, label=label, types=types)
        graph.add_node(concept, documents=each.documents, mentions=each.mentions)
    networkx.write_graphml(networkx.relabel_nodes(graph, curie), path, named_key_ids=True)
