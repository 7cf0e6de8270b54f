"""The stages that need no model: sentences, seed cleaning and dictionary matching."""

from collections.abc import Iterator

import polars as pl

from kg.text.keys import term_key
from kg.text.sentences import split_sentences
from mlpipeline.artifacts import Report
from mlpipeline.ner.cleaning import ACRONYM, seed_fault
from mlpipeline.ner.dictionary import Dictionary
from mlpipeline.ner.seeds import Entry, other_number, seeds_from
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


def seeds(context: Context) -> Report:
    entries = map(Entry._make, context.read("vocabulary").iter_rows())
    found = tables.table(tables.SEEDS, seeds_from(entries))
    context.write("seeds", found)
    return {"terms": len(found), "set aside": tables.tally(found["fault"])}


def matchable_seeds(context: Context) -> pl.DataFrame:
    accepted = ["", ACRONYM] if context.settings.seeds.acronyms else [""]
    return context.read("seeds").filter(pl.col("fault").is_in(accepted))


def matching(context: Context) -> Report:
    """Distant labels: each match with the first type of its seed."""
    matchable = matchable_seeds(context)
    type_of = {
        key: types[0] for key, types in matchable.select("key", "types").reverse().iter_rows()
    }
    spellings, variants = matchable["text"].to_list(), {}
    if context.settings.seeds.plurals:
        listed = set(context.read("seeds")["key"])
        for key, type_ in type_of.items():
            if (variant := other_number(key)) not in listed and not seed_fault(variant):
                variants[term_key(variant)] = type_
    dictionary, type_of = Dictionary([*spellings, *variants]), variants | type_of
    found = tables.table(
        tables.MATCHES,
        (
            (document, start, end, type_of[key], key in variants)
            for document, text in each_document(context)
            for start, end, key in dictionary.match(text)
        ),
    )
    context.write("matching", found)
    return {"matches": len(found), "documents with a match": found["document"].n_unique()}
