"""The stages that find each term's neighbours and group the terms into concepts."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from kg.graph.partition import Partition
from mlpipeline.artifacts import Artifact, Report
from mlpipeline.progress import Progress, silent
from mlpipeline.stages import Context, tables
from mlpipeline.stages.encoding import encoded
from mlpipeline.synonyms import doubts
from mlpipeline.synonyms.calibration import Point, choose_threshold
from mlpipeline.synonyms.candidates import Candidates, find_candidates
from mlpipeline.synonyms.certain import Term, certain_groups, representatives, vocabulary_groups
from mlpipeline.synonyms.features import Encode
from mlpipeline.synonyms.grouping import merge_components, merge_likely
from mlpipeline.synonyms.scorer import Scorer, rough_chances

# Such pairs are many and are never merged, so those below this cosine get only a rough chance.
SCORED_THOUGH_LISTED_APART = 0.7


def terms_of(context: Context) -> list[Term]:
    terms = context.read("discovery", "terms")
    # A sense keeps an unresolved mention of an ambiguous name out of every comparison.
    return [
        Term(*fields)._replace(sense="?") if origin == "ambiguous" else Term(*fields)
        for *fields, origin in terms.select(
            "text", "sense", "codes", "count", "long_form", "origin"
        ).iter_rows()
    ]


def _encoder(context: Context, progress: Progress = silent) -> Encode:
    from mlpipeline.synonyms.encoder import Encoder

    model = Encoder(context.inputs["encoder"].folder / tables.MODEL_FOLDER)
    return lambda texts: model.encode(texts, progress)


def _array(neighbours: Artifact, name: str) -> np.ndarray:
    with np.load(neighbours.folder / "vectors.npz") as arrays:
        return arrays[name]


def _candidates(neighbours: Artifact) -> Candidates:
    with np.load(neighbours.folder / "candidates.npz") as arrays:
        return Candidates(**arrays)


def _vectors(context: Context, texts: Sequence[str]) -> tuple[np.ndarray, int]:
    """Also how many had to be encoded."""
    model, earlier = context.inputs["encoder"].folder / tables.MODEL_FOLDER, context.earlier
    encode = partial(encoded, context, model)
    if not earlier:
        return encode(texts), len(texts)
    known = earlier.input("discovery").table("terms")["text"].gather(_array(earlier, "rows"))
    new = sorted(set(texts) - set(known))
    row_of = {text: row for row, text in enumerate([*known, *new])}
    vectors = np.concatenate([_array(earlier, "vectors"), encode(new)])
    return vectors[[row_of[text] for text in texts]], len(new)


def neighbours(context: Context) -> Report:
    terms = terms_of(context)
    rows = np.array(representatives(terms, certain_groups(terms)), dtype=np.int64)
    vectors, new = _vectors(context, [terms[row].text for row in rows])
    candidates = find_candidates(vectors)
    np.savez(context.output / "vectors.npz", rows=rows, vectors=vectors)
    np.savez(context.output / "candidates.npz", **vars(candidates))
    return {"terms compared": len(rows), "encoded": new, "close pairs": len(candidates.left)}


def pairs(context: Context) -> Report:
    """All of grouping that no setting changes, so that a new threshold is quick."""
    found, terms = context.inputs["neighbours"], terms_of(context)
    rows, everything, partition = _array(found, "rows"), _candidates(found), certain_groups(terms)
    separate, listed_apart = doubts.unsettled(partition, rows, everything)
    scored = separate & (~listed_apart | (everything.cosine >= SCORED_THOUGH_LISTED_APART))
    chances = rough_chances(everything.cosine).astype(np.float64)
    chances[scored] = Scorer.load(context.inputs["scorer"].folder).chances(
        [terms[row].text for row in rows],
        everything.where(scored),
        _encoder(context),
        context.progress,
    )
    np.savez(
        context.output / "pairs.npz",
        chances=chances,
        separate=separate,
        listed_apart=listed_apart,
        certain=list(partition.root.values()),
        listed=list(vocabulary_groups(terms).root.values()),
    )
    return {"pairs scored": int(scored.sum())}


def _restored(terms: Sequence[Term], roots: Sequence[int]) -> Partition:
    partition = Partition(range(len(terms)))
    for row, root in enumerate(roots):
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


def grouping(context: Context) -> Report:
    settings, found, terms = context.settings, context.inputs["neighbours"], terms_of(context)
    rows, everything = _array(found, "rows"), _candidates(found)
    with np.load(context.inputs["pairs"].folder / "pairs.npz") as arrays:
        is_close = everything.cosine >= settings.review.band_low
        wanted = arrays["separate"] & (~arrays["listed_apart"] | is_close)
        candidates, chances = everything.where(wanted), arrays["chances"][wanted]
        partition, listed = _restored(terms, arrays["certain"].tolist()), arrays["listed"].tolist()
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
    context.write(
        "groups", tables.table(tables.GROUPS, ([partition.root[r]] for r in range(len(terms))))
    )
    context.write("doubts", tables.table(tables.DOUBTS, asked))
    return chosen | {
        "groups": len(partition.members),
        "automatic merges": len(merges),
        "pairs for review": dict(Counter(doubt.band for doubt in asked)),
    }
