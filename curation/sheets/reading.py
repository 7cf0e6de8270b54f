"""The filled rows of an uploaded review sheet."""

import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from django.utils.translation import gettext

from curation.models import FilledSheet
from curation.sheets.layout import ANSWER, FILLED, FINGERPRINT, ID, MAX_ROWS
from kg.errors import UserError
from kg.importing import checked_name
from kg.readers.workbooks import cell_text
from kg.text.keys import tidy
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

MAX_UNPACKED_BYTES = 100 * 2**20
MAX_COLUMNS = 100
LINES_ABOVE_THE_HEADER = 20
_COLUMNS = {name.casefold(): name for name in (ID, FINGERPRINT, *FILLED)}


def _rows(sheet: Any) -> Iterator[dict[str, Any]] | None:
    """None if the sheet has no header of ours."""
    sheet.reset_dimensions()  # Some programs record a wrong size.
    lines = enumerate(sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True), 1)
    for _, cells in islice(lines, LINES_ABOVE_THE_HEADER):
        header = [_COLUMNS.get(tidy(cell_text(cell)).casefold()) for cell in cells]
        if {ID, ANSWER} <= set(header):
            return (
                {"line": number} | {n: cell_text(v) for n, v in zip(header, own, strict=False) if n}
                for number, own in lines
            )
    return None


def _filled(file: IO[bytes], name: str) -> list[dict[str, Any]]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UserError(
                gettext("{name} unpacks to over {most} MB.").format(
                    name=name, most=MAX_UNPACKED_BYTES // 2**20
                )
            )
    book = load_workbook(file, read_only=True, data_only=True)
    if not (tables := [rows for sheet in book.worksheets if (rows := _rows(sheet))]):
        raise UserError(
            gettext("{name} has no sheet with the columns {id} and {answer}.").format(
                name=name, id=ID, answer=ANSWER
            )
        )
    filled = (row for rows in tables for row in rows if any(map(row.get, FILLED[:4])))
    return list(islice(filled, MAX_ROWS + 1))


def read_sheet(user: User, file: IO[bytes], name: str, reviewer: str) -> FilledSheet:
    """It decides nothing yet. `reviewer` is who filled it in."""
    require(user, Role.CURATOR)
    reviewer = checked_name(reviewer)
    try:
        rows = _filled(file, name)
    except UserError:
        raise
    except Exception as error:  # The library raises whatever its parsers meet.
        raise UserError(
            gettext("{name} cannot be read. Save it as an Excel workbook (.xlsx).").format(
                name=name
            )
        ) from error
    if not 0 < len(rows) <= MAX_ROWS:
        raise UserError(
            gettext("{name} must have 1 to {most:,} rows that are filled in.").format(
                name=name, most=MAX_ROWS
            )
        )
    return FilledSheet.objects.create(author=user, name=name, reviewer=reviewer, rows=rows)
