"""The FAISS side of `neighbours`, run as a program: FOLDER COUNT."""

import sys
from pathlib import Path

import faiss
import numpy as np

EXACT_COMPARISONS = 500_000_000


def search(folder: Path, count: int) -> None:
    vectors, queries = np.load(folder / "vectors.npy"), np.load(folder / "queries.npy")
    exact = len(vectors) * len(queries) <= EXACT_COMPARISONS
    index = faiss.index_factory(
        vectors.shape[1], "Flat" if exact else "HNSW16,SQ8", faiss.METRIC_INNER_PRODUCT
    )
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)  # Parallel insertion would make the index differ between runs.
    index.train(vectors)
    index.add(vectors)
    faiss.omp_set_num_threads(threads)
    if not exact:
        faiss.ParameterSpace().set_index_parameter(index, "efSearch", max(48, 2 * count))
    np.save(folder / "found.npy", index.search(vectors[queries], count)[1])


if __name__ == "__main__":
    search(Path(sys.argv[1]), int(sys.argv[2]))
