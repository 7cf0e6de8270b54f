"""The stage that reads the documents with the relation model."""

import json
import zlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from mlpipeline.artifacts import Report
from mlpipeline.config import RelationSettings
from mlpipeline.relations.extraction import Reading, gathered, read_passages, to_ask
from mlpipeline.relations.model import Model
from mlpipeline.relations.outputs import Outputs
from mlpipeline.relations.passages import Pair, Passage
from mlpipeline.stages import Context, relation_tables, tables
from mlpipeline.stages.relation_inputs import (
    Concepts,
    grouped_terms,
    known_triples,
    passages_in,
    term_encoder,
)
from mlpipeline.stages.shards import over_shards

EVIDENCE_KEPT = 5
_PAIRS = {"head": int, "tail": int}


@dataclass
class _Reading:
    folder: Path
    concepts: Concepts
    outputs: Outputs
    settings: RelationSettings
    shares: dict[Pair, float] = field(default_factory=dict)  # of a frequent pair's passages
    model: Model | None = None

    def pairs(self, shard: Context) -> pl.DataFrame:
        found = passages_in(shard, self.concepts.corpus(shard), self.outputs, self.settings)
        return tables.table(_PAIRS, (passage.pair for passage in found))

    def _is_drawn(self, passage: Passage, seed: int) -> bool:
        place = f"{seed} {passage.document} {passage.head.start} {passage.tail.start}"
        return zlib.crc32(place.encode()) / 2**32 < self.shares.get(passage.pair, 1)

    def __call__(self, shard: Context) -> tuple[list[Reading], int]:
        """Also how many passages were read."""
        self.model = self.model or Model.load(self.folder, term_encoder(shard))
        # Vectors kept from another shard would differ in their last digits, by worker.
        self.model.vectors.clear()
        corpus, settings = self.concepts.corpus(shard), shard.settings
        found = passages_in(shard, corpus, self.outputs, self.settings)
        drawn = sorted(passage for passage in found if self._is_drawn(passage, settings.seed))
        readings = read_passages(self.model, drawn, corpus, settings.extraction, shard.progress)
        return list(readings), len(drawn)


def _shares(context: Context, work: _Reading, most: int) -> dict[Pair, float]:
    context.write_parts("pairs", over_shards(context, work.pairs))
    every = pl.scan_parquet(path := context.output / "pairs.parquet", glob=False)
    frequent = every.group_by(*_PAIRS).len().filter(pl.col("len") > most).collect()
    path.unlink()
    return {(head, tail): most / count for head, tail, count in frequent.iter_rows()}


def extraction(context: Context) -> Report:
    settings = context.settings.extraction
    readings, known, passages = list[Reading](), set(), 0
    if (folder := context.inputs["relations"].folder / tables.MODEL_FOLDER).is_dir():
        terms, (outputs, trained_with, _) = grouped_terms(context), Model.described(folder)
        work = _Reading(folder, Concepts.among(terms), outputs, trained_with)
        work.shares = _shares(context, work, settings.sentences) if settings.sentences else {}
        for own, count in over_shards(context, work):
            readings += own
            passages += count
        for head, name, tail, _, is_decided in known_triples(context, terms)[0]:
            if not is_decided and (relation := outputs.relations.get(name)):
                known |= {(head, name, tail), *[(tail, name, head)] * relation.is_symmetric}
    new = [reading for reading in readings if reading.triple not in known]
    asked = to_ask(new, settings.questions)
    wanted = {prediction.best.triple for prediction in asked}
    predictions = [
        (
            *each.best.stated,
            sum(reading.is_asserted for reading in each.readings),
            json.dumps([reading.place for reading in each.readings[:EVIDENCE_KEPT]]),
        )
        for each in gathered(readings, lambda reading: reading.stated[:3])
        if each.best.is_asserted or each.best.triple in wanted
    ]
    questions = ((*each.best.stated, each.priority) for each in asked)
    context.write("predictions", tables.table(relation_tables.PREDICTIONS, predictions))
    context.write("questions", tables.table(relation_tables.QUESTIONS, questions))
    asserted = {reading.triple for reading in new if reading.is_asserted}
    return {
        "passages": passages,
        "new triples": dict(Counter(relation for _, relation, _ in asserted)),
        "for review": len(asked),
    }
