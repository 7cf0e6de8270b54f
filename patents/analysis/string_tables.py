"""Uploaded STRING tables, and how a corpus's network compares with their text-mining links."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl
from django.utils.translation import gettext as _

from kg.errors import BadFile, UserError
from kg.readers.unpacking import read_all
from kg.text.keys import term_key
from patents.analysis import figures, network
from patents.analysis.figures import Entity
from patents.models import Analysis, StringTable
from patents.readers.string_db import HIGHEST_SCORE, read_links
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

MAX_ROWS = 100_000
TOPS = (10, 30)


class Neighbour(NamedTuple):
    name: str
    entity: Entity | None
    weight: int  # documents of the corpus; 0 if it has no such link
    score: float  # STRING's; 0 if the table has no such link
    rank: int | None  # in the other list


class Overlap(NamedTuple):
    top: int
    ours: int  # how many each list has, up to `top`
    theirs: int
    shared: list[str]


class Comparison(NamedTuple):
    gene: str
    entity: Entity | None
    genes: list[str]  # all of the table's, the best linked first
    unmatched: list[str]
    comparable: int  # the table's links whose both ends the corpus mentions
    found: int  # those of them that are in the network
    overlaps: list[Overlap]
    ours: list[Neighbour]
    theirs: list[Neighbour]


def add_table(user: User, path: Path) -> StringTable:
    require(user, Role.CURATOR)
    rows = list(islice(read_all([path], read_links), MAX_ROWS + 1))
    if not 0 < len(rows) <= MAX_ROWS:
        cause = _("expected 1 to %(most)d links with a text-mining score") % {"most": MAX_ROWS}
        raise BadFile(path.name, None, cause)
    scale = HIGHEST_SCORE if max(row[2] for row in rows) > 1 else 1
    # STRING's longer export has each link in both directions.
    best = {tuple(sorted(row[:2])): row[2] / scale for row in sorted(rows, key=lambda row: row[2])}
    links = [[*pair, score] for pair, score in sorted(best.items())]
    return StringTable.objects.create(
        name=path.name[:255], links=links, link_count=len(links), author=user
    )


def delete_table(user: User, table: StringTable) -> None:
    require(user, Role.CURATOR)
    table.delete()


def _matched(analysis: Analysis, symbols: Collection[str], types: Sequence[str]) -> dict[str, int]:
    """Each symbol's concept. One that a vocabulary heads with it goes before one with the alias."""
    keys = pl.LazyFrame({"symbol": list(symbols), "wanted": list(map(term_key, symbols))})
    names = figures.table(analysis, "names").join(figures.of_types(analysis, types), on="concept")
    rows = keys.join(
        names,
        left_on=pl.col("wanted").str.to_lowercase(),
        right_on=pl.col("key").str.to_lowercase(),
    )
    order = ["is_heading", pl.col("key") == pl.col("wanted"), "documents", "concept"]
    return dict(rows.sort(order).select("symbol", "concept").collect().iter_rows())


def compare(
    analysis: Analysis, table: StringTable, types: Sequence[str], threshold: int = 1, gene: str = ""
) -> Comparison:
    degrees = Counter(name for link in table.links for name in link[:2])
    genes = sorted(degrees, key=lambda name: (-degrees[name], name))
    concepts = _matched(analysis, genes, types)
    if not gene:
        gene = next((name for name in genes if name in concepts), genes[0])
    elif not (gene := next((name for name in genes if name.casefold() == gene.casefold()), "")):
        raise UserError(_("The table has no text-mining link for this gene."))
    among = network.links_among(analysis, list(concepts.values()), threshold)
    linked = set(among.select("a", "b").collect().iter_rows())
    pairs = [(concepts.get(a), concepts.get(b)) for a, b, _score in table.links]
    comparable = [(min(a, b), max(a, b)) for a, b in pairs if a and b and a != b]
    partners = [(b if a == gene else a, score) for a, b, score in table.links if gene in (a, b)]
    partners.sort(key=lambda partner: (-partner[1], partner[0]))
    near = network.neighbours(analysis, concepts.get(gene, 0), types)
    near = near.filter(pl.col("weight") >= threshold)
    ours, theirs = _side_by_side(analysis, near, partners, concepts)
    return Comparison(
        gene,
        figures.entity(analysis, concepts[gene]) if gene in concepts else None,
        genes,
        [name for name in genes if name not in concepts],
        len(comparable),
        sum(pair in linked for pair in comparable),
        [_overlap(top, ours, theirs) for top in TOPS],
        ours,
        theirs,
    )


def _side_by_side(
    analysis: Analysis,
    near: pl.DataFrame,
    partners: list[tuple[str, float]],
    concepts: dict[str, int],
) -> tuple[list[Neighbour], list[Neighbour]]:
    rows = enumerate(near.select("concept", "weight").iter_rows(), 1)
    here = {concept: (weight, rank) for rank, (concept, weight) in rows}
    ranked = reversed(list(enumerate(partners, 1)))
    there = {concepts.get(name): (score, rank) for rank, (name, score) in ranked}
    closest, listed = list(islice(here, max(TOPS))), partners[: max(TOPS)]
    named = figures.entities(analysis, closest + [concepts.get(name, 0) for name, _s in listed])
    ours = [
        Neighbour(named[pk].name, named[pk], here[pk][0], *there.get(pk, (0, None)))
        for pk in closest
    ]
    theirs = []
    for name, score in listed:
        weight, rank = here.get(concept := concepts.get(name, 0), (0, None))
        theirs.append(Neighbour(name, named.get(concept), weight, score, rank))
    return ours, theirs


def _overlap(top: int, ours: list[Neighbour], theirs: list[Neighbour]) -> Overlap:
    shared = [theirs[each.rank - 1].name for each in ours[:top] if each.rank and each.rank <= top]
    return Overlap(top, len(ours[:top]), len(theirs[:top]), shared)
