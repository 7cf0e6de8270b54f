"""The stages that need no model: sentences, seed cleaning and dictionary matching."""

from collections.abc import Iterator

import polars as pl

from kg.text.dictionary import Dictionary
from kg.text.keys import term_key
from kg.text.sentences import split_sentences
from kg.types.scheme import Scheme
from mlpipeline.artifacts import Report
from mlpipeline.ner.cleaning import ACRONYM, seed_fault
from mlpipeline.ner.seeds import Entry, other_number, seeds_from, untokenised
from mlpipeline.stages import Context, tables


def each_document(context: Context, *columns: str) -> Iterator[tuple]:
    documents = context.read("documents")
    for done, row in enumerate(documents.select("id", "text", *columns).iter_rows()):
        context.progress(done, len(documents))
        yield row


def sentences(context: Context) -> Report:
    found = tables.table(
        tables.SPANS,
        (
            (document, *span)
            for document, text, language, title_length in each_document(
                context, "language", "title_length"
            )
            for span in split_sentences(text, language, title_length)
        ),
    )
    context.write("sentences", found)
    return {"documents": context.inputs["documents"].report["rows"], "sentences": len(found)}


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


def matching(context: Context) -> Report:
    """Each match with the first type of its seed."""
    accepted = pl.col("fault").is_in(["", ACRONYM] if context.settings.seeds.acronyms else [""])
    seeds = context.read("seeds")
    known = _dictionary(context, seeds.filter(accepted))
    dictionary, type_of = (
        Dictionary(known["key"]),
        {key: own[0] for key, own, _ in known.iter_rows()},
    )
    found = tables.table(
        tables.MATCHES,
        (
            (document, start, end, type_of[key], key)
            for document, text in each_document(context)
            for start, end, key in dictionary.match(text)
        ),
    )
    context.write("matching", found)
    context.write("dictionary", known)
    unfit = seeds.filter(~accepted)
    return {
        "matches": len(found),
        "documents with a match": found["document"].n_unique(),
        "seeds set aside": tables.tally(unfit["fault"]),
        "examples": tables.examples(unfit.sample(fraction=1, shuffle=True, seed=0), "fault"),
    }
