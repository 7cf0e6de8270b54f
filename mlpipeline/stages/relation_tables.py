"""The columns of the tables that the relation stages read and write."""

import polars as pl

from mlpipeline.stages.tables import Schema

_NAMES = pl.List(pl.String)
TYPES: Schema = {"name": str, "reverse": str, "heads": _NAMES, "tails": _NAMES}
TRIPLES: Schema = dict.fromkeys(["head_code", "head", "relation", "tail_code", "tail"], str)
DECISIONS: Schema = dict.fromkeys(["head", "head_sense", "relation", "tail", "tail_sense"], str) | {
    "holds": bool
}
# Terms are rows of the discovery stage's table. `evidence` is JSON, as the database stores it.
PREDICTIONS: Schema = {
    "head": int,
    "relation": str,
    "tail": int,
    "chance": float,
    "is_asserted": bool,
    "sentences": int,
    "evidence": str,
}
QUESTIONS: Schema = dict(list(PREDICTIONS.items())[:5]) | {"priority": float}
