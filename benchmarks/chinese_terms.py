"""The Chinese term encoder, as downloaded and as a run trains it, on held-out HPO concepts."""

import numpy as np

from benchmarks import harness
from benchmarks.translation import fold_of, import_glossary, names
from mlpipeline import config
from mlpipeline.synonyms.encoder import Encoder
from tests.installation import Installation


def found(encoder, every, held_out):
    """How often a held-out Chinese name has its English one first, or among five, of all."""
    english = encoder.encode([pair[0] for pair in every.values()])
    rows = [row for row, code in enumerate(every) if code in held_out]
    cosines = encoder.encode([every[code][1] for code in every if code in held_out]) @ english.T
    ranks = (cosines > cosines[np.arange(len(rows)), rows, None]).sum(axis=1)
    return {f"at_{most}": round(float((ranks < most).mean()), 3) for most in (1, 5)}


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--development", action="store_true", help="hold out other names")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options, every = parser.parse_args(), names()
    held_out = {code for code in every if fold_of(code) == options.development}
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        import_glossary(installation, folder, every)
        settings = (f"--set={each}" for each in ["encoder.steps=0", *options.set])
        installation.run("run", "--until=chinese_encoder", *settings)
        made = max(folder.glob("home/artifacts/chinese_encoder-*"), key=lambda p: p.stat().st_mtime)
        harness.report(
            held_out=len(held_out),
            among=len(every),
            trained=found(Encoder(made / "model"), every, held_out),
            downloaded=found(Encoder(config.resolve().chinese_encoder.model), every, held_out),
        )


if __name__ == "__main__":
    main()
