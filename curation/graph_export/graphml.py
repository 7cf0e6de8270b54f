"""GraphML. networkx writes only a whole graph from memory, so the elements are written here."""

import shutil
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from curation.graph_export.cells import piped, without_controls
from curation.graph_export.records import GraphRecords
from kg.annotated.records import Losses
from kg.exporting import text_file

KEYS = {
    "node": {
        "label": "string", "synonyms": "string", "types": "string", "xrefs": "string",
        "count": "long", "retired": "boolean", "replaced_by": "string", "status": "string",
        "definition": "string",
    },
    "edge": {"relation": "string", "provenance": "string"},
}  # fmt: skip


def _head() -> str:
    keys = "".join(
        f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
        for owner, own in KEYS.items()
        for name, kind in own.items()
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n{keys}'
        '<graph edgedefault="directed">\n'
    )


def _data(losses: Losses, **values: str) -> str:
    return "".join(
        f'<data key="{key}">{escape(without_controls(value, losses))}</data>'
        for key, value in values.items()
        if value
    )


def write(graph: GraphRecords, path: Path, losses: Losses) -> None:
    # Some readers refuse an edge that comes before its nodes, so edges wait in a file.
    with (
        text_file(path) as file,
        tempfile.TemporaryFile("w+", encoding="utf-8", dir=path.parent) as edges,
    ):
        file.write(_head())
        for concept in graph.concepts():
            id_ = quoteattr(concept.id)
            data = _data(
                losses,
                label=concept.name,
                synonyms=piped(concept.synonyms, losses),
                types=piped(concept.types, losses),
                xrefs="|".join(concept.xrefs),
                count=str(concept.mentions),
                status=concept.status,
                replaced_by=concept.replaced_by,
                definition=concept.definition,
            )
            file.write(f"<node id={id_}>{data}</node>\n")
            for name, tail, source, _ in concept.relations:
                data = _data(losses, relation=name, provenance=source)
                edges.write(f"<edge source={id_} target={quoteattr(tail)}>{data}</edge>\n")
        for retired in graph.retired():
            data = _data(
                losses, label=retired.name, retired="true", replaced_by=retired.replaced_by
            )
            file.write(f"<node id={quoteattr(retired.id)}>{data}</node>\n")
        edges.seek(0)
        shutil.copyfileobj(edges, file)
        file.write("</graph>\n</graphml>\n")
