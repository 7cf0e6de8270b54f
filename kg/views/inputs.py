"""Reading ids and text out of a request, where anything at all may have been typed."""

import hashlib
from collections.abc import Iterable

from django.http import QueryDict
from django.utils.translation import gettext as _

from kg.errors import UserError

MAX_DIGITS = 15


def numbers(values: Iterable[str]) -> list[int]:
    found = list(values)
    if not all(
        value.isascii() and value.isdecimal() and len(value) <= MAX_DIGITS for value in found
    ):
        raise UserError(_("The page sent something that is not a number. Reload it and try again."))
    return list(map(int, found))


def number(data: QueryDict, name: str) -> int:
    """0 if the field is absent or empty."""
    return numbers([data.get(name) or "0"])[0]


def text(data: QueryDict, name: str) -> str:
    return data.get(name, "").replace("\x00", "").strip()


def form_token(data: QueryDict) -> str:
    """Equal for one form sent twice. A page reached by Back may well send its token anew."""
    return hashlib.sha1(data.urlencode().encode()).hexdigest() if data.get("token") else ""
