"""The stages that find each term's neighbours and group the terms into concepts."""

import gc
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from kg.graph.partition import Partition
from mlpipeline.artifacts import Artifact, Report
from mlpipeline.stages import Context, tables
from mlpipeline.stages.encoding import encoded
from mlpipeline.synonyms import doubts
from mlpipeline.synonyms.calibration import Point, choose_threshold
from mlpipeline.synonyms.candidates import Candidates, find_candidates
from mlpipeline.synonyms.certain import (
    Term,
    certain_groups,
    representatives,
    roots_of,
    vocabulary_groups,
)
from mlpipeline.synonyms.grouping import merge_components, merge_likely
from mlpipeline.synonyms.scorer import Scorer, rough_chances

# Such pairs are many and are never merged, so those below this cosine get only a rough chance.
SCORED_THOUGH_LISTED_APART = 0.7


@contextmanager
def _uncollected() -> Iterator[None]:
    """These stages make millions of objects and no cycles, which Python would look for in vain."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def terms_of(context: Context) -> list[Term]:
    terms = context.read("discovery", "terms")
    # A sense keeps an unresolved mention of an ambiguous name out of every comparison.
    return [
        Term(*fields)._replace(sense="?") if origin == "ambiguous" else Term(*fields)
        for *fields, origin in terms.select(
            "text", "sense", "codes", "count", "long_form", "origin"
        ).iter_rows()
    ]


def _model(context: Context) -> Path:
    return context.inputs["encoder"].folder / tables.MODEL_FOLDER


def _array(neighbours: Artifact, name: str) -> np.ndarray:
    return np.load(neighbours.folder / f"{name}.npy", mmap_mode="r" if name == "vectors" else None)


def _candidates(neighbours: Artifact) -> Candidates:
    with np.load(neighbours.folder / "candidates.npz") as arrays:
        return Candidates(**arrays)


def _vectors(context: Context, texts: Sequence[str]) -> tuple[np.ndarray, int]:
    """Also how many had to be encoded."""
    earlier, row_of = context.earlier, {}
    if earlier:
        known = earlier.input("discovery").table("terms")["text"].gather(_array(earlier, "rows"))
        row_of = {text: row for row, text in enumerate(known)}
    new = [text for text in texts if text not in row_of]
    fresh = encoded(context, _model(context), new)
    if not earlier or len(new) == len(texts):
        return fresh, len(new)
    sources = np.array([row_of.get(text, -1) for text in texts])
    vectors = _array(earlier, "vectors")[sources]
    vectors[sources < 0] = fresh
    return vectors, len(new)


def _compared(context: Context) -> list[str]:
    """Writes the certain groups, and the rows of the terms that get a vector."""
    terms = terms_of(context)
    rows = representatives(terms, partition := certain_groups(terms))
    np.save(context.output / "certain.npy", roots_of(partition))
    np.save(context.output / "rows.npy", np.array(rows, dtype=np.int64))
    return [terms[row].text for row in rows]


@_uncollected()
def neighbours(context: Context) -> Report:
    texts = _compared(context)
    vectors, new = _vectors(context, texts)
    np.save(context.output / "vectors.npy", vectors)
    candidates = find_candidates(vectors)
    np.savez(context.output / "candidates.npz", **vars(candidates))
    return {"terms compared": len(texts), "encoded": new, "close pairs": len(candidates.left)}


@_uncollected()
def pairs(context: Context) -> Report:
    """All of grouping that no setting changes, so that a new threshold is quick."""
    found, terms = context.inputs["neighbours"], terms_of(context)
    rows, everything = _array(found, "rows"), _candidates(found)
    separate, listed_apart = doubts.unsettled(_certain(terms, found), rows, everything)
    scored = separate & (~listed_apart | (everything.cosine >= SCORED_THOUGH_LISTED_APART))
    chances = rough_chances(everything.cosine).astype(np.float64)
    chances[scored] = Scorer.load(context.inputs["scorer"].folder).chances(
        [terms[row].text for row in rows],
        everything.where(scored),
        partial(encoded, context, _model(context)),
        context.progress,
    )
    np.savez(
        context.output / "pairs.npz",
        chances=chances,
        separate=separate,
        listed_apart=listed_apart,
        listed=roots_of(vocabulary_groups(terms)),
    )
    return {"pairs scored": int(scored.sum())}


def _certain(terms: Sequence[Term], neighbours: Artifact) -> Partition:
    partition = Partition(range(len(terms)))
    for row, root in enumerate(_array(neighbours, "certain").tolist()):
        partition.merge(root, row)
    for row, term in enumerate(terms):
        partition.add_codes(row, term.codes)
    return partition


def _threshold(context: Context) -> Report:
    curve = [Point(**point) for point in context.inputs["scorer"].report["curve"]]
    precision = context.settings.scorer.precision
    threshold = choose_threshold(curve, precision)
    for point in curve:
        if point.threshold == threshold:
            estimate = {"precision": point.precision, "recall": point.recall}
            return {"threshold": threshold, "estimate on held-out concepts": estimate}
    return {
        "note": f"Held-out vocabulary concepts could not show {precision:.0%} precision. "
        "The scorer merges nothing: only shared ids, spelling variants and defined abbreviations "
        "are merged, and other close pairs go to review."
    }


@_uncollected()
def grouping(context: Context) -> Report:
    settings, found, terms = context.settings, context.inputs["neighbours"], terms_of(context)
    rows, everything = _array(found, "rows"), _candidates(found)
    with np.load(context.inputs["pairs"].folder / "pairs.npz") as arrays:
        is_close = everything.cosine >= settings.review.band_low
        wanted = arrays["separate"] & (~arrays["listed_apart"] | is_close)
        candidates, chances = everything.where(wanted), arrays["chances"][wanted]
        partition, listed = _certain(terms, found), arrays["listed"].tolist()
    chosen = _threshold(context) if settings.grouping.method == "scorer" else {}
    if settings.grouping.method == "components":
        merge_components(partition, rows, everything, _array(found, "vectors"), settings.grouping)
    elif "threshold" in chosen:
        merge_likely(terms, partition, rows, candidates, chances, chosen["threshold"])

    merges = doubts.automatic_merges(terms, partition, listed)
    asked = doubts.doubtful_pairs(terms, partition, rows, candidates, chances, settings.review)
    close = map(doubts.Doubt._make, context.read("chinese_pairs", "doubts").iter_rows())
    asked += doubts.still_open(doubts.in_bands(close, settings.review), partition, asked)
    asked += doubts.audit_sample(merges, settings.review.audit_size, settings.seed)
    context.write("groups", pl.DataFrame([roots_of(partition)], tables.GROUPS))
    context.write("doubts", tables.table(tables.DOUBTS, asked))
    return chosen | {
        "groups": len(partition.members),
        "automatic merges": len(merges),
        "pairs for review": dict(Counter(doubt.band for doubt in asked)),
    }
