"""The stages that need no model: sentences, seed cleaning and dictionary matching."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from kg.text.dictionary import Dictionary
from kg.text.keys import term_key
from kg.text.sentences import split_sentences
from kg.types.scheme import Scheme
from mlpipeline.artifacts import Report
from mlpipeline.ner.cleaning import ACRONYM, seed_fault
from mlpipeline.ner.seeds import Entry, other_number, seeds_from, untokenised
from mlpipeline.stages import Context, tables
from mlpipeline.stages.shards import over_shards

Counted = tuple[pl.DataFrame, Mapping[str, int]]


def new_documents(context: Context) -> pl.DataFrame:
    """Those that the stage's earlier output does not cover."""
    documents = context.read("documents")
    if not context.earlier:
        return documents
    read = context.restricted(context.earlier.input("documents").scan("documents")).select("id")
    return documents.join(read.collect(), on="id", how="anti", maintain_order="left")


def with_earlier(context: Context, name: str, found: pl.DataFrame) -> pl.DataFrame:
    """The rows found in the new documents, and the earlier ones of the documents still chosen."""
    if not context.earlier:
        return found
    chosen = pl.col("document").is_in(context.read("documents")["id"].implode())
    kept = context.restricted(context.earlier.scan(name)).filter(chosen).collect()
    return pl.concat([kept, found]).sort("document", maintain_order=True)


def write_counted(context: Context, name: str, work: Callable[[Context], Counted]) -> Counter[str]:
    """Writes a table from every shard's part of it, and adds up their counts."""
    totals = Counter[str]()

    def parts() -> Iterator[pl.DataFrame]:
        for part, counts in over_shards(context, work):
            totals.update(counts)
            yield part

    totals["rows"] = context.write_parts(name, parts())
    return totals


def _split(shard: Context) -> Counted:
    new = new_documents(shard).select("id", "text", "language", "title_length")
    rows = ((pk, *span) for pk, *document in new.iter_rows() for span in split_sentences(*document))
    return with_earlier(shard, "sentences", tables.table(tables.SPANS, rows)), {"new": len(new)}


def sentences(context: Context) -> Report:
    totals = write_counted(context, "sentences", _split)
    report = {"documents": context.inputs["documents"].report["rows"], "sentences": totals["rows"]}
    return report | ({"new documents": totals["new"]} if context.earlier else {})


def english_documents(context: Context, *sides: str) -> pl.DataFrame:
    documents = context.read("documents").filter(language="en")
    return documents.filter(pl.col("side").is_in(sides)) if sides else documents


def scheme_of(context: Context) -> Scheme:
    return Scheme(context.read("types").iter_rows())


def seeds(context: Context) -> Report:
    entries = map(Entry._make, context.read("vocabulary").iter_rows())
    found = tables.table(tables.SEEDS, seeds_from(entries, scheme_of(context)))
    context.write("seeds", found)
    return {"terms": len(found)}


def _dictionary(context: Context, matchable: pl.DataFrame) -> pl.DataFrame:
    """The seeds to look for, and the other spellings that stand for them."""
    listed = matchable.group_by("key", maintain_order=True).agg(
        pl.col("types").explode().unique(maintain_order=True)
    )
    rows, taken = (
        {key: (types, True) for key, types in listed.iter_rows()},
        set(context.read("seeds")["key"]),
    )
    for key, types in listed.iter_rows():
        written = untokenised(key) if " " in key else key
        for variant in [
            written,
            *([other_number(written)] if context.settings.seeds.plurals else []),
        ]:
            if variant not in taken and not seed_fault(variant):
                rows.setdefault(term_key(variant), (types, False))
    return tables.table(tables.DICTIONARY, ((key, *row) for key, row in rows.items()))


@dataclass
class _Matching:
    type_of: Mapping[str, str]  # by key

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self.type_of)

    def __call__(self, shard: Context) -> Counted:
        rows = (
            (document, start, end, self.type_of[key], key)
            for document, text in new_documents(shard).select("id", "text").iter_rows()
            for start, end, key in self.dictionary.match(text)
        )
        found = with_earlier(shard, "matching", tables.table(tables.MATCHES, rows))
        return found, {"documents": found["document"].n_unique()}


def matching(context: Context) -> Report:
    """Each match with the first type of its seed."""
    accepted = pl.col("fault").is_in(["", ACRONYM] if context.settings.seeds.acronyms else [""])
    seeds = context.read("seeds")
    known = _dictionary(context, seeds.filter(accepted))
    type_of = {key: own[0] for key, own, _ in known.iter_rows()}
    totals = write_counted(context, "matching", _Matching(type_of))
    context.write("dictionary", known)
    unfit = seeds.filter(~accepted)
    return {
        "matches": totals["rows"],
        "documents with a match": totals["documents"],
        "seeds set aside": tables.tally(unfit["fault"]),
        "examples": tables.examples(unfit.sample(fraction=1, shuffle=True, seed=0), "fault"),
    }
