"""A set's labels for relations, and the preset of BIOS's."""

from collections.abc import Iterable, Mapping, Sequence

from django.utils.translation import gettext

from curation.gold.labels import MAX_LABELS, Label, check_distinct, free_key
from kg.errors import UserError
from kg.text.keys import tidy

# Table 6 of the BIOS paper, with whether each is symmetric. A reverse is drawn the other way.
PRESETS = {
    "bios": {
        "is a": False,
        "part of": False,
        "may treat": False,
        "involved in": False,
        "found in taxon": False,
        "active ingredient in": False,
        "expressed in": False,
        "may cause": False,
        "encoded by": False,
        "significant drug interaction": True,
    }
}


def tidied(name: str, key: str, symmetric: bool) -> Label:
    return {"name": tidy(name), "key": key.lower(), "symmetric": symmetric}


def check(labels: Sequence[Label]) -> None:
    if len(labels) > MAX_LABELS:
        message = gettext("A gold set can have at most %(most)s labels for relations.")
        raise UserError(message % {"most": MAX_LABELS})
    check_distinct(labels)


def extended(known: Iterable[Label], symmetric_by_name: Mapping[str, bool]) -> list[Label]:
    """With a label for each name that is new."""
    result = list(known)
    for name, symmetric in symmetric_by_name.items():
        if not any(label["name"] == name for label in result):
            result.append(tidied(name, free_key(result, name), symmetric))
            check(result)
    return result
