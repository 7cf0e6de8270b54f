"""What a cross-validation found: its scores by fold and label, and its mistakes."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from curation.gold import marked
from curation.models import GoldVersion
from kg.errors import UserError
from kg.models import Job
from kg.text.spans import Span, align, scores_by_label

FIGURES = ("precision", "recall", "f1")
AVERAGES = ("micro", "macro", "weighted")
MISTAKES = ("missed", "spurious", "boundary", "label")

Spans = dict[int, list[Span]]  # by the id of the GoldDocument


def predictions_of(job: Job) -> dict[int, Spans]:
    """By the number of each finished fold."""
    finished = job.stages.filter(name__startswith="fold-").exclude(seconds=None)
    return {
        int(name.removeprefix("fold-")): {
            int(pk): [Span(*span) for span in spans] for pk, spans in predicted.items()
        }
        for name, predicted in finished.order_by("pk").values_list("name", "report__predicted")
    }


def version_of(job: Job) -> GoldVersion:
    found = GoldVersion.objects.filter(gold_set=job.arguments["gold_set_id"])
    if (version := found.filter(number=job.arguments["number"]).first()) is None:
        raise UserError(_("Its gold set has been deleted."))
    return version


def _gold(job: Job) -> Spans:
    return {pk: [m.span for m in own] for pk, own in marked.frozen(version_of(job)).items()}


def _figures(predicted: Mapping[Any, list[Span]], gold: Mapping[Any, list[Span]]) -> dict[str, Any]:
    """Macro and weighted averages are over the labels that the gold has."""
    micro, *labels = scores_by_label(predicted, gold)
    present = [row for row in labels if row["spans"]]

    def mean(weights: Sequence[int]) -> dict[str, float]:
        return {
            name: round(statistics.fmean([row[name] for row in present], weights), 4)
            if present
            else 0
            for name in FIGURES
        }

    averages = micro, mean([1] * len(present)), mean([row["spans"] for row in present])
    return dict(zip(AVERAGES, averages, strict=True)) | {"labels": {r["label"]: r for r in labels}}


def _across(folds: Sequence[dict[str, Any]], statistic: Any) -> dict[str, Any]:
    """A label counts in the folds whose gold has it, and an average in those that have any."""
    folds = [fold for fold in folds if fold["micro"]["spans"]] or folds

    def of(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
        return {name: round(statistic([row[name] for row in rows]), 4) for name in FIGURES}

    by_label: dict[str, list[Mapping[str, float]]] = defaultdict(list)
    for label, row in (row for fold in folds for row in fold["labels"].items()):
        by_label[label] += [row] * bool(row["spans"])
    labels = {label: of(rows) for label, rows in sorted(by_label.items()) if rows}
    return {name: of([fold[name] for fold in folds]) for name in AVERAGES} | {"labels": labels}


def report_on(job: Job) -> dict[str, Any]:
    """Of the folds that have finished."""
    gold, found = _gold(job), predictions_of(job)
    seconds = dict(job.stages.values_list("name", "seconds"))
    folds = [
        _figures(own, {pk: gold[pk] for pk in own})
        | {"fold": n, "documents": len(own), "seconds": round(seconds[f"fold-{n}"] or 0)}
        for n, own in found.items()
    ]
    if not folds:
        return {"folds": []}
    every = {(n, pk): spans for n, own in found.items() for pk, spans in own.items()}
    return {
        "folds": folds,
        "mean": _across(folds, statistics.fmean),
        "deviation": _across(folds, statistics.pstdev),
        "pooled": _figures(every, {key: gold[key[1]] for key in every}),
    }


class Mistake(NamedTuple):
    fold: int
    document: int  # the id of the GoldDocument
    kind: str
    predicted: Span | None
    gold: Span | None


def mistakes(job: Job, fold: int = 0, label: str = "", kind: str = "") -> Iterator[Mistake]:
    gold = _gold(job)
    for n, own in predictions_of(job).items():
        for pk, predicted in own.items() if fold in (0, n) else ():
            pairs = align(predicted, gold[pk], "any")
            for found, wanted in sorted(pairs, key=lambda pair: pair[0] or pair[1] or ()):
                if found and wanted:
                    what = "label" if found[:2] == wanted[:2] else "boundary"
                else:
                    what = "spurious" if found else "missed"
                labels = ["", *(span.label for span in (found, wanted) if span)]
                if found != wanted and label in labels and kind in ("", what):
                    yield Mistake(n, pk, what, found, wanted)
