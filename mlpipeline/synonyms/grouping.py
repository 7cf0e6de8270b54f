"""Merges groups of terms, by the scorer's chances or by the published method."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from kg.graph.partition import Partition
from kg.text.contrasts import contrast
from mlpipeline.config import GroupingSettings
from mlpipeline.synonyms.candidates import Candidates
from mlpipeline.synonyms.certain import Term, roots_of
from mlpipeline.synonyms.linkage import Merge, link
from mlpipeline.synonyms.ratio_cut import published_groups


def merge_likely(
    terms: Sequence[Term],
    partition: Partition,
    rows: np.ndarray,
    candidates: Candidates,
    chances: np.ndarray,
    threshold: float,
) -> list[Merge]:
    """`rows` gives the term behind each of the candidates' positions."""
    left, right, roots = rows[candidates.left], rows[candidates.right], roots_of(partition)
    # Groups can meet only along likely pairs, so pairs between such islands count for nothing.
    likely = chances >= threshold
    links = chances[likely], (roots[left[likely]], roots[right[likely]])
    graph = sparse.coo_array(links, shape=(len(roots), len(roots)))
    island = connected_components(graph, directed=False)[1][roots]
    inner = island[left] == island[right]
    edges = zip(*(column[inner].tolist() for column in (left, right, chances)), strict=True)
    return link(
        partition, edges, threshold, lambda a, b: bool(contrast(terms[a].text, terms[b].text))
    )


def merge_components(
    partition: Partition,
    rows: np.ndarray,
    candidates: Candidates,
    vectors: np.ndarray,
    settings: GroupingSettings,
) -> None:
    if not len(rows):
        return
    near = candidates.where(candidates.cosine >= settings.threshold)
    edges = near.left, near.right, near.cosine
    for group in published_groups(vectors, edges, settings.largest, settings.stop_similarity):
        first, *others = rows[group].tolist()
        for row in others:
            if not partition.codes_clash(first, row):
                partition.merge(first, row)
