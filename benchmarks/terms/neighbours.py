"""The neighbour search beside exact FAISS, on real names. Both use every core."""

import subprocess
import sys

import numpy as np

from benchmarks.harness import timed
from mlpipeline.synonyms.candidates import NEIGHBOURS, find_candidates

CLOSE = 0.7
QUERIES, QUERIES_AT_ONCE = 2000, 100
EXACT_SEARCH = """
import sys, time, faiss, numpy
vectors, count, queries = numpy.load(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
index = faiss.IndexFlatIP(vectors.shape[1])
index.add(vectors)
started = time.perf_counter()
index.search(vectors[:queries], count)
print(time.perf_counter() - started)
"""


def recall(vectors, candidates):
    """Of the close pairs of a random sample of terms, searched exactly, the share found."""
    size = len(vectors)
    drawn = np.random.default_rng(0).choice(size, min(QUERIES, size), replace=False)
    pairs, is_nearest = [], []
    for rows in np.array_split(drawn, len(drawn) // QUERIES_AT_ONCE):
        for row, cosines in zip(rows, vectors[rows] @ vectors.T, strict=True):
            cosines[row] = -1
            close = np.flatnonzero(cosines > CLOSE)
            close = close[np.argsort(-cosines[close])]
            pairs.append(np.minimum(row, close) * size + np.maximum(row, close))
            is_nearest.append(np.arange(len(close)) < NEIGHBOURS)
    found = np.isin(np.concatenate(pairs), candidates.left * size + candidates.right)
    nearest = np.concatenate(is_nearest)
    return {
        "terms_sampled": len(drawn),
        "terms_with_more_close_pairs_than_the_limit": sum(len(own) > NEIGHBOURS for own in pairs),
        "close_pairs_within_the_limit": int(nearest.sum()),
        "found_within_the_limit": round(found[nearest].mean(), 4),
        "close_pairs_without_a_limit": len(found),
        "found_without_a_limit": round(found.mean(), 4),
    }


def measure(prepared, options):
    path = prepared.vectors(prepared.real_names(options.searched))
    vectors = np.load(path)
    ours, candidates = timed(find_candidates, vectors)
    queries = round(options.exact_share * len(vectors))
    arguments = map(str, (path, NEIGHBOURS + 1, queries))
    exact = float(subprocess.check_output([sys.executable, "-c", EXACT_SEARCH, *arguments]))
    exact *= len(vectors) / queries
    return {
        "terms": len(vectors),
        "seconds": round(ours, 1),
        "exact_seconds": round(exact, 1),
        "exact_queries_timed": queries,
        "times_as_fast": round(exact / ours, 1),
        "recall": recall(vectors, candidates),
    }
