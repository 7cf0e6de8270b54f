"""Where a network's nodes go: each connected part by springs, and no label over another."""

import math
import unicodedata
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np

WIDTH = 1150  # Parts are set in rows of about this many pixels.
LABEL_WIDTH = 130
NODE_HEIGHT = 40  # a circle with its label below
SPACING, MARGIN = 62, 14
_ROUNDS = 200


def _widths(text: str) -> list[float]:
    wide = (unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return [
        12 if is_wide else 8 if c.isupper() else 6.6 for c, is_wide in zip(text, wide, strict=True)
    ]


def label(name: str) -> str:
    fitting = sum(width <= LABEL_WIDTH for width in accumulate(_widths(name)))
    return name if fitting == len(name) else f"{name[: fitting - 1]}…"


def _separate(points: Any, sizes: Any) -> None:
    """Pushes overlapping boxes apart, each pair along the axis that takes less."""
    needed = (sizes[:, None] + sizes[None]) / 2
    # Boxes on one spot part by their order.
    tie = np.sign(np.subtract.outer(*[np.arange(len(points))] * 2))[..., None] / 1000
    for _ in range(_ROUNDS):
        offsets = points[:, None] - points[None] + tie
        overlap = needed - np.abs(offsets)
        np.fill_diagonal(overlap[..., 0], 0)
        i, j = np.nonzero((overlap[..., 0] > 0) & (overlap[..., 1] > 0))
        if not len(i):
            return
        axis = overlap[i, j].argmin(axis=1)
        np.add.at(points, (i, axis), np.sign(offsets[i, j, axis]) * (overlap[i, j, axis] / 2 + 1))


def _stress_layout(distances: Any) -> Any:
    """Kamada and Kawai's layout, by majorisation. networkx's own takes a third of a second."""
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    # It starts from classical scaling, shaken so that no two nodes share a spot.
    centring = np.eye(len(distances)) - 1 / len(distances)
    points = np.linalg.eigh(-centring @ distances**2 @ centring)[1][:, -2:]
    points += np.random.default_rng(0).normal(0, 0.01, points.shape)
    for _ in range(_ROUNDS):
        apart = np.hypot(*(np.subtract.outer(axis, axis) for axis in points.T))
        pulls = weights * distances / np.maximum(apart, 1e-9)
        points = inverse @ (pulls.sum(axis=1)[:, None] * points - pulls @ points)
    return points


def _part(graph: Any, names: Mapping[int, str], spacing: float) -> tuple[list[int], Any, Any]:
    """Its nodes, their points from its top left corner, and its size."""
    import networkx

    nodes = sorted(graph)
    springs = networkx.Graph()
    springs.add_nodes_from(nodes)
    for a, b in graph.edges:
        is_inside = graph.nodes[a]["cluster"] == graph.nodes[b]["cluster"]
        springs.add_edge(a, b, weight=1 if is_inside else 2)
    points = _stress_layout(networkx.floyd_warshall_numpy(springs))
    points -= points.mean(axis=0)
    points = points @ np.linalg.svd(points, full_matrices=False)[2].T  # Its long side lies flat.
    points *= min(spacing * len(nodes) ** 0.6, WIDTH - LABEL_WIDTH) / np.ptp(points[:, 0])
    points[:, 1] *= min(0.8, 0.55 * WIDTH / max(np.ptp(points[:, 1]), 1))
    widths = [max(sum(_widths(label(names[node]))), 24) + 8 for node in nodes]
    sizes = np.array([(width, NODE_HEIGHT) for width in widths])
    _separate(points, sizes)
    points -= (points - sizes / 2).min(axis=0) - MARGIN
    return nodes, points, (points + sizes / 2).max(axis=0) + MARGIN


def arranged(graph: Any, names: Mapping[int, str]) -> tuple[dict[int, tuple[int, int]], int, int]:
    """Each node's point, and the width and height of the whole."""
    import networkx

    connected = list(networkx.connected_components(graph))
    spacing = SPACING * (1 if connected[1:] else 2)  # A lone part has the room to itself.
    parts = [_part(graph.subgraph(own), names, spacing) for own in connected]
    found, left, top, right, bottom = {}, 0.0, 0.0, 0.0, 0.0
    for nodes, points, (width, height) in sorted(parts, key=lambda part: -part[2][1]):
        if left and left + width > max(WIDTH, right):
            left, top = 0, bottom
        for node, (x, y) in zip(nodes, points, strict=True):
            found[node] = round(left + x), round(top + y)
        left += width
        right, bottom = max(right, left), max(bottom, top + height)
    return found, math.ceil(right), math.ceil(bottom)
