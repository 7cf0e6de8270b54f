"""The FAISS side of `neighbours`, run as a program: FOLDER COUNT."""

import sys
from math import gcd
from pathlib import Path
from typing import Any

import faiss
import numpy as np

EXACT_COMPARISONS = 500_000_000
AT_ONCE = 16_384
# The vectors are sorted into cells, and each is compared with those in the nearest cells.
CELLS_PER_ROOT, PROBES_PER_ROOT, FEWEST_PROBES = 3, 1.1, 40
# Four-bit codes find this many times the neighbours wanted, and true cosines choose among them.
NUMBERS_PER_CODE, SHORTLIST_FACTOR = 4, 4


def _index(vectors: np.ndarray) -> Any:
    """Unlike a graph index, it is built on all cores and still comes out the same each time."""
    size, width = vectors.shape
    codes = width // gcd(width, NUMBERS_PER_CODE)
    layout = f"IVF{int(CELLS_PER_ROOT * size**0.5)},PQ{codes}x4fs"
    index = faiss.index_factory(width, layout, faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.max_points_per_centroid = 6, 40
    index.pq.cp.niter = 8
    index.nprobe = max(int(PROBES_PER_ROOT * index.nlist**0.5), FEWEST_PROBES)
    index.train(vectors)
    index.add(vectors)
    return index


def _best_of(
    vectors: np.ndarray, queries: np.ndarray, shortlist: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """FAISS's own refining index would copy the vectors."""
    cosines = np.zeros(shortlist.shape, np.float32)
    arrays = map(faiss.swig_ptr, (cosines, queries, vectors, shortlist))
    faiss.fvec_inner_products_by_idx(*arrays, vectors.shape[1], *shortlist.shape)
    best = np.argsort(np.where(shortlist < 0, np.inf, -cosines), axis=1, kind="stable")[:, :count]
    return np.take_along_axis(cosines, best, axis=1), np.take_along_axis(shortlist, best, axis=1)


def search(folder: Path, count: int) -> None:
    vectors, rows = np.load(folder / "vectors.npy", mmap_mode="r"), np.load(folder / "queries.npy")
    index = _index(vectors) if len(vectors) * len(rows) > EXACT_COMPARISONS else None
    cosines, found = (
        np.zeros((len(rows), count), np.float32),
        np.zeros((len(rows), count), np.int64),
    )
    for start in range(0, len(rows), AT_ONCE):
        queries = vectors[rows[part := slice(start, start + AT_ONCE)]]
        if index is None:
            result = faiss.knn(queries, vectors, count, faiss.METRIC_INNER_PRODUCT)
        else:
            shortlist = index.search(queries, SHORTLIST_FACTOR * count)[1]
            result = _best_of(vectors, queries, shortlist, count)
        cosines[part], found[part] = result
    np.savez(folder / "found.npz", rows=found, cosines=np.where(found < 0, 0, cosines))


if __name__ == "__main__":
    search(Path(sys.argv[1]), int(sys.argv[2]))
