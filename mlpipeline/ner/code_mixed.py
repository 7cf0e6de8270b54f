"""Cleaning of the names that are predicted in Chinese text."""

import re

from kg.text.code_mixing import NARROWED

_PLAIN = re.compile(r"[\w -]+")


def fault(text: str) -> str:
    """Why a string is no name, as in the thesis, but digits may be part of one."""
    if len(text) < 2:
        return "too short"
    if not any(map(str.isalpha, text)):
        return "no letters"
    return "" if _PLAIN.fullmatch(text.translate(NARROWED)) else "punctuation"
