"""Nearest neighbours by cosine. FAISS gets its own process: its OpenMP clashes with torch's."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

CHUNK = 256  # So few rows stay in the processor's cache.


def nearest(vectors: np.ndarray, count: int, queries: np.ndarray | None = None) -> np.ndarray:
    """For each query row, up to `count` other rows, nearest first; -1 fills a short list."""
    return nearest_with_cosines(vectors, count, queries)[0]


def nearest_with_cosines(
    vectors: np.ndarray, count: int, queries: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    queries = np.arange(len(vectors)) if queries is None else queries
    if not len(queries):
        return np.zeros((0, count), dtype=np.int64), np.zeros((0, count), dtype=np.float32)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "vectors.npy", np.ascontiguousarray(vectors, dtype=np.float32))
        np.save(folder / "queries.npy", queries)
        program = [sys.executable, "-P", "-m", "mlpipeline.synonyms.faiss_search"]
        subprocess.run([*program, name, str(count + 1)], check=True)
        with np.load(folder / "found.npz") as arrays:
            found, similarity = arrays["rows"], arrays["cosines"]
    others = np.argsort(found == queries[:, None], axis=1, kind="stable")[:, :count]
    return np.take_along_axis(found, others, axis=1), np.take_along_axis(similarity, others, axis=1)


def cosines(vectors: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    result = np.zeros(len(left), dtype=np.float32)
    for start in range(0, len(left), CHUNK):
        part = slice(start, start + CHUNK)
        result[part] = np.einsum("ij,ij->i", vectors[left[part]], vectors[right[part]])
    return result
