"""The analysis itself, from tables to tables."""

import polars as pl

UNKNOWN = ""  # the label of documents with no year, assignee or code


def windows(places: pl.DataFrame) -> pl.DataFrame:
    """Each mention in its two windows of two sentences, named by where the second one starts."""
    return places.with_columns(window=pl.concat_list("first", "next")).explode("window")


def links(places: pl.DataFrame) -> pl.DataFrame:
    """For each pair of concepts, the documents in which they share a window."""
    present = windows(places).select("document", "window", "concept").unique().lazy()
    pairs = present.rename({"concept": "a"}).join(
        present.rename({"concept": "b"}), on=["document", "window"]
    )
    once = pairs.filter(pl.col("a") < pl.col("b")).select("document", "a", "b").unique()
    return once.group_by("a", "b").agg(weight=pl.len()).collect()


def mentions(places: pl.DataFrame) -> pl.DataFrame:
    return places.group_by("concept", "document").agg(mentions=pl.len())


def concepts(named: pl.DataFrame, mentioned: pl.DataFrame) -> pl.DataFrame:
    counts = mentioned.group_by("concept").agg(pl.sum("mentions"), documents=pl.len())
    order = ["mentions", "documents", "name", "concept"]
    return named.join(counts, on="concept").sort(order, descending=[True, True, False, False])


def by_type(counted: pl.DataFrame) -> pl.DataFrame:
    return counted.explode("types").rename({"types": "type"})


def entities_in_documents(counted: pl.DataFrame, mentioned: pl.DataFrame) -> pl.DataFrame:
    """How many different concepts of each type each document has."""
    typed = mentioned.join(by_type(counted).select("concept", "type"), on="concept")
    return typed.group_by("document", "type").agg(entities=pl.len())


def totals(counted: pl.DataFrame, entities: pl.DataFrame) -> pl.DataFrame:
    sums = by_type(counted).group_by("type").agg(pl.sum("mentions"), concepts=pl.len())
    spread = entities.group_by("type").agg(documents=pl.len())
    return sums.join(spread, on="type").sort(["mentions", "type"], descending=[True, False])


def _assignees(documents: pl.DataFrame) -> pl.DataFrame:
    """Names that differ only in case and punctuation get their commonest spelling."""
    rows = documents.select("document", label="assignees").explode("label").drop_nulls()
    rows = rows.with_columns(key=pl.col("label").str.to_lowercase().str.replace_all(r"\W", ""))
    spellings = rows.group_by("key").agg(pl.col("label").mode().min())
    named = rows.drop("label").join(spellings, on="key").select("document", "label").unique()
    return documents.select("document").join(named, on="document", how="left")


def _memberships(documents: pl.DataFrame) -> pl.DataFrame:
    """Each document in each of its groups. A technology has a group a year, and one for all."""
    year = pl.col("date").dt.year().cast(pl.String).fill_null(UNKNOWN)
    using = documents.select("document", label="technologies", year=year)
    using = using.explode("label").drop_nulls()
    codes = documents.select("document", label="codes").explode("label").drop_nulls()
    parts = {
        "year": documents.select("document", label=year),
        "assignee": _assignees(documents),
        "code": documents.select("document").join(codes, on="document", how="left"),
        "technology": using.drop("year"),
        "technology_year": using,
    }
    named = [part.with_columns(by=pl.lit(name)) for name, part in parts.items()]
    return pl.concat(named, how="diagonal").fill_null(UNKNOWN)


def groups(documents: pl.DataFrame, entities: pl.DataFrame) -> pl.DataFrame:
    """Each group's documents, and by type the sum of their numbers of different entities."""
    members, key = _memberships(documents), ["by", "label", "year"]
    sums = members.join(entities, on="document").group_by(*key, "type").agg(pl.sum("entities"))
    nested = sums.group_by(key).agg(entities=pl.struct("type", "entities"))
    sizes = members.group_by(key).agg(documents=pl.len())
    return sizes.join(nested, on=key, how="left").sort(key)
