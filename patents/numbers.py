"""Publication and application numbers, which every database writes in its own way."""

import re
import unicodedata

_NUMBER = re.compile(r"([A-Z]{2})([A-Z]{0,2}\d{4,13})([A-Z]\d?)?")
_IN_A_NAME = re.compile(r"(?<![A-Za-z])[A-Z]{2}[-_ ]?\d{5,13}(?:[-_ ]?[A-Z]\d?)?(?![A-Za-z\d])")
# At these offices, one serial number is one application whatever the kind code.
_ONE_SERIES = {"AU", "CA", "DE", "EP", "FR", "GB", "US", "WO"}
# China's shorter numbers are from before 2007, when grants had a series of their own.
_CHINESE_DIGITS = 9
_FEWEST_DIGITS = 5


def _parts(written: str) -> tuple[str, str, str] | None:
    """The office, the serial number and the kind code."""
    compact = re.sub(r"[\s,./_-]", "", unicodedata.normalize("NFKC", written)).upper()
    if not (match := _NUMBER.fullmatch(compact)):
        return None
    office, serial, kind = match.groups("")
    if office == "US" and re.fullmatch(r"20\d{8}", serial):  # Google's CSV drops this zero.
        serial = f"{serial[:4]}0{serial[4:]}"
    return office, serial, kind


def normalised(written: str) -> str:
    """'EP-3502051-A1' as EP3502051A1. What is no publication number stays as it is."""
    return "".join(_parts(written) or written.strip())


def number_in(name: str) -> str:
    """The number in a file's or a document's name, or else that name."""
    found = [] if _parts(name) else _IN_A_NAME.findall(name)
    return normalised(found[-1] if found else name)


def is_number(written: str) -> bool:
    return _parts(written) is not None


def kind_of(number: str) -> str:
    return parts[2] if (parts := _parts(number)) else ""


def stem(number: str) -> str:
    """Equal for publications whose numbers alone show that they are of one application."""
    office, serial, _ = _parts(number) or ("", "", "")
    is_shared = office in _ONE_SERIES or (office == "CN" and len(serial) == _CHINESE_DIGITS)
    return office + serial if is_shared else number


def application_key(number: str, written: str) -> str:
    """Without the check digit and the kind. Empty if it is too damaged to tell patents apart."""
    office, _, kind = _parts(number) or ("", "", "")
    if re.search(r"\d[eE]\+?\d", written):  # A spreadsheet has rounded it.
        return ""
    digits = re.sub(r"\D", "", re.sub(r"(\.[\dX])?[ -]?([A-Z]\d?)?$", "", written.upper()))
    if office == "US":
        digits = digits[-8:]  # Some databases put the year first.
    elif office == "CN":
        digits = digits[:12]
    is_utility_model = kind.startswith(("U", "Y"))
    return f"{office}{digits}{'U' * is_utility_model}" if len(digits) >= _FEWEST_DIGITS else ""
