"""Agreement between a set's raters, as F1 with bootstrap intervals.

F1 is the share of both raters' spans that have a partner, so it is the same in both directions.
Overall, a label's and a document's figures are means over the pairs of raters.
Relations are scored by the same code, and then `spans` counts relations.
"""

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, SupportsInt

import numpy as np
from django.utils.translation import gettext

from curation.gold.comparison import Shared, aligned, shown_name
from curation.models import GoldSet
from kg.exporting import csv_bytes
from kg.text.spans import MATCHINGS

RESAMPLES = 1000
NO_SPAN = ""
CSV_HEADER = ["matching", "scope", "raters", "label", "document", "f1", "low", "high", "spans"]


class Figure(NamedTuple):
    """The interval holds 95% of the resamples of documents. None where no span was marked."""

    f1: float | None
    low: float | None = None
    high: float | None = None
    spans: int = 0


class Pair(NamedTuple):
    raters: tuple[str, str]
    documents: int
    micro: Figure
    macro: Figure
    labels: dict[str, Figure]
    by_document: dict[int, Figure]

    @property
    def title(self) -> str:
        first, second = map(shown_name, self.raters)
        return gettext("%(first)s and %(second)s") % {"first": first, "second": second}


@dataclass
class Report:
    matching: str
    micro: Figure
    macro: Figure
    pairs: list[Pair]
    labels: dict[str, Figure]
    documents: dict[int, Figure]
    confusion: Counter[tuple[str, str]]  # the first rater's label and the second's

    def rows(self, names: Mapping[int, str]) -> Iterator[list[Any]]:
        """Every figure under CSV_HEADER. `names` are the documents' identifiers."""
        parts = [("", self.micro, self.macro, self.labels, self.documents)]
        parts += [
            (" & ".join(p.raters), p.micro, p.macro, p.labels, p.by_document) for p in self.pairs
        ]
        for raters, micro, macro, labels, documents in parts:
            figures = [("micro", "", "", micro), ("macro", "", "", macro)]
            figures += [("label", label, "", figure) for label, figure in labels.items()]
            figures += [("document", "", names[pk], figure) for pk, figure in documents.items()]
            for scope, label, document, figure in figures:
                yield [self.matching, scope, raters, label, document, *figure]
        for (first, second), count in sorted(self.confusion.items()):
            cell = f"{first or '(none)'} & {second or '(none)'}"
            yield ["", "confusion", "", cell, "", None, None, None, count]


def _figure(values: np.ndarray, spans: SupportsInt) -> Figure:
    """The first value is the measured one, and any others are resamples."""
    if np.isnan(values[0]):
        return Figure(None)
    ends = np.nanpercentile(values[1:], [2.5, 97.5]).tolist() if len(values) > 1 else []
    low, high = [round(end, 4) for end in ends] or (None, None)
    return Figure(round(float(values[0]), 4), low, high, int(spans))


def _f1(counts: np.ndarray) -> np.ndarray:
    return counts[..., 0] / counts[..., 1]


def report(shared: Sequence[Shared], labels: Sequence[str], matching: str) -> Report:
    pairs = {raters: n for n, raters in enumerate(sorted({each.raters for each in shared}))}
    documents = {pk: n for n, pk in enumerate(dict.fromkeys(each.document for each in shared))}
    tally, confusion = Counter[tuple[int, int, str, int]](), Counter[tuple[str, str]]()
    for raters, document, first, second in shared:
        for a, b in aligned(first, second, matching):
            for span in filter(None, (a, b)):
                tally[documents[document], pairs[raters], span.label, 0] += bool(a and b)
                tally[documents[document], pairs[raters], span.label, 1] += 1
        confusion.update(
            (a.label if a else NO_SPAN, b.label if b else NO_SPAN)
            for a, b in aligned(first, second, "any")
        )
    used = {key[2] for key in tally}
    names = [label for label in dict.fromkeys([*labels, *sorted(used)]) if label in used]
    # By document, pair and label: the spans that have a partner, and all spans.
    counts = np.zeros((len(documents), len(pairs), len(names), 2), dtype=np.float32)
    for (row, pair, label, column), count in tally.items():
        counts[row, pair, names.index(label), column] = count
    both_finished: dict[tuple[str, str], dict[int, int]] = {raters: {} for raters in pairs}
    for each in shared:
        both_finished[each.raters][each.document] = documents[each.document]

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # 0 / 0 is left out
        summed = np.tensordot(_resamples(len(documents)), counts, axes=1).astype(float)
        by_label, micro = _f1(summed), _f1(summed.sum(axis=2))
        macro, by_document = np.nanmean(by_label, axis=2), _f1(counts.sum(axis=2))
        spans = counts[..., 1]
        return Report(
            matching,
            _figure(np.nanmean(micro, axis=1), spans.sum()),
            _figure(np.nanmean(macro, axis=1), spans.sum()),
            [
                Pair(
                    raters,
                    len(both_finished[raters]),
                    _figure(micro[:, n], spans[:, n].sum()),
                    _figure(macro[:, n], spans[:, n].sum()),
                    {
                        x: _figure(by_label[:, n, k], spans[:, n, k].sum())
                        for k, x in enumerate(names)
                    },
                    {
                        pk: _figure(by_document[[row], n], spans[row, n].sum())
                        for pk, row in both_finished[raters].items()
                    },
                )
                for raters, n in pairs.items()
            ],
            {
                label: _figure(np.nanmean(by_label[..., k], axis=1), spans[..., k].sum())
                for k, label in enumerate(names)
            },
            {
                pk: _figure(np.nanmean(by_document[[row]], axis=1), spans[row].sum())
                for pk, row in documents.items()
            },
            confusion,
        )


def _resamples(size: int) -> np.ndarray:
    """How often each document counts: once each, then as drawn with replacement."""
    weights = np.ones((1 + RESAMPLES * (size > 1), size), dtype=np.float32)
    draw = np.random.default_rng(0)
    for row in weights[1:]:
        row[:] = np.bincount(draw.integers(size, size=size), minlength=size)
    return weights


def document_names(gold_set: GoldSet) -> dict[int, str]:
    return dict(gold_set.documents.values_list("document", "document__identifier"))


def as_csv(gold_set: GoldSet, shared: Sequence[Shared], relations: Sequence[Shared] = ()) -> bytes:
    names, labels = document_names(gold_set), gold_set.label_names
    rows = [row for how in MATCHINGS for row in report(shared, labels, how).rows(names)]
    rows += [
        [matching, f"relation {scope}", *rest]
        for how in (MATCHINGS if relations else ())
        for matching, scope, *rest in report(relations, gold_set.relation_names, how).rows(names)
    ]
    return csv_bytes(CSV_HEADER, dict.fromkeys(map(tuple, rows)))
