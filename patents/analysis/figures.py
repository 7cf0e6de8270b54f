"""An analysis's entities and groups of documents, as pages, the API and CSV files give them."""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import polars as pl
from django.utils.translation import gettext as _

from kg.errors import UserError
from kg.graph import ledger
from kg.text.keys import MAX_TERM_LENGTH, term_key
from patents.analysis.counting import UNKNOWN
from patents.models import Analysis

ORDERS = ("mentions", "documents")
GROUPINGS = ("year", "assignee", "code")
_GENES = re.compile(r"(?i)^gene(s?\b|_?or)|基因")


class Entity(NamedTuple):
    concept: int
    name: str
    types: list[str]
    mentions: int
    documents: int


class Group(NamedTuple):
    label: str
    year: str  # of a technology's group; otherwise empty
    documents: int
    share: float  # of all documents, or of that year's
    means: dict[str, float]  # different entities in a document, by type


def table(analysis: Analysis, name: str) -> pl.LazyFrame:
    return pl.scan_parquet(analysis.folder / f"{name}.parquet", glob=False)


def type_names(analysis: Analysis) -> list[str]:
    """The most mentioned first."""
    return [row["type"] for row in analysis.summary["types"]]


def chosen_types(analysis: Analysis, asked: Sequence[str] = ()) -> list[str]:
    """By default the genes, or in a corpus without any the most mentioned type."""
    known = type_names(analysis)
    if unknown := [name for name in asked if name not in known]:
        raise UserError(_("This corpus mentions no %(type)s.") % {"type": unknown[0][:100]})
    return list(asked) or [name for name in known if _GENES.search(name)][:1] or known[:1]


def of_types(analysis: Analysis, types: Collection[str] = ()) -> pl.LazyFrame:
    """The concepts that have any of the types; with none given, all."""
    tests = [pl.col("types").list.contains(pl.lit(name)) for name in types]
    return table(analysis, "concepts").filter(pl.any_horizontal(tests) if tests else True)


def as_entities(rows: pl.LazyFrame) -> list[Entity]:
    return [Entity(*row) for row in rows.select(Entity._fields).collect().iter_rows()]


def entities(analysis: Analysis, concepts: Collection[int]) -> dict[int, Entity]:
    rows = table(analysis, "concepts").filter(pl.col("concept").is_in(list(concepts)))
    return {each.concept: each for each in as_entities(rows)}


def entity(analysis: Analysis, concept: int) -> Entity:
    if not (found := entities(analysis, [concept])):
        message = _("The analysis of this corpus has no mention of %(concept)s.")
        raise UserError(message % {"concept": ledger.curie(concept)})
    return found[concept]


def ranked(
    analysis: Analysis, types: Collection[str] = (), order: str = "mentions", words: str = ""
) -> pl.LazyFrame:
    """With `words`, those that have a term with all of them: exact names first."""
    rows = of_types(analysis, types).sort(order, descending=True, maintain_order=True)
    if not (key := term_key(words[:MAX_TERM_LENGTH])):
        return rows
    if concept := ledger.parse_curie(words):
        return rows.filter(concept=concept)
    folded = pl.col("key").str.to_lowercase().str.replace_all("-", " ")
    wanted = key.lower().replace("-", " ")
    has_words = [folded.str.contains(word, literal=True) for word in set(wanted.split())]
    distance = (
        (pl.col("key") != key).cast(pl.Int8)
        + (folded != wanted).cast(pl.Int8)
        + (~pl.col("is_heading") & (folded == wanted)).cast(pl.Int8) / 2
    )
    matching = table(analysis, "names").filter(*has_words or [pl.lit(False)])
    best = matching.group_by("concept").agg(distance=distance.min())
    joined = rows.join(best, on="concept", maintain_order="left")
    return joined.sort("distance", maintain_order=True)


def _group(row: dict[str, Any], among: int, types: list[str]) -> Group:
    sums = {each["type"]: each["entities"] for each in row["entities"] or ()}
    means = {name: sums.get(name, 0) / row["documents"] for name in types}
    return Group(row["label"], row["year"], row["documents"], row["documents"] / among, means)


def groups(analysis: Analysis, by: str, limit: int | None = None, skipped: int = 0) -> list[Group]:
    """Years in order, and others by size. The documents without one come last."""
    rows = table(analysis, "groups").filter(by=by)
    order = pl.col("label") if by == "year" else -pl.col("documents").cast(pl.Int64)
    rows = rows.sort(pl.col("label") == UNKNOWN, order, "label").slice(skipped, limit)
    among, types = analysis.summary["documents"], type_names(analysis)
    return [_group(row, among, types) for row in rows.collect().iter_rows(named=True)]


def technology_use(analysis: Analysis) -> list[Group]:
    """Each technology over all documents, with no year, and then in each year that has any."""
    years = {each.label: each.documents for each in groups(analysis, "year") if each.label}
    years, types = {"": analysis.summary["documents"]} | years, type_names(analysis)
    rows = table(analysis, "groups").filter(
        (pl.col("by") == "technology")
        | ((pl.col("by") == "technology_year") & (pl.col("year") != UNKNOWN))
    )
    found = {(row["label"], row["year"]): row for row in rows.collect().iter_rows(named=True)}
    return [
        _group(found[name, year], size, types)
        if (name, year) in found
        else Group(name, year, 0, 0.0, {})
        for name in analysis.summary["technologies"]
        for year, size in years.items()
    ]
