"""The stages neighbours, pairs and grouping, in a process of their own, given the vectors."""

import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
import psutil

from benchmarks.harness import timed
from benchmarks.terms.neighbours import recall
from benchmarks.terms.prepared import Prepared
from mlpipeline.artifacts import Store
from mlpipeline.making import Maker
from mlpipeline.progress import silent
from mlpipeline.stages import STAGES, concepts, tables
from mlpipeline.synonyms import screening
from mlpipeline.synonyms.candidates import Candidates
from mlpipeline.synonyms.scorer import Scorer

TIMED_STAGES = ("neighbours", "pairs", "grouping")
SAMPLING_SECONDS = 0.1
PAIRS_RESCORED = 50_000


def _run_stages(folder, store, made):
    prepared, times = Prepared(folder), {}
    prepared.models = made

    def kept_vectors(context, texts):
        return np.load(prepared.vectors(texts)), 0

    with patch.object(concepts, "_vectors", kept_vectors):
        for name in TIMED_STAGES:
            before = sum(os.times()[:4])
            seconds, (made[name], _) = timed(
                Maker(store, prepared.settings).obtain, STAGES[name], made, silent, {}
            )
            used = sum(os.times()[:4]) - before
            times[name] = {"seconds": round(seconds, 1), "cpu_seconds": round(used, 1)}
    return made, times


def _resident_bytes():
    """Of every process under this one, FAISS's among them, with the files that they map."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def _lost_to_screening(made, candidates, texts):
    """Scores a random sample of the pairs in full, and compares what the stage gave them."""
    from mlpipeline.synonyms.encoder import Encoder

    with np.load(made["pairs"].folder / "pairs.npz") as arrays:
        open_pairs = np.flatnonzero(arrays["separate"] & ~arrays["listed_apart"])
        drawn = np.sort(np.random.default_rng(1).permutation(open_pairs)[:PAIRS_RESCORED])
        given = arrays["chances"][drawn]
    encode = Encoder(made["encoder"].folder / tables.MODEL_FOLDER).encode
    full = Scorer.load(made["scorer"].folder).chances(texts, candidates.where(drawn), encode)
    lowest = {
        "likely": screening.WORTH_SCORING,
        "above_the_merge_threshold": made["grouping"].report.get("threshold", 1),
    }
    return {
        "pairs_rescored": len(drawn),
        "share_scored_in_full": round(np.isclose(given, full).mean(), 3),
    } | {
        name: {
            "pairs": int((full >= chance).sum()),
            "lost": int(((full >= chance) & (given < chance)).sum()),
        }
        for name, chance in lowest.items()
    }


def measure(prepared, options):
    terms, texts = prepared.terms(options.grouped), prepared.embedded(options.grouped)
    vectors = prepared.vectors(texts)
    blank = {"count": 0, "long_form": None, "origin": "listed", "is_heading": False}
    blank |= {"type_votes": "{}", "listed_types": "{}"}
    found = terms.with_columns(**{name: pl.lit(value) for name, value in blank.items()})
    with tempfile.TemporaryDirectory(dir=prepared.folder) as scratch:
        store = Store(Path(scratch))
        made = prepared.models | {
            "discovery": store.add_table("terms", found.select(*tables.TERMS).cast(tables.TERMS)),
            "chinese_pairs": store.add_table("doubts", tables.table(tables.DOUBTS, [])),
        }
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            running, peak = pool.submit(_run_stages, prepared.folder, store, made), 0
            while not running.done():
                peak = max(peak, _resident_bytes())
                time.sleep(SAMPLING_SECONDS)
            made, times = running.result()
        with np.load(made["neighbours"].folder / "candidates.npz") as arrays:
            candidates = Candidates(**arrays)
        return {
            "terms": len(terms),
            "embedded": len(texts),
            "generated": int(terms["generated"].sum()),
            "seconds": round(sum(each["seconds"] for each in times.values())),
            "peak_gb": round(peak / 1e9, 2),
            "stages": {n: times[n] | made[n].report for n in TIMED_STAGES},
            "recall": recall(np.load(vectors, mmap_mode="r"), candidates),
            "screening": _lost_to_screening(made, candidates, texts),
        }
