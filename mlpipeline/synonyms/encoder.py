"""The term encoder: a transformer and its pooling, giving unit vectors."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

from mlpipeline import batching, pretrained
from mlpipeline.progress import Progress, silent
from mlpipeline.synonyms.fused_bert import FusedBert, can_run

MAX_TOKENS = 32
TERMS_AT_ONCE = 16_384
# Pooling belongs to the model: these were trained and measured with another than the mean.
POOLING = {
    "cambridgeltl/SapBERT-from-PubMedBERT-fulltext": "cls",
    "GanjinZero/coder_eng_pp": "padded_mean",
}
POOLING_FILE = "pooling.json"


class Encoder:
    def __init__(self, name: str | Path, layers: int = 0) -> None:
        self.model, self.tokenizer = pretrained.load(AutoModel, name, layers)
        saved = Path(name) / POOLING_FILE
        self.pooling: str = (
            json.loads(saved.read_text())["pooling"]
            if saved.is_file()
            else POOLING.get(str(name), "mean")
        )

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        (folder / POOLING_FILE).write_text(json.dumps({"pooling": self.pooling}))

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        if not texts:
            return []
        lowered = [text.lower() for text in texts]
        ids_only = {"return_attention_mask": False, "return_token_type_ids": False}
        return self.tokenizer(lowered, truncation=True, max_length=MAX_TOKENS, **ids_only).input_ids

    def forward(self, rows: Sequence[list[int]]) -> torch.Tensor:
        """Unit vectors for tokenized terms, in their order."""
        batches = list(batching.by_length([len(row) for row in rows]))
        pooled = [self._pool([rows[position] for position in batch]) for batch in batches]
        order = [position for batch in batches for position in batch]
        return torch.cat(pooled)[torch.tensor(order).argsort()]

    def forward_packed(self, rows: Sequence[list[int]]) -> torch.Tensor:
        """The same vectors from one pass, for training: terms share rows but do not see each other.

        A pass for each length would compute every weight's gradient several times over.
        """
        if self.pooling != "mean" or self.model.config.model_type != "bert":
            return self.forward(rows)
        lines: list[list[int]] = []
        room: list[int] = []
        for term in sorted(range(len(rows)), key=lambda term: -len(rows[term])):
            line = next((n for n, left in enumerate(room) if left >= len(rows[term])), len(room))
            if line == len(room):
                lines.append([])
                room.append(MAX_TOKENS)
            lines[line].append(term)
            room[line] -= len(rows[term])
        cells = np.zeros((3, len(lines), MAX_TOKENS), dtype=np.int64)
        cells[0] = -1
        for line, terms in enumerate(lines):
            tokens = [(term, *token) for term in terms for token in enumerate(rows[term])]
            cells[:, line, : len(tokens)] = np.array(tokens).T
        owners, positions, ids = torch.from_numpy(cells).to(self.model.device)
        apart = owners[:, None, :, None] != owners[:, None, None, :]
        output = self.model(input_ids=ids, position_ids=positions, attention_mask=apart * -1e4)
        states = output.last_hidden_state.float().flatten(0, 1)
        sums = states.new_zeros(len(rows) + 1, states.shape[1])
        return torch.nn.functional.normalize(sums.index_add(0, owners.flatten() + 1, states)[1:])

    def _pool(self, rows: list[list[int]]) -> torch.Tensor:
        inputs = pretrained.model_inputs(rows, self.model, self.tokenizer)
        if self.pooling == "padded_mean":
            missing = (0, MAX_TOKENS - inputs["input_ids"].shape[1])
            inputs = {name: torch.nn.functional.pad(x, missing) for name, x in inputs.items()}
        states = self.model(**inputs).last_hidden_state
        if self.pooling == "mean":
            states = states * inputs["attention_mask"].unsqueeze(-1)
        return self._unit_vectors(states)

    def _unit_vectors(self, states: torch.Tensor) -> torch.Tensor:
        vectors = states[:, 0] if self.pooling == "cls" else states.sum(dim=1)
        return torch.nn.functional.normalize(vectors.float(), dim=-1)

    @torch.inference_mode()
    def encode(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """A term's vector does not depend on the other terms."""
        vectors = np.zeros((len(texts), self.model.config.hidden_size), dtype=np.float32)
        fused = (
            FusedBert(self.model) if self.pooling != "padded_mean" and can_run(self.model) else None
        )
        done = 0
        for start in range(0, len(texts), TERMS_AT_ONCE):
            for batch, pooled in self._batches(texts[start : start + TERMS_AT_ONCE], fused):
                vectors[start:][batch] = pooled.cpu().numpy()
                progress(done := done + len(batch), len(texts))
        return vectors

    def _batches(
        self, texts: Sequence[str], fused: FusedBert | None
    ) -> Iterator[tuple[list[int], torch.Tensor]]:
        rows = self.tokenize(texts)
        lengths = [len(row) for row in rows]
        if fused:
            for batch in batching.of_equal_length(lengths, fused.batch_tokens):
                yield batch, self._unit_vectors(fused.states([rows[row] for row in batch]))
        else:
            for batch in batching.by_length(lengths):
                yield batch, self._pool([rows[row] for row in batch])
