"""Wikidata, as BIOS used it: items by their English label, if they have a biomedical relation."""

import json
import re
from collections.abc import Iterator
from typing import Any

from kg.readers import reports, tables
from kg.readers.files import InputFile
from kg.readers.json_values import json_objects
from kg.readers.triples.records import End, Meaning, Triple, meanings
from kg.relations.scheme import INTERACTION, IS_A
from kg.text.keys import tidy

ENTITY = re.compile(r"https?://www\.wikidata\.org/(?:entity|prop(?:/[a-z]+)?)/([PQ]\d+)")
_LITERAL = re.compile(r'"(.*)"(?:@[\w-]+)?')
PROPERTIES = meanings(
    {
        IS_A: ("P279 P31", ""),
        "part of": ("P361", "P527"),
        "may treat": ("P2175", "P2176 P924"),
        "involved in": ("P682", ""),
        "found in taxon": ("P703", ""),
        "active ingredient in": ("P3780", "P3781"),
        "expressed in": ("P5572", ""),
        "may cause": ("P1542 P1909 P780", "P828"),
        "encoded by": ("P702", "P688"),
        INTERACTION: ("P769", ""),
    }
)
# Songs and towns have these too, and share their names with diseases and genes.
GENERAL = (IS_A, "part of")
NOT_BIOMEDICAL = "items with no biomedical relation"

Claim = tuple[str, Meaning, str]


def _labelled(claims: list[Claim], labels: dict[str, str]) -> Iterator[Triple]:
    for subject, meaning, value in claims:
        # The label service gives an item's id where it has no label.
        if all(labels.get(item) not in (None, "", item) for item in (subject, value)):
            yield meaning.between(*(End("", tidy(labels[item])) for item in (subject, value)))
        else:
            reports.skip("items with no English label")


def _biomedical(claims: list[Claim]) -> set[str]:
    return {item for a, meaning, b in claims if meaning.relation not in GENERAL for item in (a, b)}


def _among(claims: list[Claim], items: set[str]) -> list[Claim]:
    kept = [claim for claim in claims if claim[0] in items and claim[2] in items]
    reports.skip(NOT_BIOMEDICAL, len(claims) - len(kept))
    return kept


def _results(file: InputFile) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows of the query service's CSV, TSV and JSON, plain or verbose."""
    if not file.head.startswith(("[", "{")):
        rows = tables.rows(file, "\t" if "\t" in file.head.partition("\n")[0] else ",")
        names = [name.lstrip("?") for name in next(rows, (0, []))[1]]
        for line, cells in rows:
            yield line, dict(zip(names, (_LITERAL.sub(r"\1", c) for c in cells), strict=False))
        return
    for line, found in json_objects(file):
        try:
            for row in found["results"]["bindings"] if "results" in found else [found]:
                yield (
                    line,
                    {k: str(v["value"] if isinstance(v, dict) else v) for k, v in row.items()},
                )
        except (KeyError, TypeError, AttributeError) as error:
            raise file.error(line, "not a result of Wikidata's query service") from error


def read_export(file: InputFile, relation: str) -> Iterator[Triple]:
    """The first column of items is the subject. Each needs its label: ?item with ?itemLabel."""
    claims: list[Claim] = []
    labels: dict[str, str] = {}
    for line, row in _results(file):
        ids = {name: found[1] for name, cell in row.items() if (found := ENTITY.search(cell))}
        items = [name for name, own in ids.items() if own[0] == "Q"]
        properties = [own for own in ids.values() if own[0] == "P"]
        if len(items) < 2:
            reports.skip("rows without two items")
            continue
        if lacking := [name for name in items[:2] if f"{name}Label" not in row]:
            raise file.error(line, f"the query must also select ?{lacking[0]}Label")
        if not properties and not relation:
            raise file.error(line, "no column holds a property; select one, or give the relation")
        labels |= {ids[name]: row[f"{name}Label"] for name in items[:2]}
        if meaning := PROPERTIES.get(properties[0]) if properties else Meaning(relation):
            claims.append((ids[items[0]], meaning, ids[items[1]]))
        else:
            reports.skip("other properties")
    # A query for nothing but a hierarchy has chosen its items itself.
    known = _biomedical(claims)
    yield from _labelled(_among(claims, known) if known else claims, labels)


def _entities(file: InputFile) -> Iterator[tuple[str, str, list[Claim]]]:
    """A dump has an entity a line. Each comes with its label and the claims that we can map."""
    for line, text in file.lines():
        if (text := text.strip().removeprefix("[").rstrip(",]")).strip():
            try:
                entity = json.loads(text)
                labels = entity.get("labels") or {}
                label = (labels.get("en") or labels.get("mul") or {"value": ""})["value"].strip()
                found = str(entity["id"]), label, list(_claims(entity))
            except (ValueError, RecursionError, KeyError, TypeError, AttributeError) as error:
                raise file.error(line, "expected one Wikidata entity on each line") from error
            yield found


def _claims(entity: Any) -> Iterator[Claim]:
    for name, statements in (entity.get("claims") or {}).items():
        for statement in statements if name in PROPERTIES else ():
            snak = statement["mainsnak"]
            if statement.get("rank") != "deprecated" and "datavalue" in snak:
                value = snak["datavalue"]["value"]
                item = value.get("id") or f"Q{value['numeric-id']}"
                yield str(entity["id"]), PROPERTIES[name], str(item)


def read_dump(file: InputFile, relation: str) -> Iterator[Triple]:
    """Read twice, so that only the biomedical items are held in memory."""
    known = {item for _, _, claims in _entities(file) for item in _biomedical(claims)}
    labels, kept = {}, []
    for item, label, claims in _entities(file):
        kept += _among(claims, known)
        if item in known:
            labels[item] = label
    yield from _labelled(kept, labels)
