"""Trains every kind of model twice on the GPU, and compares its predictions with the CPU's."""

import os
import subprocess
import sys
import traceback
from importlib import metadata
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file

from benchmarks import harness
from benchmarks.gpu_models import KINDS, TINY_RATE, Base
from mlpipeline import pretrained
from mlpipeline.progress import loss_listener
from tests import chinese_samples, samples

# Predictions agree if this share of them is within ROUNDING. Ties can go either way.
AGREEING, ROUNDING = 0.99, 0.05
PRETRAINED_RATE = 1e-4
CPU_FILE = "on_the_cpu.npz"


def _train(kind, base, folder):
    folder.mkdir(parents=True, exist_ok=True)
    losses = []
    with_listener = loss_listener.set(losses.append)
    seconds, _ = harness.timed(kind.train, base, folder)
    loss_listener.reset(with_listener)
    weights = {
        (file.name, name): values
        for file in folder.glob("*.safetensors")
        for name, values in load_file(file).items()
    }
    return round(seconds, 1), losses, weights


def _train_twice(kind, base, folder):
    (cold, losses, first), (warm, _, second) = (_train(kind, base, folder / n) for n in "12")
    start, end = (round(float(np.mean(part)), 4) for part in (losses[:5], losses[-5:]))
    apart = max(float(np.abs(first[name] - second[name]).max()) for name in first)
    return {"seconds": [cold, warm], "loss": [start, end], "weights_differ_by": apart}


def predict_on_the_cpu(folder, *names):
    for name in names:
        np.savez(Path(folder, name, CPU_FILE), **KINDS[name].predict(Path(folder, name, "1")))


def _compared(here, there):
    if here.dtype.kind == "U":
        return {"agreeing": float(np.mean(here == there))}
    apart = np.abs(here - there)
    return {"agreeing": float(np.mean(apart <= ROUNDING)), "largest": float(f"{apart.max():.2g}")}


def check(names, base, folder):
    """Returns each kind's figures, and the kinds that failed."""
    figures, failed = {}, []
    for name in names:
        print(f"Training: {name}", file=sys.stderr)
        try:
            figures[name] = _train_twice(KINDS[name], base, folder / name)
        except Exception:
            traceback.print_exc()
            failed.append(name)
    program = f"from {__spec__.name} import predict_on_the_cpu as p; p(*{(str(folder), *figures)})"
    subprocess.check_call(
        [sys.executable, "-c", program], env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    )
    for name, own in figures.items():
        here = KINDS[name].predict(folder / name / "1")
        with np.load(folder / name / CPU_FILE) as there:
            own["beside_the_cpu"] = {k: _compared(np.array(here[k]), there[k]) for k in here}
        has_learned = own["loss"][1] < own["loss"][0]
        if not has_learned or any(c["agreeing"] < AGREEING for c in own["beside_the_cpu"].values()):
            failed.append(name)
    return figures, failed


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--model", help="an English base model, in place of a tiny untrained one")
    parser.add_argument("--only", action="append", choices=KINDS, help="check this kind of model")
    parser.add_argument(
        "--speed", action="store_true", help="instead, time tagging BC5CDR beside transformers"
    )
    options = parser.parse_args()
    if pretrained.device() != "cuda":
        raise SystemExit(f"torch {torch.__version__} finds no CUDA GPU, so nothing was checked.")
    with harness.workplace(options.keep) as folder:
        if options.speed:
            from benchmarks.gpu_speed import tagging_speed

            figures, failed = tagging_speed(options.model, folder), []
        else:
            base = Base(
                options.model or samples.build_tiny_model(folder / "english"),
                chinese_samples.build_tiny_model(folder / "chinese"),
                PRETRAINED_RATE if options.model else TINY_RATE,
            )
            figures, failed = check(options.only or KINDS, base, folder)
    harness.report(
        gpu=torch.cuda.get_device_name(),
        precision=pretrained.precision(),
        versions={name: metadata.version(name) for name in ("torch", "transformers")},
        **figures,
        failed=failed,
    )
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
