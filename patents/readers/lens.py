"""Lens's nested JSON records, as the flat rows that its tables have."""

from collections.abc import Iterator
from typing import Any

_OFFICE_LANGUAGES = {"CN": "zh", "TW": "zh"}


def _at(value: Any, *path: str) -> Iterator[Any]:
    """All that lies at a path, through any lists on the way."""
    if isinstance(value, list):
        for each in value:
            yield from _at(each, *path)
    elif not path and value is not None:
        yield value
    elif path and isinstance(value, dict):
        yield from _at(value.get(path[0]), *path[1:])


def is_nested(record: dict[str, Any]) -> bool:
    return "doc_number" in record and "jurisdiction" in record


def flattened(record: dict[str, Any]) -> dict[str, Any]:
    own = record.get("lang") or _OFFICE_LANGUAGES.get(str(record["jurisdiction"]), "en")

    def at(path: str) -> list[Any]:
        return list(_at(record, *path.split(".")))

    def in_one_language(path: str, *inner: str) -> list[Any]:
        """The patent's own if it is there, and otherwise the first."""
        versions = sorted(at(path), key=lambda v: str(next(_at(v, "lang"), "")).lower() != own)
        return [each for each in versions[:1] if isinstance(each, str)] or [
            *_at(versions[:1], *inner)
        ]

    return {
        "number": "".join(map(str, at("jurisdiction") + at("doc_number") + at("kind"))),
        "application": at("biblio.application_reference.doc_number")[:1],
        "date": at("date_published"),
        "ipc": at("biblio.classifications_ipcr.classifications.symbol"),
        "cpc": at("biblio.classifications_cpc.classifications.symbol"),
        "applicants": at("biblio.parties.applicants.extracted_name.value"),
        "family": at("families.simple_family.members.lens_id"),
        "title": in_one_language("biblio.invention_title", "text"),
        "abstract": in_one_language("abstract", "text"),
        "claims": in_one_language("claims", "claims", "claim_text"),
        "description": in_one_language("description", "text"),
    }
