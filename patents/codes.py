"""Classification codes (IPC and CPC), and the filter that chooses patents by them."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from kg.errors import UserError

_CODE = re.compile(r"\b([A-HY])\s?(\d\d)\s?([A-Z])(?:[\s-]*0*(\d{1,4})\s*/\s*(\d{1,6}))?")
_PREFIX = re.compile(r"[A-HY](\d\d([A-Z](\d{1,4}(/\d{1,6})?)?)?)?")
SUBCLASS_LENGTH = 4

EXCLUDED = gettext_noop("patents with an excluded code")
NOT_KEPT = gettext_noop("patents with no code to keep")
UNCODED = gettext_noop("patents with no known code")


def codes_in(text: str) -> list[str]:
    """'C12N 15/11 (2006.01); A61K' as A61K and C12N15/11."""
    found = _CODE.findall(unicodedata.normalize("NFKC", text).upper())
    return sorted({"".join(code[:4]) + (f"/{code[4]}" if code[4] else "") for code in found})


def subclasses(codes: Iterable[str]) -> list[str]:
    return sorted({code[:SUBCLASS_LENGTH] for code in codes})


def _prefixes(written: str) -> tuple[str, ...]:
    text = re.sub(r"(?<=\d\d[A-Z]) +(?=\d)", "", unicodedata.normalize("NFKC", written).upper())
    found = tuple(dict.fromkeys(re.findall(r"[^\s,;、]+", text)))
    for prefix in found:
        if not _PREFIX.fullmatch(prefix):
            message = _("'%(code)s' is not an IPC code such as A61, C12N or C12Q1/68.")
            raise UserError(message % {"code": prefix[:40]})
    return found


def _is_under(code: str, prefixes: Iterable[str]) -> bool:
    """The group C12N1 is not the start of C12N15, and C12N1/00 is all of that group."""
    for prefix in prefixes:
        group, _slash, subgroup = prefix.partition("/")
        start = f"{group}/{'' if subgroup == '00' else subgroup}"
        if code.startswith(start if len(group) > SUBCLASS_LENGTH else group):
            return True
    return False


class CodeFilter(NamedTuple):
    keep: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    @classmethod
    def parse(cls, keep: str = "", exclude: str = "") -> CodeFilter:
        return cls(_prefixes(keep), _prefixes(exclude))

    def objection(self, codes: Collection[str]) -> str:
        """Why a patent with these codes is left out, if it is. Exclusion comes first."""
        if any(_is_under(code, self.exclude) for code in codes):
            return EXCLUDED
        if self.keep and not any(_is_under(code, self.keep) for code in codes):
            return NOT_KEPT if codes else UNCODED
        return ""


# The lists of Hu's thesis, appendix A.1, for breast cancer biomarkers and for human genes.
_UNRELATED = "A01 A21 A23 B09 C02 C05 C09 C10 C11 H01 H04 Y02"
PRESETS = {
    "BC": {"keep": "A61 C07 C12N C12Q G01N G16B G16C G16H", "exclude": _UNRELATED},
    "HG": {"keep": "A61 C07 C12M C12N C12P C12Q C12Y G01N G16B G16C G16H", "exclude": _UNRELATED},
}


def filter_options(preset: str = "", keep: str = "", exclude: str = "") -> dict[str, str]:
    """A preset's lists with the given codes added, checked and as a job stores them."""
    if preset and preset not in PRESETS:
        raise UserError(_("The presets are %(names)s.") % {"names": ", ".join(PRESETS)})
    base = PRESETS.get(preset, {"keep": "", "exclude": ""})
    chosen = CodeFilter.parse(f"{base['keep']}, {keep}", f"{base['exclude']}, {exclude}")
    return {name: " ".join(codes) for name, codes in chosen._asdict().items()}
