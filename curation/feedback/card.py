"""The data card: what the files hold, who decided it, and what was left out."""

import json
from collections.abc import Mapping
from importlib import metadata
from typing import NamedTuple

from django.db.models import Count
from django.template.loader import render_to_string
from django.utils import timezone

from curation import log
from curation.feedback import decisions
from curation.verdicts import Verdict
from kg.annotated.records import Losses

TITLE = "# Curators' feedback from Termloom"


class GoldPart(NamedTuple):
    stem: str
    title: str
    documents: int
    spans: int


def data_card(
    chosen: decisions.Decisions,
    limited_to: str,
    counts: Mapping[str, int],
    origins: Mapping[str, int],
    gold: list[GoldPart],
    losses: Losses,
) -> str:
    """Its front matter lets `datasets.load_dataset(folder, name)` load any file that has lines."""
    files = {name: f"{name}.jsonl" for name, n in counts.items() if n and name != "sssom"}
    files |= {f"gold_{n}": f"{part.stem}.jsonl" for n, part in enumerate(gold, 1)}
    standing = chosen.exclude(verdict=Verdict.NOTE).order_by()
    author = "judgement__author__username"
    context = {
        "title": TITLE,
        "limited_to": limited_to,
        "configs": json.dumps([{"config_name": n, "data_files": f} for n, f in files.items()]),
        "termloom": metadata.version("termloom"),
        "date": timezone.now().date().isoformat(),
        "position": log.position(),
        "counts": counts,
        "origins": origins,
        "gold": gold,
        "curators": standing.values_list(author).annotate(n=Count("pk")).order_by("-n", author),
        "imported": standing.filter(judgement__mapping__isnull=False).count(),
        "left_out": sorted(losses.items()),
    }
    return render_to_string("curation/data_card.md", context)
