"""Patents from saved pages, exported tables, and text files that are named by their number."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from django.utils.translation import gettext as _

from kg.errors import BadFile
from kg.readers import reports
from kg.readers.files import InputFile
from kg.readers.json_values import is_json
from kg.readers.texts import MAX_DOCUMENT_LENGTH
from kg.readers.unpacking import read_all
from patents import numbers
from patents.readers import google, rows
from patents.readers.records import Patent, patent

FORMAT = "patents"


def recognises(file: InputFile) -> bool:
    try:
        if google.is_page(file):
            return google.is_patent_page(file)
        if is_json(file) and '"passages"' in file.head:  # BioC would be read whole twice.
            return False
        return (is_json(file) or rows.is_table(file)) and rows.begins_with_patent(file)
    except BadFile:  # The reader of its real format says what is wrong, if anything is.
        return False


def read_file(file: InputFile) -> Iterator[Patent]:
    number = numbers.number_in(file.plain_path.stem)
    if google.is_patent_page(file):
        file.describe(format="Google Patents")
        yield from google.read_page(file)
    elif is_json(file) or rows.is_table(file):
        file.describe(format=_("patent table"))
        yield from rows.read_rows(file)
    elif file.suffix == ".txt" and numbers.is_number(number):
        file.describe(format=_("patent text"))
        yield patent(file, None, number, ["", "", file.text(MAX_DOCUMENT_LENGTH)])
    elif file.is_member:  # A browser saves a page's scripts and frames beside it.
        reports.skip(_("files that are not patents"))
    else:
        cause = _(
            "not a page of Google Patents, a CSV, TSV, xlsx or JSONL table, or a .txt file "
            "named by its publication number"
        )
        raise file.error(None, cause)


def read_patents(paths: Iterable[str | Path]) -> Iterator[Patent]:
    return read_all(paths, read_file)
