"""The relation model: the states at two entity markers, joined with the term encoder's vectors."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from scipy.special import expit
from transformers import AutoModel

from kg.relations.scheme import Relation
from mlpipeline import batching, pretrained
from mlpipeline.config import RelationSettings
from mlpipeline.progress import Progress, silent
from mlpipeline.relations.bags import Corpus
from mlpipeline.relations.outputs import Outputs
from mlpipeline.relations.passages import Mention, Passage
from mlpipeline.relations.reader import Reader

# Each new token starts out as the sign beside it.
MARKERS = {"[H_ST]": "[", "[H_ED]": "]", "[T_ST]": "<", "[T_ED]": ">"}
# Word pieces kept before and after the two mentions, and on either side of a long gap.
MARGIN, HALF_GAP = 12, 20
CHUNK = 2000
# The network, which costs far more, is spared what the reader puts below this logit.
HOPELESS = -2.5
HEAD_FILE, DESCRIPTION_FILE = "relation_head.safetensors", "relations.json"

Encode = Callable[[Sequence[str]], np.ndarray]


class Row(NamedTuple):
    ids: list[int]
    markers: tuple[int, int]  # where the head and the tail open
    names: tuple[str, str]


class Model(torch.nn.Module):
    def __init__(
        self,
        name: str | Path,
        outputs: Outputs,
        settings: RelationSettings,
        encode: Encode,
    ) -> None:
        super().__init__()
        self.outputs, self.settings, self.encode = outputs, settings, encode
        self.transformer, self.tokenizer = pretrained.load(AutoModel, name, settings.layers)
        self._add_markers()
        self.vectors: dict[str, np.ndarray] = {}
        width = self.transformer.config.hidden_size + encode(["term"]).shape[1]
        self.head = torch.nn.Linear(2 * width, len(outputs), device=self.transformer.device)
        for parameter in self.head.parameters():
            torch.nn.init.zeros_(parameter)
        self.reader: Reader | None = None
        self.thresholds = dict.fromkeys(outputs.relations, 0.5)

    def _add_markers(self) -> None:
        is_new = self.tokenizer.add_tokens(list(MARKERS), special_tokens=True)
        self.markers = self.tokenizer.convert_tokens_to_ids(list(MARKERS))
        if is_new:
            pieces = self.transformer.resize_token_embeddings(
                len(self.tokenizer), mean_resizing=False
            )
            signs = self._pieces(list(MARKERS.values()))
            pieces.weight.data[self.markers] = pieces.weight.data[[ids[0] for ids in signs]]

    # These two are what `pretrained.optimise` asks of a model.
    def get_input_embeddings(self) -> Any:
        return self.transformer.get_input_embeddings()

    def set_attn_implementation(self, name: str) -> None:
        self.transformer.set_attn_implementation(name)

    def save(self, folder: Path) -> None:
        self.transformer.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_model(self.head, str(folder / HEAD_FILE))
        if self.reader:
            self.reader.save(folder)
        description = {
            "relations": list(self.outputs.relations.values()),
            "settings": self.settings.model_dump(),
            "thresholds": self.thresholds,
        }
        (folder / DESCRIPTION_FILE).write_text(json.dumps(description), "utf-8")

    @staticmethod
    def described(folder: Path) -> tuple[Outputs, RelationSettings, dict[str, float]]:
        """A saved model's outputs, settings and thresholds."""
        saved = json.loads((folder / DESCRIPTION_FILE).read_text("utf-8"))
        outputs = Outputs([Relation(*each) for each in saved["relations"]])
        return outputs, RelationSettings(**saved["settings"]), saved["thresholds"]

    @classmethod
    def load(cls, folder: Path, encode: Encode) -> Model:
        outputs, settings, thresholds = cls.described(folder)
        model = cls(folder, outputs, settings, encode)
        load_model(model.head, folder / HEAD_FILE)
        model.thresholds = thresholds
        model.reader = Reader.load(folder) if model.settings.document_weight else None
        return model

    def _pieces(self, texts: list[str]) -> list[list[int]]:
        # A document that spells out a marker must not be able to place one.
        options = {"add_special_tokens": False, "split_special_tokens": True}
        return self.tokenizer(texts, **options)["input_ids"]

    def rows(self, passages: Sequence[Passage], corpus: Corpus) -> list[Row]:
        rows = [self._row(passage, corpus) for passage in passages]
        if new := sorted({name for row in rows for name in row.names} - self.vectors.keys()):
            self.vectors |= zip(new, self.encode(new), strict=True)
        return rows

    def _row(self, passage: Passage, corpus: Corpus) -> Row:
        text, head, tail = corpus.texts[passage.document], passage.head, passage.tail

        def shown(mention: Mention) -> str:
            if self.settings.hide_names:
                return (*corpus.types[mention.concept], "term")[0].split()[0].strip(",").lower()
            return text[mention.start : mention.end]

        first, second = sorted((head, tail))
        gap = text[first.end : second.start]
        if first.sentence_end <= second.sentence_start:
            ends = text[first.end : first.sentence_end], text[second.sentence_start : second.start]
            gap = " # ".join(ends)
        left, right = (
            text[first.sentence_start : first.start],
            text[second.end : second.sentence_end],
        )
        before, one, between, two, after = self._pieces(
            [left[-20 * MARGIN :], shown(first), gap, shown(second), right[: 20 * MARGIN]]
        )
        if len(between) > 2 * HALF_GAP:
            between = between[:HALF_GAP] + between[-HALF_GAP:]
        marks = self.markers if first == head else self.markers[2:] + self.markers[:2]
        ids = [self.tokenizer.cls_token_id, *before[-MARGIN:], marks[0], *one[:HALF_GAP], marks[1]]
        ids += [*between, marks[2], *two[:HALF_GAP], marks[3], *after[:MARGIN]]
        return Row(
            [*ids, self.tokenizer.sep_token_id],
            (ids.index(self.markers[0]), ids.index(self.markers[2])),
            (text[head.start : head.end], text[tail.start : tail.end]),
        )

    def forward(self, rows: Sequence[Row]) -> torch.Tensor:
        """A logit for each row and output."""
        order, logits = [], []
        for batch in batching.by_length([len(row.ids) for row in rows]):
            logits.append(self._logits([rows[position] for position in batch]))
            order += batch
        return torch.cat(logits)[torch.tensor(order).argsort()]

    def _logits(self, rows: Sequence[Row]) -> torch.Tensor:
        inputs = pretrained.model_inputs([r.ids for r in rows], self.transformer, self.tokenizer)
        with pretrained.fast_arithmetic():
            states = self.transformer(**inputs).last_hidden_state.float()
        places = torch.tensor([row.markers for row in rows], device=states.device)
        marked = states[torch.arange(len(rows), device=states.device)[:, None], places]
        terms = states.new_tensor(np.array([[self.vectors[n] for n in row.names] for row in rows]))
        return self.head(torch.cat([marked.flatten(1), terms.flatten(1)], dim=1))

    def chances(
        self, passages: Sequence[Passage], corpus: Corpus, progress: Progress = silent
    ) -> np.ndarray:
        """For each passage and output; 0 where the types rule the relation out."""
        found = np.zeros((len(passages), len(self.outputs)), np.float32)
        for start in range(0, len(passages), CHUNK):
            chunk = passages[start : start + CHUNK]
            found[start : start + CHUNK] = self._chances(chunk, corpus)
            progress(start + len(chunk), len(passages))
        return found

    def _chances(self, passages: Sequence[Passage], corpus: Corpus) -> np.ndarray:
        allowed = np.array([self.outputs.allowed(*corpus.types_of(p.pair)) for p in passages])
        logits = np.zeros(allowed.shape)
        if self.reader:
            logits = self.reader.logits(passages, corpus, self.outputs.allowed)
        if len(hopeful := np.flatnonzero(((logits > HOPELESS) & allowed).any(axis=1))):
            rows = self.rows([passages[row] for row in hopeful.tolist()], corpus)
            with torch.inference_mode():
                own = self(rows).cpu().numpy()
            logits[hopeful] = own + self.settings.document_weight * (logits[hopeful] - own)
        return expit(logits) * allowed
