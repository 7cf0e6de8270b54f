"""Nearest neighbours by cosine. FAISS gets its own process: its OpenMP clashes with torch's."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

CHUNK = 20_000


def nearest(vectors: np.ndarray, count: int, queries: np.ndarray | None = None) -> np.ndarray:
    """For each query row, up to `count` other rows, nearest first; -1 fills a short list."""
    queries = np.arange(len(vectors)) if queries is None else queries
    if not len(queries):
        return np.zeros((0, count), dtype=np.int64)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "vectors.npy", vectors.astype(np.float32, copy=False))
        np.save(folder / "queries.npy", queries)
        program = [sys.executable, "-P", "-m", "mlpipeline.synonyms.faiss_search"]
        subprocess.run([*program, name, str(count + 1)], check=True)
        found = np.load(folder / "found.npy")
    itself_last = np.argsort(found == queries[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, itself_last, axis=1)[:, :count]


def cosines(vectors: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    result = np.zeros(len(left), dtype=np.float32)
    for start in range(0, len(left), CHUNK):
        part = slice(start, start + CHUNK)
        result[part] = np.einsum("ij,ij->i", vectors[left[part]], vectors[right[part]])
    return result
