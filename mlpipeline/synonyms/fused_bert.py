"""A BERT model's forward pass for many short rows on an x86 CPU, through torch's oneDNN kernels.

Products are in bfloat16 where the CPU has it. Attention, sums and norms stay in float32, and no
number is scaled by its batch as in int8, so a row's result does not depend on the other rows.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention

from mlpipeline import pretrained

# For each thread. Small batches stay in a core's own cache.
BATCH_TOKENS = 512


def can_run(model: Any) -> bool:
    config = model.config
    return (
        model.device.type == "cpu"
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and hasattr(torch.ops.mkldnn, "_linear_pointwise")
        and config.model_type == "bert"
        and config.hidden_act == "gelu"
        and not config.is_decoder
    )


def _linear(*modules: Any, then: str = "none") -> Callable[[torch.Tensor], torch.Tensor]:
    """The modules side by side, with their weights laid out once as the kernel wants them."""
    dtype = torch.bfloat16 if pretrained.has_bfloat16() else torch.float32
    weight = torch.cat([module.weight for module in modules]).to(dtype)
    bias = torch.cat([module.bias for module in modules]).to(dtype)
    weight = torch.ops.mkldnn._reorder_linear_weight(weight, BATCH_TOKENS)
    return lambda states: torch.ops.mkldnn._linear_pointwise(
        states.to(dtype), weight, bias, then, [], "none"
    )


class _Layer:
    def __init__(self, layer: Any) -> None:
        own, attended = layer.attention.self, layer.attention.output
        self.heads = own.num_attention_heads
        self.project = _linear(own.query, own.key, own.value)
        self.mix, self.first_norm = _linear(attended.dense), attended.LayerNorm
        self.widen = _linear(layer.intermediate.dense, then="gelu")
        self.narrow, self.second_norm = _linear(layer.output.dense), layer.output.LayerNorm

    def __call__(self, states: torch.Tensor) -> torch.Tensor:
        parts = self.project(states).float().unflatten(-1, (3, self.heads, -1))
        attended = scaled_dot_product_attention(*parts.permute(2, 0, 3, 1, 4))
        states = self.first_norm(states.add_(self.mix(attended.transpose(1, 2).flatten(2))))
        return self.second_norm(states.add_(self.narrow(self.widen(states))))


class FusedBert:
    """It copies the weights, so make another after training."""

    @torch.inference_mode()
    def __init__(self, model: Any) -> None:
        self.embeddings = model.embeddings
        self.layers = [_Layer(layer) for layer in model.encoder.layer]
        self.batch_tokens = BATCH_TOKENS * torch.get_num_threads()

    @torch.inference_mode()
    def states(self, rows: list[list[int]]) -> torch.Tensor:
        """For rows of one length."""
        states = self.embeddings(torch.tensor(rows))
        for layer in self.layers:
            states = layer(states)
        return states
