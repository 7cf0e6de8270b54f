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


def each_document(
    context: Context, *columns: str, among: pl.DataFrame | None = None
) -> Iterator[tuple]:
    documents = context.read("documents") if among is None else among
    for done, row in enumerate(documents.select("id", "text", *columns).iter_rows()):
        context.progress(done, len(documents))
        yield row


def new_documents(context: Context) -> pl.DataFrame:
    """Those that the stage's earlier output does not cover."""
    documents = context.read("documents")
    if not context.earlier:
        return documents
    read = context.earlier.input("documents").table("documents")
    return documents.join(read, on="id", how="anti", maintain_order="left")


def with_earlier(context: Context, name: str, found: pl.DataFrame) -> pl.DataFrame:
    """The rows found in the new documents, and the earlier ones of the documents still chosen."""
    if not context.earlier:
        return found
    chosen = context.read("documents")["id"].implode()
    kept = context.earlier.table(name).filter(pl.col("document").is_in(chosen))
    return pl.concat([kept, found]).sort("document", maintain_order=True)


def sentences(context: Context) -> Report:
    new = new_documents(context)
    rows = (
        (document, *span)
        for document, text, language, title_length in each_document(
            context, "language", "title_length", among=new
        )
        for span in split_sentences(text, language, title_length)
    )
    found = with_earlier(context, "sentences", tables.table(tables.SPANS, rows))
    context.write("sentences", found)
    report = {"documents": context.inputs["documents"].report["rows"], "sentences": len(found)}
    return report | ({"new documents": len(new)} if context.earlier else {})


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
            for document, text in each_document(context, among=new_documents(context))
            for start, end, key in dictionary.match(text)
        ),
    )
    found = with_earlier(context, "matching", found)
    context.write("matching", found)
    context.write("dictionary", known)
    unfit = seeds.filter(~accepted)
    return {
        "matches": len(found),
        "documents with a match": found["document"].n_unique(),
        "seeds set aside": tables.tally(unfit["fault"]),
        "examples": tables.examples(unfit.sample(fraction=1, shuffle=True, seed=0), "fault"),
    }
