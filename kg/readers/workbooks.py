"""An Excel workbook as the tab-separated table that the table readers take."""

import codecs
import csv
import warnings
import zipfile
from datetime import datetime, time
from typing import IO, Any

from kg.errors import BadFile
from kg.readers import reports
from kg.readers.files import InputFile


def cell_text(value: Any) -> str:
    """A number that was typed as an id comes back as it was typed."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(value).replace("\x00", "").strip()


def write_table(file: InputFile, target: IO[bytes]) -> None:
    """The first visible sheet that has cells. The others are reported as skipped."""
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    writer, has_table = csv.writer(codecs.getwriter("utf-8")(target), "excel-tab"), False
    try:
        with file.open() as stream, warnings.catch_warnings(action="ignore"):
            parts = zipfile.ZipFile(stream).infolist()
            file.allowance.spend(file.name, sum(part.file_size for part in parts))
            for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Some programs record a wrong size.
                rows = (list(map(cell_text, row)) for row in sheet.iter_rows(values_only=True))
                if has_table or sheet.sheet_state != "visible":
                    reports.skip(f"the sheet '{sheet.title}'", any(map(any, rows)))
                    continue
                file.describe(sheet=sheet.title)
                for cells in rows:
                    has_table |= any(cells)
                    writer.writerow([unescape(cell).replace("\t", " ") for cell in cells])
    except BadFile:
        raise
    except Exception as error:  # The library raises whatever its parsers meet.
        raise file.error(None, "cannot be read; save it as an Excel workbook (.xlsx)") from error
