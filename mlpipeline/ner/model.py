"""The tagger's transformer in torch: loading, running, saving, and its int8 copy."""

import copy
import logging
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForTokenClassification

from mlpipeline import pretrained
from mlpipeline.ner.networks import INT8_FILE, int8_network
from mlpipeline.ner.pieces import INPUTS, Cutter
from mlpipeline.ner.tagger import HAS_HEAD, POOLS_PIECES, Head, Network, Tagger, tags_for, tags_of

GPU_BATCH_TOKENS = 32_768


class _Logits(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Any, attention_mask: Any) -> Any:
        if getattr(self.model.config, HAS_HEAD, False):
            return self.model.base_model(input_ids=input_ids, attention_mask=attention_mask)[0]
        return self.model(input_ids=input_ids, attention_mask=attention_mask).logits


class Model:
    def __init__(
        self,
        name: str | Path,
        types: Sequence[str] = (),
        layers: int = 0,
        seed: int = 0,
        **keys: Any,
    ) -> None:
        """Load a trained tagger or, given `types`, a base model with a new output layer.

        `keys` go into the new model's config.
        """
        torch.manual_seed(seed)
        tags = tags_for(types)
        labels = {"id2label": dict(enumerate(tags)), "label2id": {t: n for n, t in enumerate(tags)}}
        self.transformer, self.tokenizer = pretrained.load(
            AutoModelForTokenClassification, name, layers, **(labels if types else {})
        )
        config = self.transformer.config
        if types:
            config.update({POOLS_PIECES: True} | keys)
        self.tags = tags_of(config.to_dict(), name)
        self.cutter = Cutter(
            copy.deepcopy(self.tokenizer.backend_tokenizer),
            self.tokenizer.pad_token_id,
            config.to_dict(),
        )

    def logits(self, inputs: dict[str, np.ndarray], transformer: Any = None) -> Any:
        tensors = (torch.from_numpy(inputs[name]).to(self.transformer.device) for name in INPUTS)
        return _Logits(transformer or self.transformer)(*tensors).float()

    def tagger(self, arithmetic: str = "auto", head: Head | None = None) -> Tagger:
        """With the weights as they are now."""
        config = self.transformer.config.to_dict()
        if arithmetic == "int8":
            with tempfile.TemporaryDirectory() as folder:
                network = int8_network(self._save_int8(Path(folder)))
                return Tagger(self.cutter, network, config, head)
        is_halved = arithmetic == "bfloat16" or (arithmetic == "auto" and pretrained.has_bfloat16())
        transformer = copy.deepcopy(self.transformer)
        if pretrained.device() == "cpu":
            transformer.set_attn_implementation("eager")
        transformer.to(torch.bfloat16 if is_halved else torch.float32)

        @torch.inference_mode()
        def logits(inputs: dict[str, np.ndarray]) -> Any:
            return self.logits(inputs, transformer).cpu().numpy()

        on_gpu = pretrained.device() == "cuda"
        network = Network(logits, GPU_BATCH_TOKENS) if on_gpu else Network(logits)
        return Tagger(self.cutter, network, config, head)

    def save(self, folder: Path) -> None:
        self.transformer.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        self._save_int8(folder)

    def _save_int8(self, folder: Path) -> Path:
        from onnxruntime.quantization import QuantType, quantize_dynamic

        transformer = copy.deepcopy(self.transformer).cpu()
        transformer.set_attn_implementation("eager")
        transformer.get_input_embeddings().sparse = False
        example = self.cutter.inputs([[1] * 5, [1] * 3])
        with tempfile.TemporaryDirectory(dir=folder) as scratch, _quietly():
            exact = Path(scratch) / "float32.onnx"
            torch.onnx.export(
                _Logits(transformer).eval(),
                tuple(torch.from_numpy(example[name]) for name in INPUTS),
                exact,
                input_names=INPUTS,
                dynamic_shapes=[{0: "batch", 1: "length"}] * len(INPUTS),
                external_data=False,
                verbose=False,
            )
            # Seven bits, since a CPU without VNNI overflows on eight.
            quantize_dynamic(
                exact,
                folder / INT8_FILE,
                ["MatMul"],
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
            )
        return folder / INT8_FILE


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of things that do not concern its user, such as a missing torchvision."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
