"""The text-mining links of a network exported from STRING."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from kg.readers import tables
from kg.readers.files import InputFile
from kg.text.keys import MAX_TERM_LENGTH

_ROLES = dict.fromkeys(["node1", "preferrednamea"], "first")
_ROLES |= dict.fromkeys(["node2", "preferrednameb"], "second")
_ROLES |= dict.fromkeys(["automatedtextmining", "textmining", "tscore"], "score")
HIGHEST_SCORE = 1000  # Some of STRING's tables give thousandths.


def _score(cell: str) -> float | None:
    try:
        score = float(cell.replace(",", ".") or 0)
    except ValueError:
        return None
    return score if 0 <= score <= HIGHEST_SCORE else None


def read_links(file: InputFile) -> Iterator[tuple[str, str, float]]:
    found = tables.find_header(file, _ROLES, "score")
    if not found or not {"first", "second"} <= set(found[2]):
        cause = _(
            "expected the columns node1, node2 and automated_textmining; "
            "export the network from STRING as tabular text"
        )
        raise file.error(None, cause)
    columns = [found[2].index(role) for role in ("first", "second", "score")]
    rows = tables.rows(file, found[1], found[0], comments=False)
    header = next(rows)[1]
    for line, cells in rows:
        if cells == header or cells[0].startswith("#"):
            continue
        first, second, written = (cells[n] if n < len(cells) else "?" for n in columns)
        is_named = all(0 < len(name) <= MAX_TERM_LENGTH for name in (first, second))
        if (score := _score(written)) is None or not is_named:
            raise file.error(line, _("expected two names and a text-mining score"))
        if score and first != second:
            yield first, second, score
