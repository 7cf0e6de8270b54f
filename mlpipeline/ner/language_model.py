"""Masked-language-model training, which fits a base model to a corpus before it learns to tag."""

import math
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from transformers import AutoModelForMaskedLM, DataCollatorForLanguageModeling

from kg.errors import UserError
from mlpipeline import pretrained
from mlpipeline.config import GoldTaggerSettings
from mlpipeline.ner.pieces import WINDOW_TOKENS
from mlpipeline.progress import Progress

NOT_MASKED = -100


def adapt(
    texts: Sequence[str], settings: GoldTaggerSettings, seed: int, folder: Path, progress: Progress
) -> int:
    """Saves the adapted model in `folder`, and returns the number of steps."""
    torch.manual_seed(seed)
    model, tokenizer = pretrained.load(AutoModelForMaskedLM, settings.model, settings.layers)
    cut = {"truncation": True, "max_length": WINDOW_TOKENS, "return_overflowing_tokens": True}
    if not (rows := [row for text in texts for row in tokenizer(text, **cut)["input_ids"]]):
        raise UserError("tagger.lm_epochs needs a corpus in the gold set's language.")
    size, draw = settings.batch_size, random.Random(seed)
    steps = min(settings.lm_steps, settings.lm_epochs * math.ceil(len(rows) / size))
    masking = DataCollatorForLanguageModeling(tokenizer)

    def losses() -> Iterator[torch.Tensor]:
        waiting: list[list[int]] = []
        for _ in range(steps):
            waiting = waiting or draw.sample(rows, len(rows))
            batch = masking([{"input_ids": waiting.pop()} for _ in range(min(size, len(waiting)))])
            wanted = batch.pop("labels").to(model.device)
            with pretrained.fast_arithmetic():
                scores = model(**batch.to(model.device)).logits
            masked = wanted != NOT_MASKED
            total = torch.nn.functional.cross_entropy(
                scores[masked].float(), wanted[masked], reduction="sum"
            )
            yield total / masked.sum().clamp(min=1)

    rate = settings.learning_rate
    pretrained.optimise(model, losses(), steps, progress, rate=rate, piece_rate=rate)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return steps
