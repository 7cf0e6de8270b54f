"""Text for formats that have no way to quote. Each change is counted."""

import re
from collections.abc import Iterable

from kg.annotated.records import Losses

PIPES = "texts whose | became ¦"
CONTROLS = "texts whose tabs, line breaks or control characters became spaces"
_CONTROL = re.compile("[\x00-\x1f\x85\u2028\u2029\ufffe\uffff]")


def without_controls(text: str, losses: Losses) -> str:
    if _CONTROL.search(text):
        losses[CONTROLS] += 1
        return _CONTROL.sub(" ", text)
    return text


def without_pipes(text: str, losses: Losses) -> str:
    if "|" in text:
        losses[PIPES] += 1
        return text.replace("|", "¦")
    return text


def piped(texts: Iterable[str], losses: Losses) -> str:
    return "|".join([without_pipes(text, losses) for text in texts])
