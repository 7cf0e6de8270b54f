"""The published grouping: connected components, and Ratio Cut for the large ones (BIOS 3.3)."""

from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import eigsh

DENSE_LIMIT = 1500


def published_groups(
    vectors: np.ndarray,
    edges: tuple[np.ndarray, np.ndarray, np.ndarray],
    largest: int,
    stop_similarity: float,
) -> list[np.ndarray]:
    """Rows of each group. `edges` is (left, right, cosine), already above the threshold."""
    left, right, weight = edges
    upper = sparse.csr_array((weight.astype(float), (left, right)), shape=(len(vectors),) * 2)
    graph = upper + upper.T
    groups, pending = [], _components(graph, np.arange(len(vectors)))
    while pending:
        rows = pending.pop()
        if len(rows) > largest:
            halves = [rows[side] for side in _bisect(graph[rows][:, rows])]
            a, b = (vectors[half].mean(axis=0) for half in halves)
            if a @ b / (np.linalg.norm(a) * np.linalg.norm(b)) <= stop_similarity:
                pending += [c for half in halves for c in _components(graph[half][:, half], half)]
                continue
        groups.append(rows)
    return groups


def _components(graph: Any, rows: np.ndarray) -> list[np.ndarray]:
    labels = csgraph.connected_components(graph, directed=False)[1]
    return np.split(rows[np.argsort(labels, kind="stable")], np.cumsum(np.bincount(labels))[:-1])


def _bisect(graph: Any) -> tuple[np.ndarray, np.ndarray]:
    """The cut along the Fiedler vector with the least cut / |A| + cut / |B|."""
    size, laplacian = graph.shape[0], csgraph.laplacian(graph)
    if size <= DENSE_LIMIT:
        fiedler = linalg.eigh(laplacian.toarray(), subset_by_index=(1, 1))[1][:, 0]
    else:
        start = np.random.default_rng(0).random(size)
        values, found = eigsh(laplacian.tocsc(), k=2, sigma=-1e-3, v0=start)
        fiedler = found[:, values.argmax()]
    order = np.argsort(fiedler, kind="stable")
    ordered = graph[order][:, order]
    cuts = np.cumsum(sparse.triu(ordered).sum(axis=1) - sparse.tril(ordered).sum(axis=1))[:-1]
    sizes = np.arange(1, size)
    split = int(np.argmin(cuts / sizes + cuts / (size - sizes))) + 1
    return order[:split], order[split:]
