"""A patent as the readers give it, and the one cleaning that its text gets."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.translation import gettext as _

from kg.readers.files import InputFile, is_text
from kg.readers.texts import Text, checked_text
from kg.text.keys import HAN, language_of, tidy
from patents import numbers
from patents.codes import codes_in

SECTIONS = ("abstract", "claims", "description")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_CHINESE = f"[{HAN}、。《》「」【】！（），：；？]"
_BESIDE_CHINESE = re.compile(f" (?:(?<={_CHINESE} )|(?={_CHINESE}))")


class Facts(NamedTuple):
    """What is known about a publication besides its text."""

    application: str = ""
    date: datetime.date | None = None
    title: str = ""
    family: str = ""
    assignees: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()

    def updated(self, newer: Facts) -> Facts:
        """Databases list different codes, so those add up. Otherwise the newer value holds."""
        given = {name: value for name, value in newer._asdict().items() if value}
        return self._replace(**given)._replace(codes=tuple(sorted({*self.codes, *newer.codes})))


@dataclass(frozen=True)
class Patent(Text):
    """Its identifier is its number. A row of search results has facts and no text."""

    facts: Facts = Facts()  # noqa: RUF009
    fullness: int = 0  # 1 with an abstract, plus 2 with claims, plus 4 with a description


def cleaned(text: str) -> str:
    """No blank lines and no stray spaces. Chinese keeps only those within Latin text."""
    lines = map(tidy, unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).splitlines())
    text = "\n".join(filter(None, lines))
    return _BESIDE_CHINESE.sub("", text) if language_of(text) == "zh" else text


def patent(
    file: InputFile,
    line: int | None,
    number: str,
    sections: Iterable[str],
    *,
    title: str = "",
    application: str = "",
    date: datetime.date | None = None,
    family: str = "",
    assignees: Iterable[str] = (),
    codes: str = "",
) -> Patent:
    """`sections` are in the order of SECTIONS."""
    if not any(map(str.isdigit, number := numbers.normalised(number))):
        raise file.error(line, _("a patent has no publication number"))
    parts, title = list(map(cleaned, sections)), cleaned(tidy(title))
    body = "\n".join(filter(None, parts))
    names = tuple(dict.fromkeys(filter(None, (cleaned(tidy(name)) for name in assignees))))
    if not is_text("".join([title, family, *names])):
        raise file.error(line, _("the text holds a null character or half of a surrogate pair"))
    text = checked_text(file, line, number, title if body else "", body)
    key = numbers.application_key(number, application.strip())
    facts = Facts(key, date, title, tidy(family), names, tuple(codes_in(codes)))
    fullness = sum(2**place for place, part in enumerate(parts) if part)
    return Patent(number, text.text, text.title_length, facts, fullness)
