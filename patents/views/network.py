"""The co-occurrence network, the evidence for a link, and its export."""

import math
from itertools import groupby
from typing import Any

from django.http import HttpResponse
from django.views.decorators.http import require_POST

from kg.graph.ledger import curie
from kg.views import inputs
from kg.views.jobs import start
from patents.analysis import evidence, exporting, figures, layout, state
from patents.analysis import network as networks
from patents.models import Analysis
from patents.views import charts
from patents.views.shared import (
    Context,
    analysis_page,
    as_csv,
    concept_of,
    corpus_of,
    findings_page,
    network_choice,
)
from termloom.accounts.access import Request

LINKS_LISTED = 30


def _marks(drawing: networks.Drawing) -> dict[str, Any]:
    """A node's area and a link's width grow with their documents."""
    most = max((node.entity.documents for node in drawing.nodes), default=1)
    heaviest = max((link.weight for link in drawing.links), default=1)
    nodes = {
        node.entity.concept: node._asdict()
        | {
            "label": layout.label(node.entity.name),
            "radius": round(4 + 7 * math.sqrt(node.entity.documents / max(most, 5))),
            "style": (node.cluster - 1) % charts.STYLES,
        }
        for node in drawing.nodes
    }

    def line(link: networks.Link) -> dict[str, str]:
        """As text, which a template writes several times faster than numbers."""
        a, b = nodes[link.a.concept], nodes[link.b.concept]
        return {
            "address": f"{curie(link.a.concept)}/{curie(link.b.concept)}/",
            "ends": f"{link.a.concept} {link.b.concept}",
            "title": f"{link.a.name} – {link.b.name}: {link.weight}",
            "path": f"M{a['x']} {a['y']}L{b['x']} {b['y']}",
            "width": f"{1 + 4 * (link.weight - 1) / heaviest:.1f}",
        }

    clusters = [list(own) for _, own in groupby(nodes.values(), lambda node: node["cluster"])]
    return {"nodes": nodes.values(), "links": list(map(line, drawing.links)), "clusters": clusters}


def _centre(request: Request, analysis: Analysis, types: list[str]) -> figures.Entity | None:
    """The concept that was clicked, or else the best match for what was typed."""
    if asked := inputs.text(request.GET, "concept"):
        return figures.entity(analysis, concept_of(asked))
    if words := inputs.text(request.GET, "q"):
        for among in (types, []):
            if hits := figures.as_entities(figures.ranked(analysis, among, words=words).head(1)):
                return hits[0]
    return None


@analysis_page("network")
def network(request: Request, analysis: Analysis) -> Context:
    types, threshold = network_choice(request, analysis)
    centre = _centre(request, analysis, types)
    drawing = networks.drawing(analysis, types, threshold, centre.concept if centre else None)
    return _marks(drawing) | {
        "here": "network",
        "types": types,
        "words": inputs.text(request.GET, "q"),
        "centre": centre,
        "drawing": drawing,
        "slider_end": max(drawing.heaviest, drawing.threshold),
        "is_cut": len(drawing.nodes) < drawing.node_count
        or len(drawing.links) < drawing.link_count,
        "listed": [link for link in drawing.links[:LINKS_LISTED] if not centre or link.a == centre],
    }


@analysis_page("link")
def link(request: Request, analysis: Analysis, a: str, b: str) -> Context | HttpResponse:
    ends = [figures.entity(analysis, concept_of(end)) for end in (a, b)]
    found = evidence.of_link(request.user, analysis, ends[0].concept, ends[1].concept)
    if "csv" in request.GET:
        return as_csv("evidence", exporting.findings_table(found))
    return {"here": "network", "ends": ends} | findings_page(request, found)


@require_POST
def export(request: Request, pk: int) -> HttpResponse:
    corpus, file_format = corpus_of(pk), inputs.text(request.POST, "format")
    types, threshold = network_choice(request, state.needed(corpus))
    job = exporting.create_network_export(request.user, corpus, file_format, types, threshold or 1)
    return start(job, download=f"network.{file_format}")
