"""What differs between two versions of the graph, and whether the newer one looks worse."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from django.utils.translation import gettext, gettext_noop

from curation.relations import all_edges
from curation.verdicts import Triple
from kg import database
from kg.errors import UserError
from kg.models import GraphVersion, Term
from kg.relations.scheme import IS_A
from mlpipeline import gold_scores, lineage
from mlpipeline.artifacts import Report
from mlpipeline.models import Comparison
from mlpipeline.stages import tables

KINDS = (
    gettext_noop("terms gained"),
    gettext_noop("terms lost"),
    gettext_noop("merges"),
    gettext_noop("splits"),
    gettext_noop("relations gained"),
    gettext_noop("relations lost"),
)
SIZES = ("terms", "concepts", "mentions", "relations")
# A version is held if it lacks this share of the terms, concepts or mentions,
MOST_LOST = 0.2
# or if an F1 falls by this much, and falls in this share of the bootstrap resamples.
MOST_F1_LOST, SURE = 0.02, 0.95
PARTS_SHOWN = 12

_MEMBERS: tables.Schema = {"term": int, "concept": int, "mentions": int}


class Named(NamedTuple):
    concept: int
    term: int
    text: str


class Change(NamedTuple):
    """A term; a merged or split concept with its parts; or a head and its tail."""

    subject: Named
    mentions: int
    parts: list[Named]
    more_parts: int
    relation: str = ""


def _members(version: int) -> pl.DataFrame:
    """Without the machine's translations, whose rewording is no loss."""
    rows = database.select(
        "SELECT term_id, concept_id, count FROM kg_membership"
        " WHERE version_id = :version AND concept_id IS NOT NULL AND source IS NULL",
        version=version,
    )
    return tables.table(_MEMBERS, rows).sort("mentions", "term", descending=[True, False])


def _terms_only_in(own: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    none = pl.lit([], pl.List(pl.Int64))
    alone = own.join(other, on="term", how="anti", maintain_order="left")
    return alone.with_columns(part_concepts=none, part_terms=none)


def _unions(whole: pl.DataFrame, parts: pl.DataFrame) -> pl.DataFrame:
    """Concepts whose terms lie in several of the other version's. Each goes by its top term."""
    shared = whole.join(parts.select("term", part="concept"), on="term", maintain_order="left")
    pieces = shared.group_by("concept", "part", maintain_order=True).agg(
        pl.first("term"), pl.sum("mentions")
    )
    found = pieces.group_by("concept", maintain_order=True).agg(
        pl.first("term"), pl.sum("mentions"), part_concepts="part", part_terms="term"
    )
    several = found.filter(pl.col("part_terms").list.len() > 1)
    return several.sort("mentions", descending=True, maintain_order=True)


def _relations(triples: set[Triple], members: pl.DataFrame) -> pl.DataFrame:
    leaders = members.unique("concept", keep="first", maintain_order=True)
    broader = leaders.select(part="concept", part_terms=pl.concat_list("term"))
    found = tables.table({"concept": int, "relation": str, "part": int}, triples).join(
        leaders, on="concept"
    )
    found = found.join(broader, on="part").sort("concept", "part", "relation")
    return found.with_columns(part_concepts=pl.concat_list("part"))


def _differences(
    old: pl.DataFrame, new: pl.DataFrame, relations: Sequence[set[Triple]]
) -> dict[str, pl.DataFrame]:
    before, after = relations
    found = (
        *(_terms_only_in(new, old), _terms_only_in(old, new)),
        *(_unions(new, old), _unions(old, new)),
        *(_relations(after - before, new), _relations(before - after, old)),
    )
    return dict(zip(KINDS, found, strict=True))


def _objections(
    sizes: Mapping[str, Sequence[int]], terms_lost: int, scores: Sequence[Mapping[str, Any]]
) -> Iterator[str]:
    for name in ("terms", "concepts", "mentions"):
        before, after = sizes[name]
        lost = terms_lost if name == "terms" else before - after
        if lost > MOST_LOST * before:
            yield f"It loses {lost / before:.0%} of the {name} ({lost:,} of {before:,})."
    for score in scores:
        if score["old"] and score["worse"] >= SURE:
            before, after = score["old"]["f1"], score["new"]["f1"]
            if before - after >= MOST_F1_LOST:
                yield (
                    f"On the gold set {score['gold_set']['name']}, F1 for {score['measure']} "
                    f"falls from {before:.3f} to {after:.3f}."
                )


def compare(old: GraphVersion | None, new: GraphVersion) -> Comparison:
    """Both should obey the same decisions, so that only the machine's work differs."""
    versions = [old, new] if old else [new]
    with database.snapshot():
        scores = list(gold_scores.scores(versions))
        members = [_members(version.pk) for version in versions if old]
        relations = [{edge.triple for edge in all_edges(version.pk)} for version in versions if old]
    found = Comparison(new_id=new.job_id, scores=scores, sizes={}, changes={}, objections=[])
    if old:
        differences = _differences(members[0], members[1], relations)

        def build(folder: Path) -> Report:
            for kind, rows in differences.items():
                names = "concept", "term", "mentions", "part_concepts", "part_terms", "^relation$"
                columns = rows.select(names)
                columns.write_parquet(folder / f"{kind}.parquet")
            return {}

        found.old_id = old.job_id
        found.artifact = lineage.artifact_store().obtain("changes", uuid.uuid4().hex, build)[0].key
        found.changes = {kind: len(rows) for kind, rows in differences.items()}
        found.sizes = {
            "terms": [len(own) for own in members],
            "concepts": [own["concept"].n_unique() for own in members],
            "mentions": [own["mentions"].sum() for own in members],
            "relations": [len(own) for own in relations],
        }
        found.objections = list(_objections(found.sizes, found.changes["terms lost"], scores))
    found.save()
    return found


def changes(comparison: Comparison, kind: str, offset: int, limit: int) -> list[Change] | None:
    """Those with most mentions first. None once the lists have been pruned."""
    if kind not in KINDS:
        raise UserError(
            gettext("'{kind}' is not one of: {choices}.").format(
                kind=kind, choices=", ".join(KINDS)
            )
        )
    if (artifact := lineage.artifact_store().get(comparison.artifact)) is None:
        return None
    rows = artifact.rows(kind, offset, limit).rows()
    terms = {t for _, term, _, _, parts, *_ in rows for t in (term, *parts[:PARTS_SHOWN])}
    texts = dict(Term.objects.filter(pk__in=terms).values_list("pk", "text"))
    return [
        Change(
            Named(concept, term, texts[term]),
            mentions,
            [Named(c, t, texts[t]) for c, t in zip(concepts, parts[:PARTS_SHOWN], strict=False)],
            max(len(parts) - PARTS_SHOWN, 0),
            *relation or [IS_A] * ("relations" in kind),  # Earlier lists had only is-a.
        )
        for concept, term, mentions, concepts, parts, *relation in rows
    ]
