"""Rows as an xlsx file whose shaded columns are to be filled in."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from curation.sheets import layout
from curation.sheets.layout import ANSWER, ENTRY, FINGERPRINT, ID
from kg.errors import UserError
from kg.exporting import replacing_file

WIDTHS = {ID: 14, "Mentions": 10, "Status": 12, ANSWER: 22, layout.REPLACED_BY: 16, ENTRY: 16}
HELP = [
    "Fill in the shaded columns of the sheet Review, and leave a row empty to skip it.",
    "You may sort, filter and delete rows. Keep the column headings and the ids as they are.",
]
Row = dict[str, Any]


def write_workbook(
    path: Path, rows: Sequence[Row], answers: Mapping[str, str], about: Sequence[str]
) -> dict[str, Any]:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    if not rows:
        raise UserError("There is nothing to review in that choice.")

    def put(sheet: Any, row: int, column: int, value: Any) -> Any:
        cell = sheet.cell(row, column)
        cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value) if isinstance(value, str) else value
        if isinstance(value, str):
            # As text it is neither run as a formula, nor turned into a date when it is typed.
            cell.data_type, cell.number_format = "s", "@"
        cell.alignment = wrapped
        return cell

    book, columns = Workbook(), list(rows[0])
    wrapped, shade = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", "FFF6DD")
    review, guide = book.worksheets[0], book.create_sheet("How to fill it in")
    review.title, review.freeze_panes = "Review", "C2"
    for place, name in enumerate(columns, 1):
        put(review, 1, place, name).font = Font(bold=True)
        size = review.column_dimensions[get_column_letter(place)]
        size.width, size.hidden = (
            WIDTHS.get(name, 60 if "text" in name else 30),
            name == FINGERPRINT,
        )
        for number, row in enumerate(rows, 2):
            cell = put(review, number, place, row[name])
            if name in layout.FILLED:
                cell.fill = shade
    review.auto_filter.ref = review.dimensions
    choice = DataValidation(type="list", formula1=f'"{",".join(answers)}"', showErrorMessage=True)
    letter = get_column_letter(columns.index(ANSWER) + 1)
    choice.add(f"{letter}2:{letter}{len(rows) + 1}")
    review.add_data_validation(choice)
    guide.column_dimensions["A"].width = 110
    for number, line in enumerate(filter(None, [*about, *HELP]), 1):
        put(guide, number, 1, line)
    with replacing_file(path) as target:
        book.save(target)
    return {"rows": len(rows)}
