"""Sequences of token ids in padded batches."""

from collections.abc import Iterator, Sequence
from itertools import batched, groupby

import numpy as np

BATCH_TOKENS = 2048


def by_length(
    lengths: Sequence[int], *, tokens: int = BATCH_TOKENS, slack: float = 1.3
) -> Iterator[list[int]]:
    """Positions of sequences of like length, so that little time goes into padding."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[position]
        if batch and (
            length * (len(batch) + 1) > tokens
            or (length > slack * lengths[batch[0]] and len(batch) >= 8)
        ):
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


def of_equal_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Positions of sequences that need no padding at all."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    for length, alike in groupby(order, lengths.__getitem__):
        yield from map(list, batched(alike, max(tokens // length, 1), strict=False))


def padded(rows: Sequence[Sequence[int]], value: int) -> np.ndarray:
    result = np.full((len(rows), max(map(len, rows))), value, np.int64)
    for target, row in zip(result, rows, strict=True):
        target[: len(row)] = row
    return result
