"""The documents and sentences behind a concept or a link, less those that a rater may not see."""

import datetime
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from curation.gold import blindness
from kg.graph.mentions import CONTEXT_CHARACTERS, Piece
from kg.models import Document
from patents.analysis import counting
from patents.analysis.figures import table
from patents.models import Analysis
from termloom.accounts.models import User


class Finding(NamedTuple):
    document: int
    identifier: str
    title: str
    date: datetime.date | None
    assignees: list[str]
    mentions: int  # of a link: the mentions that have the other concept in their window
    start: int
    pieces: list[Piece]


class Findings(NamedTuple):
    rows: pl.DataFrame  # a document each, the newest first
    hidden: int

    def page(self, count: int, skipped: int = 0) -> list[Finding]:
        rows = self.rows.slice(skipped, count).to_dicts()
        stored = Document.objects.filter(pk__in=[row["document"] for row in rows])
        texts = dict(stored.values_list("pk", "text"))
        return [
            Finding._make(
                [
                    *(row[name] for name in Finding._fields[:-2]),
                    row["places"][0]["start"],
                    list(_pieces(texts[row["document"]], row["places"])),
                ]
            )
            for row in rows
        ]


def _pieces(text: str, places: Sequence[dict[str, Any]]) -> Iterator[Piece]:
    """The places' sentences, with long stretches cut down to what is near a mention."""
    near, position = CONTEXT_CHARACTERS, places[0]["first"]
    for n, place in enumerate(places):
        start, end = max(place["start"], position), place["end"]
        gap = text[position:start]
        if len(gap) > (2 * near if n else near):
            gap = f"{gap[: near if n else 0]} … {gap[-near:]}".lstrip()
        yield Piece(gap, position)
        yield Piece(text[start:end], start, concept=place["concept"])
        position = max(position, end)
    rest = text[position : max(place["last"] for place in places)]
    yield Piece(f"{rest[:near]} …" if len(rest) > near else rest, position)


def _findings(user: User, analysis: Analysis, found: pl.DataFrame) -> Findings:
    seen = found.filter(~pl.col("document").is_in(list(blindness.hidden_from(user))))
    rows = table(analysis, "documents").join(seen.lazy(), on="document")
    order = ["date", "mentions", "document"]
    rows = rows.sort(order, descending=[True, True, False], nulls_last=True)
    return Findings(rows.collect(), len(found) - len(seen))


def _places(analysis: Analysis, concept: int) -> pl.DataFrame:
    return table(analysis, "places").filter(concept=concept).collect()


def _place(suffix: str = "") -> pl.Expr:
    names = "concept", "start", "end", "first", "last"
    return pl.struct(pl.col(name + suffix).alias(name) for name in names)


def of_concept(user: User, analysis: Analysis, concept: int) -> Findings:
    """Each document with its first mention."""
    places = _places(analysis, concept).sort("document", "start")
    found = places.group_by("document").agg(mentions=pl.len(), places=_place().head(1))
    return _findings(user, analysis, found)


def of_link(user: User, analysis: Analysis, a: int, b: int) -> Findings:
    """Each document with the closest two mentions that share a window."""
    left, right = (counting.windows(_places(analysis, concept)) for concept in (a, b))
    pairs = left.join(right, on=["document", "window"], suffix="_b").filter(a != b)
    apart = pl.col("start") - pl.col("start_b")
    in_order = pl.when(apart < 0).then(pl.concat_list(_place(), _place("_b")))
    pairs = pairs.with_columns(places=in_order.otherwise(pl.concat_list(_place("_b"), _place())))
    found = (
        pairs.sort(apart.abs(), "start")
        .group_by("document")
        .agg(pl.first("places"), mentions=pl.n_unique("start") + pl.n_unique("start_b"))
    )
    return _findings(user, analysis, found)
