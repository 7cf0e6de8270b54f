"""Loading and optimising transformers, for the tagger and the encoder alike."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from kg.errors import UserError
from mlpipeline.batching import padded
from mlpipeline.progress import Progress, loss_listener

WARMUP_SHARE = 0.05

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def has_bfloat16() -> bool:
    if device() == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def precision() -> str:
    """Names the arithmetic that training uses here; results differ slightly between them."""
    return f"{device()} {'bfloat16' if has_bfloat16() else 'float32'}"


def fast_arithmetic() -> Any:
    return torch.autocast(device(), dtype=torch.bfloat16, enabled=has_bfloat16())


def load(model_class: Any, name: str | Path, layers: int = 0, **options: Any) -> tuple[Any, Any]:
    """Return the model, on the best device, and its tokenizer. `layers` keeps the first ones."""
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        if tokenizer.tokenize("Q") == [tokenizer.unk_token] != tokenizer.tokenize("q"):
            # bert-base-chinese knows no capitals, and does not lower-case unless told to.
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, do_lower_case=True)
        config = transformers.AutoConfig.from_pretrained(name, **options)
        if layers:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        model = model_class.from_pretrained(
            name, config=config, dtype=torch.float32, ignore_mismatched_sizes=True
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot load the model '{name}'. Check the name and the connection to "
            f"huggingface.co, or give a folder that holds the model. ({str(error).splitlines()[0]})"
        ) from error
    return model.to(device()).eval(), tokenizer


def model_inputs(rows: Sequence[Sequence[int]], model: Any, tokenizer: Any) -> dict[str, Any]:
    arrays = {
        "input_ids": padded(rows, tokenizer.pad_token_id),
        "attention_mask": padded([[1] * len(row) for row in rows], 0),
    }
    return {name: torch.from_numpy(array).to(model.device) for name, array in arrays.items()}


def freeze_all_but(model: Any, last_layers: int) -> None:
    depth, base = model.config.num_hidden_layers, model.base_model
    lists = (each for each in base.modules() if isinstance(each, torch.nn.ModuleList))
    base.requires_grad_(False)
    next(each for each in lists if len(each) == depth)[-last_layers:].requires_grad_(True)


def optimise(
    model: Any,
    losses: Iterable[torch.Tensor],
    steps: int,
    progress: Progress,
    *,
    rate: float,
    piece_rate: float,
    others: Sequence[torch.Tensor] = (),
) -> list[float]:
    """Take one Adam step for each loss, with warm-up and linear decay; return the losses.

    Word pieces hold most of a compact model's weights and a batch uses few of them, so only
    those are updated, at their own rate. Dropout stays off: it costs a third of a CPU's time.
    """
    if device() == "cpu":
        model.set_attn_implementation("eager")  # Its backward pass is far quicker on short rows.
    pieces = model.get_input_embeddings()
    # An output layer that shares them gives every piece a gradient.
    pieces.sparse = not any(
        isinstance(each, torch.nn.Linear) and each.weight is pieces.weight
        for each in model.modules()
    )
    pieces.requires_grad_(piece_rate > 0)
    layers = [p for p in model.parameters() if p.requires_grad and p is not pieces.weight]
    optimisers = [
        torch.optim.Adam([*layers, *others], lr=rate, fused=True),
    ]
    if piece_rate:
        kind = torch.optim.SparseAdam if pieces.sparse else torch.optim.Adam
        optimisers.append(kind([pieces.weight], lr=piece_rate))
    schedules = [
        transformers.get_linear_schedule_with_warmup(optimiser, int(WARMUP_SHARE * steps), steps)
        for optimiser in optimisers
    ]
    history: list[float] = []
    for loss in losses:
        loss.backward()
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        history.append(round(loss.item(), 4))
        loss_listener.get()(history[-1])
        progress(len(history), steps)
    return history
