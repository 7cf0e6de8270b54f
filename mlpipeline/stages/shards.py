"""The corpus in stretches that fit in memory. They are the same on one machine and on many."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from mlpipeline.executor import Executor
from mlpipeline.progress import Progress, silent
from mlpipeline.stages import Context

# About 700 abstracts, or ten patents.
SHARD_BYTES = 1_000_000
_GOLDEN_RATIO, _WORD = 2_654_435_761, 2**32


@dataclass
class Shard:
    first: int  # document ids
    last: int
    documents: int

    def __len__(self) -> int:
        return self.documents


def shards_of(context: Context) -> list[Shard]:
    """At least one, so that every table is written even for no documents."""
    sizes = context.scan("documents").select("id", pl.col("text").str.len_bytes())
    found: list[Shard] = []
    room = 0
    for batch in sizes.collect_batches():
        for pk, size in batch.iter_rows():
            if room <= 0:
                found.append(Shard(pk, pk, 0))
                room = SHARD_BYTES
            found[-1].last, found[-1].documents, room = pk, len(found[-1]) + 1, room - size
    return found or [Shard(0, 0, 0)]


@dataclass
class _InShard:
    context: Context
    work: Callable[[Context], Any]

    def __call__(self, shard: Shard, progress: Progress) -> Any:
        own = replace(self.context, progress=progress, documents=range(shard.first, shard.last + 1))
        return self.work(own)


def over_shards[Result](context: Context, work: Callable[[Context], Result]) -> Iterator[Result]:
    """`work` gets a context whose tables hold one shard's documents. It may run on a cluster."""
    sent = _InShard(replace(context, progress=silent), work)
    return context.executor.map(sent, shards_of(context), context.output, context.progress)


def each_shard(context: Context) -> Iterator[Context]:
    """For work that must be done in order, or is not worth sending away."""
    return over_shards(replace(context, executor=Executor()), lambda shard: shard)


def for_training(context: Context, fit: pl.Expr, most: int, always: Collection[int]) -> Context:
    """With only a sample of the documents that `fit`. It changes little as the corpus grows."""
    rank = (pl.col("id").cast(pl.UInt64) + context.settings.seed % _WORD) * _GOLDEN_RATIO % _WORD
    wanted, ids = (
        pl.col("id").is_in(list(always)),
        context.scan("documents").filter(fit).select("id"),
    )
    chosen = pl.concat([ids.filter(wanted), ids.bottom_k(most, by=rank) if most else ids])
    return replace(context, documents=chosen.collect()["id"].unique().to_list())
