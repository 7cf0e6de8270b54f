"""A linear-chain CRF's loss, for words whose tags may be unknown."""

from collections.abc import Sequence

import torch

IMPOSSIBLE, UNLIKELY = -1e4, -4.0


def allowed_transitions(tags: Sequence[str]) -> torch.Tensor:
    """To start from: a name seldom goes on without having begun."""
    return torch.tensor([[UNLIKELY * (b[0] == "I" and a[2:] != b[2:]) for b in tags] for a in tags])


def _total(scores: torch.Tensor, transitions: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
    total = scores[:, 0]
    for n in range(1, scores.shape[1]):
        further = (total[:, :, None] + transitions).logsumexp(dim=1) + scores[:, n]
        total = torch.where(present[:, n, None], further, total)
    return total.logsumexp(dim=1)


def crf_loss(
    scores: torch.Tensor, wanted: torch.Tensor, present: torch.Tensor, transitions: torch.Tensor
) -> torch.Tensor:
    """For each word. A negative tag is unknown, and any tag will do there."""
    tags = torch.arange(scores.shape[2], device=scores.device)
    ruled_out = (wanted[..., None] >= 0) & (wanted[..., None] != tags)
    both = torch.cat([scores, scores + IMPOSSIBLE * ruled_out])
    every, fitting = _total(both, transitions, present.repeat(2, 1)).chunk(2)
    return (every - fitting).sum() / present.sum()
