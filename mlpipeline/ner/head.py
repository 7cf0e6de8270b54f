"""A small network on a frozen model's vectors, which also sees how a document uses each word."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import nn

from mlpipeline.ner import features
from mlpipeline.ner.choosing import choose, tag_scores
from mlpipeline.ner.features import LONGEST_NAME, Features, Hints, features_of
from mlpipeline.ner.silver import Names
from mlpipeline.ner.tagger import States

WEIGHTS_FILE, HINTS_FILE = "head.safetensors", "hints.json"
WIDTH, SPAN_WIDTH, DILATIONS = 96, 48, (1, 2, 4)
DROPOUT = 0.2
WORDS_AT_ONCE, MARGIN = 4096, 32


class Inputs(NamedTuple):
    """Batches of words."""

    own: torch.Tensor
    around: torch.Tensor
    flags: torch.Tensor
    repeats: torch.Tensor


def inputs_for(values: np.ndarray, known: Features, part: slice) -> list[torch.Tensor]:
    arrays = values[part], known.around[known.alike[part]], known.flags[part], known.repeats[part]
    return [torch.from_numpy(array).float() for array in arrays]


class DocumentHead(nn.Module):
    """Scores every stretch of up to LONGEST_NAME words: as no name, or as one of each type."""

    def __init__(self, size: int, types: int, names: Names, number_of: Mapping[str, int]) -> None:
        """`number_of` gives the type that each type of the vocabularies' `names` stands for."""
        super().__init__()
        self.hints, self.number_of = Hints(names), number_of
        self.own, self.around = nn.Linear(size, WIDTH), nn.Linear(2 * size, WIDTH, bias=False)
        self.flags = nn.Linear(features.WIDTH, WIDTH, bias=False)
        nn.init.normal_(self.flags.weight, std=0.3)
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(len(DILATIONS) + 1))
        self.blocks = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, 3, padding=dilation, dilation=dilation)
            for dilation in DILATIONS
        )
        self.dropout, self.roles = nn.Dropout1d(DROPOUT), nn.Linear(WIDTH, 3 * SPAN_WIDTH)
        self.lengths = nn.Parameter(torch.zeros(LONGEST_NAME, SPAN_WIDTH))
        self.repeats = nn.Linear(features.SPAN_WIDTH, SPAN_WIDTH, bias=False)
        self.out = nn.Linear(SPAN_WIDTH, 1 + types)
        self.out.bias.data[0] = 6  # Nearly every stretch is no name.

    def forward(self, given: Inputs) -> torch.Tensor:
        states = self.own(given.own) + self.around(given.around) + self.flags(given.flags)
        for norm, block in zip(self.norms, self.blocks, strict=False):
            found = block(self.dropout(norm(states).transpose(1, 2)))
            states = states + nn.functional.gelu(found).transpose(1, 2)
        first, last, inside = self.roles(self.norms[-1](states)).chunk(3, dim=2)

        def by_length(rows: torch.Tensor) -> torch.Tensor:
            padded = nn.functional.pad(rows, (0, 0, 0, LONGEST_NAME - 1))
            return padded.unfold(1, LONGEST_NAME, 1).transpose(2, 3)

        scale = torch.arange(1, LONGEST_NAME + 1)[:, None].rsqrt()
        spans = first[:, :, None] + by_length(last) + by_length(inside).cumsum(2) * scale
        return self.out((spans + self.lengths + self.repeats(given.repeats)).relu())

    @torch.inference_mode()
    def chances(self, values: np.ndarray, known: Features) -> np.ndarray:
        """By first word, length and type."""
        found = []
        for start in range(0, len(values), WORDS_AT_ONCE):
            part = slice(max(start - MARGIN, 0), start + WORDS_AT_ONCE + MARGIN)
            scores = self.eval()(Inputs(*(each[None] for each in inputs_for(values, known, part))))
            found.append(scores[0, start - part.start :][:WORDS_AT_ONCE].softmax(dim=2)[..., 1:])
        return torch.cat(found).numpy()

    def score(self, text: str, states: States) -> np.ndarray:
        chosen = []
        if len(states.starts):
            known = features_of(text, states, self.hints)
            chosen = choose(
                states, self.chances(states.values, known), known.silver, self.number_of
            )
        return tag_scores(chosen, len(states.starts), self.out.out_features - 1)

    def save(self, folder: Path) -> None:
        save_file(self.state_dict(), folder / WEIGHTS_FILE)
        (folder / HINTS_FILE).write_text(json.dumps([self.hints.types_of, self.number_of]), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        weights, hints = load_file(folder / WEIGHTS_FILE), (folder / HINTS_FILE).read_bytes()
        head = cls(weights["own.weight"].shape[1], len(weights["out.bias"]) - 1, *json.loads(hints))
        head.load_state_dict(weights)
        return head
