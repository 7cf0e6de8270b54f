"""Opens a trained tagger with the arithmetic that is fastest here. int8 needs no torch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from kg.errors import UserError
from mlpipeline.ner.pieces import Cutter
from mlpipeline.ner.tagger import HAS_HEAD, Head, Network, Tagger, cores

INT8_FILE = "int8.onnx"
ARITHMETICS = ("auto", "int8", "bfloat16", "float32")
# Small batches stay in a core's own cache.
INT8_BATCH_TOKENS = 512
_NVIDIA_DRIVER = (Path("/proc/driver/nvidia"), Path("/dev/nvidiactl"), Path("/dev/dxg"))


def _has_gpu() -> bool:
    """Importing torch to ask takes seconds, so first look for a driver."""
    windows_driver = Path("C:/Windows/System32/nvcuda.dll")
    if not any(path.exists() for path in (*_NVIDIA_DRIVER, windows_driver)):
        return False
    from mlpipeline import pretrained

    return pretrained.device() == "cuda"


def int8_network(path: Path) -> Network:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # A batch to each core beats all cores on one batch.
    # That fused operator takes several times as long as the two that it replaces.
    session = onnxruntime.InferenceSession(
        path, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )

    def logits(inputs: dict[str, np.ndarray]) -> Any:
        return session.run(None, inputs)[0]

    return Network(logits, INT8_BATCH_TOKENS, cores())


def head_in(folder: str | Path, config: Mapping[str, Any]) -> Head | None:
    if not config.get(HAS_HEAD):
        return None
    from mlpipeline.ner.head import DocumentHead

    return DocumentHead.load(Path(folder)).score


def open_tagger(name: str | Path, arithmetic: str = "auto") -> Tagger:
    """`name` is a folder or a hub id."""
    if arithmetic not in ARITHMETICS:
        raise UserError(f"'{arithmetic}' is not one of: {', '.join(ARITHMETICS)}.")
    folder = Path(name)
    has_int8 = (folder / INT8_FILE).is_file()
    if has_int8 and (arithmetic == "int8" or (arithmetic == "auto" and not _has_gpu())):
        config = json.loads((folder / "config.json").read_text("utf-8"))
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        cutter = Cutter(tokenizer, config.get("pad_token_id") or 0, config)
        return Tagger(cutter, int8_network(folder / INT8_FILE), config, head_in(folder, config))
    from mlpipeline.ner.model import Model

    model = Model(name)
    return model.tagger(arithmetic, head_in(name, model.transformer.config.to_dict()))
