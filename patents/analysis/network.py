"""The co-occurrence network: its links at a threshold, and as much of it as can be drawn."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import polars as pl

from patents.analysis import figures, layout
from patents.analysis.figures import Entity
from patents.models import Analysis

DRAWN_NODES, DRAWN_LINKS = 100, 400
NEIGHBOURS = 30
_CANDIDATE_LINKS = 20_000


class Link(NamedTuple):
    a: Entity
    b: Entity
    weight: int


class Node(NamedTuple):
    entity: Entity
    cluster: int
    x: int
    y: int


class Drawing(NamedTuple):
    threshold: int
    heaviest: int
    # Of the whole network or neighbourhood at the threshold, of which a part may be drawn.
    node_count: int
    link_count: int
    nodes: list[Node]
    links: list[Link]
    width: int
    height: int


def links_among(
    analysis: Analysis, concepts: pl.Series | list[int], threshold: int
) -> pl.LazyFrame:
    """The heaviest first."""
    chosen = pl.Series(concepts, dtype=pl.Int64).implode()
    return figures.table(analysis, "links").filter(
        pl.col("weight") >= threshold, pl.col("a").is_in(chosen), pl.col("b").is_in(chosen)
    )


def links_of_types(analysis: Analysis, types: Sequence[str], threshold: int) -> pl.LazyFrame:
    concepts = figures.of_types(analysis, types).select("concept").collect()
    return links_among(analysis, concepts["concept"], threshold)


def named_links(analysis: Analysis, rows: Sequence[Sequence[int]]) -> list[Link]:
    named = figures.entities(analysis, {concept for row in rows for concept in row[:2]})
    return [Link(named[a], named[b], weight) for a, b, weight in rows]


def neighbours(analysis: Analysis, concept: int, types: Sequence[str]) -> pl.DataFrame:
    """Concepts with their `weight`, the heaviest first. Of equals, the rarer is the closer."""
    a, b = pl.col("a"), pl.col("b")
    own = figures.table(analysis, "links").filter((a == concept) | (b == concept))
    rows = own.select("weight", concept=a + b - concept).join(
        figures.of_types(analysis, types), on="concept"
    )
    order = ["weight", "documents", "name", "concept"]
    return rows.sort(order, descending=[True, False, False, False]).collect()


def graph_of(rows: Iterable[Sequence[int]]) -> Any:
    """A networkx graph whose nodes have a `cluster`: Louvain's, numbered from the largest."""
    import networkx

    graph = networkx.Graph()
    graph.add_weighted_edges_from(rows)
    found = networkx.community.louvain_communities(graph, seed=0)
    for number, members in enumerate(sorted(found, key=lambda each: (-len(each), min(each))), 1):
        networkx.set_node_attributes(graph, dict.fromkeys(members, number), "cluster")
    return graph


def _strongest(analysis: Analysis, links: pl.DataFrame) -> list[tuple[int, ...]]:
    """The heaviest links while there is room. Of equals, those of much-mentioned concepts."""
    counts = figures.table(analysis, "concepts").select("concept", "mentions")
    rows = links.head(_CANDIDATE_LINKS).lazy()
    for end in ("a", "b"):
        rows = rows.join(counts.rename({"concept": end, "mentions": f"of_{end}"}), on=end)
    order = [pl.col("weight"), pl.min_horizontal("of_a", "of_b"), pl.col("a"), pl.col("b")]
    rows = rows.sort(order, descending=[True, True, False, False]).select("a", "b", "weight")
    nodes, taken = set[int](), []
    for row in rows.collect().iter_rows():
        if len(nodes | set(row[:2])) <= DRAWN_NODES:
            nodes.update(row[:2])
            taken.append(row)
        if len(taken) == DRAWN_LINKS:
            break
    return taken


def _laid_out(analysis: Analysis, rows: list[tuple[int, ...]]) -> dict[str, Any]:
    links, graph = named_links(analysis, rows), graph_of(rows)
    named = {each.concept: each for link in links for each in link[:2]}
    points, width, height = layout.arranged(graph, {pk: each.name for pk, each in named.items()})
    nodes = [Node(each, graph.nodes[pk]["cluster"], *points[pk]) for pk, each in named.items()]
    nodes.sort(key=lambda node: (node.cluster, -node.entity.documents, -node.entity.mentions))
    return {"nodes": nodes, "links": links, "width": width, "height": height}


def whole(analysis: Analysis, types: Sequence[str], threshold: int = 0) -> Drawing:
    """With no threshold, it takes the one at which the drawing fills up."""
    links = links_of_types(analysis, types, 1).collect()
    heaviest = links["weight"][0] if len(links) else 1
    rows = _strongest(analysis, links.filter(pl.col("weight") >= threshold))
    if not threshold:
        shown = {row[:2] for row in rows}
        left_out = (row[2] for row in links.head(len(rows) + 1).iter_rows() if row[:2] not in shown)
        threshold = next(left_out, 1)
        rows = [row for row in rows if row[2] >= threshold]
    links = links.filter(pl.col("weight") >= threshold)
    count = pl.concat([links["a"], links["b"]]).n_unique()
    return Drawing(threshold, heaviest, count, len(links), **_laid_out(analysis, rows))


def around(analysis: Analysis, concept: int, types: Sequence[str], threshold: int = 0) -> Drawing:
    """A concept's links to its closest neighbours, and then the links among those."""
    near, threshold = neighbours(analysis, concept, types), threshold or 1
    heaviest = near["weight"][0] if len(near) else 1
    near = near.filter(pl.col("weight") >= threshold)
    closest = near.head(NEIGHBOURS)
    among = links_among(analysis, closest["concept"], threshold).head(3 * NEIGHBOURS).collect()
    rows = [(concept, *row) for row in closest.select("concept", "weight").iter_rows()]
    count = len(near) + bool(rows)
    return Drawing(
        threshold, heaviest, count, len(near), **_laid_out(analysis, rows + among.rows())
    )


def drawing(
    analysis: Analysis, types: Sequence[str], threshold: int = 0, concept: int | None = None
) -> Drawing:
    if concept:
        return around(analysis, figures.entity(analysis, concept).concept, types, threshold)
    return whole(analysis, types, threshold)
