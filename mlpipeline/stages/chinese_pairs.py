"""The stage that finds which terms of Chinese text may be synonyms. Curators judge them all."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import polars as pl

from kg.graph.partition import Partition
from kg.text.code_mixing import glosses, slip_key, symbol_of
from kg.text.keys import term_key
from kg.words import gettext_noop
from mlpipeline.artifacts import Report
from mlpipeline.config import LOWEST_BAND, ReviewSettings
from mlpipeline.stages import Context, tables
from mlpipeline.stages.concepts import terms_of
from mlpipeline.stages.encoding import encoded
from mlpipeline.stages.shards import over_shards
from mlpipeline.synonyms import doubts
from mlpipeline.synonyms.candidates import find_candidates
from mlpipeline.synonyms.certain import Term, certain_groups, representatives
from mlpipeline.synonyms.doubts import WRITTEN, Doubt
from mlpipeline.synonyms.scorer import rough_chances

GLOSS_CHANCE, SLIP_CHANCE, SYMBOL_CHANCE = 0.85, 0.9, 0.7
SHORTEST_SYMBOL, MOST_ALIKE = 3, 5


def _glossed(row_of: Mapping[str, int], shard: Context) -> tuple[list[tuple[int, int]], set[int]]:
    """The terms that a text gives in brackets after another, and all those of Chinese texts."""
    texts = dict(shard.read("documents").filter(language="zh").select("id", "text").iter_rows())
    found = shard.read("discovery", "occurrences").filter(pl.col("document").is_in(list(texts)))
    pairs = []
    for (document,), own in found.group_by("document", maintain_order=True):
        places = [(row, *span[:2]) for row, _, spans in own.iter_rows() for span in spans]
        ending_at = {end: row for row, _, end in places}
        marked = {(start, end): row for row, start, end in places}
        for end, gloss in glosses(text := texts[document]):
            other = marked.get(gloss[:2], row_of.get(term_key(text[gloss.start : gloss.end])))
            if end in ending_at and other is not None:
                pairs.append((ending_at[end], other))
    return pairs, set(found["term"])


def _written(context: Context, terms: Sequence[Term]) -> list[Doubt]:
    row_of = {term_key(term.text): row for row, term in enumerate(terms) if not term.sense}
    glossed, in_chinese = dict[tuple[int, int], None](), set[int]()
    for pairs, rows in over_shards(context, partial(_glossed, row_of)):
        glossed |= dict.fromkeys(pairs)
        in_chinese |= rows
    why = gettext_noop("The text gives one in brackets after the other")
    found = [Doubt(a, b, WRITTEN, why, 0, GLOSS_CHANCE) for a, b in glossed]
    return [*found, *_spelled_alike(terms, in_chinese)]


def _spelled_alike(terms: Sequence[Term], in_chinese: set[int]) -> Iterator[Doubt]:
    wanted = {slip_key(terms[row].text) for row in in_chinese}
    alike: dict[str, list[int]] = defaultdict(list)
    for row, term in enumerate(terms):
        if len(key := slip_key(term.text)) >= SHORTEST_SYMBOL and key in wanted and not term.sense:
            alike[key].append(row)
    for rows in alike.values():
        first, *others = sorted(rows, key=lambda row: (not terms[row].codes, -terms[row].mentions))
        for row in others:
            if symbol_of(terms[row].text) == symbol_of(terms[first].text):
                yield Doubt(
                    first, row, WRITTEN, gettext_noop("They have one symbol"), 0, SYMBOL_CHANCE
                )
            else:
                yield Doubt(
                    first,
                    row,
                    WRITTEN,
                    gettext_noop("OCR confuses these spellings"),
                    0,
                    SLIP_CHANCE,
                )


def _close(context: Context, terms: Sequence[Term], partition: Partition) -> list[Doubt]:
    if len(rows := np.array(representatives(terms, partition, "zh"), np.int64)) < 2:
        return []
    trained = context.inputs["chinese_encoder"]
    model = trained.report.get("base model") or trained.folder / tables.MODEL_FOLDER
    found = find_candidates(encoded(context, model, [terms[row].text for row in rows.tolist()]))
    # An encoder that no scorer checks finds much alike, so only each term's nearest are asked.
    is_nearest = (found.neighbours[found.left, :MOST_ALIKE] == found.right[:, None]).any(axis=1)
    is_nearest &= (found.neighbours[found.right, :MOST_ALIKE] == found.left[:, None]).any(axis=1)
    separate, listed_apart = doubts.unsettled(partition, rows, found)
    found = found.where(is_nearest & separate & ~listed_apart)
    chances, every = rough_chances(found.cosine) / 2, ReviewSettings(band_low=LOWEST_BAND)
    return doubts.doubtful_pairs(terms, partition, rows, found, chances, every)


def chinese_pairs(context: Context) -> Report:
    chinese = context.scan("documents").filter(language="zh").select("id").head(1).collect()
    has_han = context.read("discovery", "terms")["text"].str.contains(r"\p{Han}").any()
    asked = list[Doubt]()
    if len(chinese) or has_han:
        terms = terms_of(context)
        partition = certain_groups(terms)
        written = _written(context, terms)
        asked = [doubt for doubt in written if not partition.codes_clash(*doubt[:2])]
        asked += _close(context, terms, partition)
    context.write("doubts", tables.table(tables.DOUBTS, asked))
    return {"pairs": len(asked)}
