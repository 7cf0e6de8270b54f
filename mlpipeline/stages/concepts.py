"""The stages that find each term's neighbours and group the terms into concepts."""

from collections import Counter

import numpy as np

from kg.text.keys import language_of
from mlpipeline.artifacts import Report
from mlpipeline.stages import Context, tables
from mlpipeline.stages.synonym_models import load_encoder
from mlpipeline.synonyms import doubts
from mlpipeline.synonyms.candidates import Candidates, find_candidates
from mlpipeline.synonyms.certain import Term, certain_groups, representatives
from mlpipeline.synonyms.grouping import merge_components, merge_likely
from mlpipeline.synonyms.scorer import Scorer


def _terms(context: Context) -> list[Term]:
    terms = context.read("discovery", "terms")
    # A sense keeps an unresolved mention of an ambiguous name out of every comparison.
    return [
        Term(*fields)._replace(sense="?") if origin == "ambiguous" else Term(*fields)
        for *fields, origin in terms.select(
            "text", "sense", "codes", "count", "long_form", "origin"
        ).iter_rows()
    ]


def neighbours(context: Context) -> Report:
    terms = _terms(context)
    rows = np.array(representatives(terms, certain_groups(terms)), dtype=np.int64)
    vectors = load_encoder(context).encode([terms[row].text for row in rows], context.progress)
    candidates = find_candidates(vectors)
    np.savez(context.output / "vectors.npz", rows=rows, vectors=vectors)
    np.savez(context.output / "candidates.npz", **vars(candidates))
    report: Report = {"terms compared": len(rows), "close pairs": len(candidates.left)}
    if chinese := sum(language_of(term.text) == "zh" for term in terms):
        report["note"] = f"Chinese terms ({chinese:,}) are grouped by their vocabulary ids alone."
    return report


def grouping(context: Context) -> Report:
    settings, folder, terms = context.settings, context.inputs["neighbours"].folder, _terms(context)
    with np.load(folder / "candidates.npz") as arrays, np.load(folder / "vectors.npz") as encoded:
        everything, rows, vectors = Candidates(**arrays), encoded["rows"], encoded["vectors"]
    partition, scorer = certain_groups(terms), Scorer.load(context.inputs["scorer"].folder)
    candidates = doubts.worth_scoring(partition, rows, everything, settings.review)
    texts = [terms[row].text for row in rows]
    chances = scorer.chances(texts, candidates, load_encoder(context).encode, context.progress)
    if settings.grouping.method == "components":
        merge_components(partition, rows, everything, vectors, settings.grouping)
    elif scorer.threshold is not None:
        merge_likely(terms, partition, rows, candidates, chances, scorer.threshold)

    merges = doubts.automatic_merges(terms, partition)
    asked = doubts.doubtful_pairs(terms, partition, rows, candidates, chances, settings.review)
    asked += doubts.audit_sample(merges, settings.review.audit_size, settings.seed)
    context.write(
        "groups", tables.table(tables.GROUPS, ([partition.root[r]] for r in range(len(terms))))
    )
    context.write("doubts", tables.table(tables.DOUBTS, asked))
    return {
        "groups": len(partition.members),
        "automatic merges": len(merges),
        "pairs for review": dict(Counter(doubt.band for doubt in asked)),
    }
