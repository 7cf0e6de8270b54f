"""The tagger: a transformer that marks and types terms, in text of any length."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModelForTokenClassification

from kg.errors import UserError
from kg.text.spans import Span
from mlpipeline import pretrained
from mlpipeline.progress import Progress, silent

WINDOW_TOKENS = 126
OVERLAP_TOKENS = 32
TEXTS_AT_ONCE = 2000
OUTSIDE = "O"


class Prediction(NamedTuple):
    start: int
    end: int
    label: str
    confidence: float

    @property
    def span(self) -> Span:
        return Span(self.start, self.end, self.label)


class Reading(NamedTuple):
    predictions: list[Prediction]
    doubts: list[tuple[Span, float]]  # each sentence, and how many of its words are likely wrong

    @property
    def spans(self) -> list[Span]:
        return [prediction.span for prediction in self.predictions]


class Tokens(NamedTuple):
    ids: list[int]
    offsets: list[tuple[int, int]]
    words: list[int]  # the word that each token is a piece of


def windows(length: int) -> Iterator[slice]:
    for start in range(0, max(length - OVERLAP_TOKENS, 1), WINDOW_TOKENS - OVERLAP_TOKENS):
        yield slice(start, min(start + WINDOW_TOKENS, length))


class Tagger:
    def __init__(self, name: str | Path, types: Sequence[str] = (), layers: int = 0) -> None:
        """Load a trained tagger or, given `types`, a base model with a new output layer."""
        tags = [OUTSIDE, *(f"{mark}-{type_}" for type_ in types for mark in "BI")]
        options = {
            "id2label": dict(enumerate(tags)),
            "label2id": {t: i for i, t in enumerate(tags)},
        }
        self.model, self.tokenizer = pretrained.load(
            AutoModelForTokenClassification, name, layers, **(options if types else {})
        )
        self.tags: list[str] = [tag for _, tag in sorted(self.model.config.id2label.items())]
        if OUTSIDE not in self.tags or not all(
            t == OUTSIDE or t[:2] in ("B-", "I-") for t in self.tags
        ):
            raise UserError(f"'{name}' is not a tagger: its labels are not O, B-… and I-….")
        self.types = sorted({tag[2:] for tag in self.tags if tag != OUTSIDE})
        # Sums the tags' chances into: outside, beginning, inside, and each type.
        self.summing = np.array(
            [
                [tag[0] == mark for mark in "OBI"] + [tag[2:] == t for t in self.types]
                for tag in self.tags
            ],
            dtype=np.float32,
        )

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        encoded = self.tokenizer(list(texts), add_special_tokens=False, truncation=False).encodings
        return [Tokens(each.ids, each.offsets, each.word_ids) for each in encoded]

    def logits(self, rows: Sequence[list[int]]) -> Any:
        """For padded windows of token ids, without the places of the opening token."""
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        wrapped = [[first, *row, last] for row in rows]
        with pretrained.fast_arithmetic():
            output = self.model(**pretrained.model_inputs(wrapped, self.model, self.tokenizer))
        return output.logits[:, 1:-1].float()

    def read(
        self, texts: Sequence[str], sentences: Sequence[Sequence[Span]], progress: Progress = silent
    ) -> list[Reading]:
        """Tag each text, one of its `sentences` at a time."""
        readings = [Reading([], []) for _ in texts]
        parts = [(n, sentence) for n, own in enumerate(sentences) for sentence in own]
        for first in range(0, len(parts), TEXTS_AT_ONCE):
            progress(first, len(parts))
            chunk = parts[first : first + TEXTS_AT_ONCE]
            tokenized = self.tokenize([texts[n][s.start : s.end] for n, s in chunk])
            for (n, sentence), tokens, chances in zip(
                chunk, tokenized, self._chances(tokenized), strict=True
            ):
                if tokens.ids:
                    predictions, doubt = self._decode(tokens, chances, sentence.start)
                    readings[n].predictions.extend(predictions)
                    readings[n].doubts.append((sentence, doubt))
        return readings

    def _chances(self, tokenized: Sequence[Tokens]) -> list[np.ndarray]:
        """Where windows overlap, each token is read from the one that it is deeper inside."""
        parts = [
            (n, part) for n, t in enumerate(tokenized) if t.ids for part in windows(len(t.ids))
        ]
        chances = [np.zeros((len(t.ids), self.summing.shape[1]), np.float32) for t in tokenized]
        margin = OVERLAP_TOKENS // 2
        with torch.inference_mode():
            for batch in pretrained.batches_by_length(
                [part.stop - part.start for _, part in parts]
            ):
                chosen = [parts[position] for position in batch]
                logits = self.logits([tokenized[n].ids[part] for n, part in chosen])
                summed = logits.softmax(dim=-1).cpu().numpy() @ self.summing
                for (n, part), values in zip(chosen, summed, strict=True):
                    first = part.start + margin * (part.start > 0)
                    last = part.stop - margin * (part.stop < len(chances[n]))
                    chances[n][first:last] = values[first - part.start : last - part.start]
        return chances

    def _decode(
        self, tokens: Tokens, chances: np.ndarray, offset: int
    ) -> tuple[list[Prediction], float]:
        """Whole words only. Types do not compete with 'outside': an unsure type is still a term."""
        firsts = np.flatnonzero(np.diff(tokens.words, prepend=-1))
        lasts = np.append(firsts[1:], len(tokens.ids)) - 1
        by_word = chances[firsts]
        inside = by_word[:, 0] < 0.5
        continues = inside & (by_word[:, 2] > by_word[:, 1]) & np.append(False, inside[:-1])
        starts = np.flatnonzero(inside & ~continues)
        ends = np.flatnonzero(inside & ~np.append(continues[1:], False))
        predictions = [
            Prediction(
                offset + tokens.offsets[firsts[start]][0],
                offset + tokens.offsets[lasts[end]][1],
                self.types[int(by_word[start : end + 1, 3:].sum(axis=0).argmax())],
                float(1 - by_word[start : end + 1, 0].max()),
            )
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]
        return predictions, float((1 - by_word[:, :3].max(axis=1)).sum())
