"""Any sequence-to-sequence model as a translator of terms, and its fine-tuning on a glossary."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM

from kg.text.code_mixing import HAS_HAN
from kg.text.keys import tidy
from mlpipeline import batching, pretrained
from mlpipeline.config import TranslationSettings
from mlpipeline.progress import Progress, silent

MAX_TOKENS, BATCH_TOKENS, PADDING = 64, 1024, -100
POOLED_BATCHES = 20


class Translator:
    def __init__(self, name: str | Path, prefix: str = "") -> None:
        """`prefix` opens every input, as a language tag or an instruction."""
        self.model, self.tokenizer = pretrained.load(AutoModelForSeq2SeqLM, name)
        self.prefix = prefix

    def _rows(self, texts: Sequence[str]) -> list[list[int]]:
        given = [f"{self.prefix} {text}".strip() for text in texts]
        return self.tokenizer(given, truncation=True, max_length=MAX_TOKENS)["input_ids"]

    def _inputs(self, rows: Sequence[list[int]]) -> dict[str, Any]:
        return pretrained.model_inputs(rows, self.model, self.tokenizer)

    @torch.inference_mode()
    def translate(
        self, texts: Sequence[str], beams: int = 1, progress: Progress = silent
    ) -> list[str]:
        rows, found = self._rows(texts) if texts else [], dict[int, str]()
        for batch in batching.by_length(list(map(len, rows)), tokens=BATCH_TOKENS // beams):
            inputs = self._inputs([rows[n] for n in batch])
            # A model that loses its way on a bare term would repeat itself without end.
            longest = min(3 * inputs["input_ids"].shape[1] + 4, MAX_TOKENS)
            written = self.model.generate(
                **inputs, num_beams=beams, do_sample=False, max_length=None, max_new_tokens=longest
            )
            decoded = self.tokenizer.batch_decode(written, skip_special_tokens=True)
            found |= {n: _as_term(text) for n, text in zip(batch, decoded, strict=True)}
            progress(len(found), len(rows))
        return [found[n] for n in range(len(rows))]

    def train(
        self,
        pairs: Sequence[tuple[str, str]],
        settings: TranslationSettings,
        seed: int,
        progress: Progress = silent,
    ) -> list[float]:
        size, draw = settings.batch_size, random.Random(seed)
        steps = min(settings.steps, settings.max_epochs * math.ceil(len(pairs) / size))
        sources, targets = (list(column) for column in zip(*pairs, strict=True))
        wanted = self.tokenizer(text_target=targets, truncation=True, max_length=MAX_TOKENS)
        rows = list(zip(self._rows(sources), wanted["input_ids"], strict=True))

        def batches() -> Iterator[list[tuple[list[int], list[int]]]]:
            while True:
                pool = draw.sample(rows, min(len(rows), POOLED_BATCHES * size))
                pool.sort(key=lambda row: len(row[0]) + len(row[1]))
                firsts = range(0, len(pool), size)
                yield from (pool[n : n + size] for n in draw.sample(firsts, len(firsts)))

        def losses() -> Iterator[torch.Tensor]:
            for _, batch in zip(range(steps), batches(), strict=False):
                labels = torch.from_numpy(batching.padded([row[1] for row in batch], PADDING))
                with pretrained.fast_arithmetic():
                    inputs = self._inputs([row[0] for row in batch])
                    loss = self.model(**inputs, labels=labels.to(self.model.device)).loss
                yield loss

        rate = settings.learning_rate
        return pretrained.optimise(
            self.model, losses(), steps, progress, rate=rate, piece_rate=rate
        )

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)


def _as_term(text: str) -> str:
    """Translators end a term as they would a sentence, and some put spaces between characters."""
    words = tidy(text).rstrip(".。").split(" ")
    spaced = (not (HAS_HAN.match(a[-1:]) or HAS_HAN.match(b)) for a, b in pairwise(words))
    return words[0] + "".join(" " * gap + word for gap, word in zip(spaced, words[1:], strict=True))
