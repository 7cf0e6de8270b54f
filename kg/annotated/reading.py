"""Annotated documents from files, folders and archives of any of the formats."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from kg.annotated import bioc_files, brat, conll, json_lines, label_studio, pubtator, webanno, yedda
from kg.annotated.records import Annotated, Losses
from kg.errors import UserError
from kg.readers.files import InputFile
from kg.readers.texts import MAX_DOCUMENT_LENGTH, checked_text
from kg.readers.unpacking import read_all

READERS: dict[str, Callable[[InputFile, Losses], Iterator[Annotated]]] = {
    "jsonl": json_lines.read,
    "conll": conll.read,
    "pubtator": pubtator.read,
    "bioc-xml": bioc_files.read_xml,
    "bioc-json": bioc_files.read_json,
    "yedda": yedda.read,
    "doccano": json_lines.read,
    "label-studio": label_studio.read_with_relations,
    "webanno": webanno.read,
}
FORMATS = [*READERS, "brat"]
PLAIN = "plain"
# What the tools keep beside their annotations.
_COMPANIONS = (".conf", ".config", ".md", ".info", ".anns")


def guess_format(file: InputFile) -> str:
    head = file.head
    if file.suffix == ".ann":
        return "brat" if not head or brat.LINE.match(head) else "yedda"
    if head.startswith("#FORMAT=WebAnno"):
        return "webanno"
    if head.startswith("<") and "<collection" in head:
        return "bioc-xml"
    if file.suffix in (".json", ".jsonl") or re.match(r'(\[\s*)?\{\s*"', head):
        if re.search(r'"(passages|documents)"\s*:\s*\[', head):
            return "bioc-json"
        is_task = re.search(r'"data"\s*:\s*\{|"(from_name|completed_by|annotation_id)"\s*:', head)
        return "label-studio" if is_task else "jsonl"
    if re.search(r"(?m)^[^|\s]+\|t\|", head):
        return "pubtator"
    rows = [cells for line in head.split("\n")[:30] if (cells := line.split())]
    if 2 * sum(bool(row[1:] and conll.TAG.fullmatch(row[-1])) for row in rows) > len(rows):
        return "conll"
    return "yedda" if re.search(r"\[@.+?#.+?\*\]", head) else PLAIN


def read_annotated(
    paths: Iterable[str | Path],
    losses: Losses,
    file_format: str = "",
    first_sentence: str = "",
    predictions: bool = False,
) -> list[Annotated]:
    readers = READERS | {
        "conll": partial(conll.read, first_sentence=first_sentence),
        "label-studio": partial(label_studio.read_with_relations, predictions=predictions),
    }
    records: list[tuple[PurePosixPath, Annotated]] = []
    # brat's two files may come in either order, and an archive is read only once.
    loose: dict[PurePosixPath, tuple[InputFile, str]] = {}
    given = [Path(path).absolute() for path in paths]
    beside = [path.with_suffix(".txt") for path in given if path.suffix == ".ann"]
    beside = [path for path in beside if path.is_file() and path not in given]
    for path in given + beside:
        for file in read_all([path], lambda file: [file]):
            place = PurePosixPath(path.as_posix()) / file.plain_path
            if file.path.name == path.name and path.is_file():
                place = PurePosixPath(path.as_posix())
            elif file.suffix in _COMPANIONS:
                continue
            name = file_format or guess_format(file)
            file.describe(format=name)
            if name in ("brat", PLAIN) or path in beside:
                loose[place] = file, file.text(MAX_DOCUMENT_LENGTH)
            else:
                records += [(place, record) for record in readers[name](file, losses)]
    records += _paired(loose, {place for place, _ in records}, losses)
    if first_sentence and not any(_opens(record, first_sentence) for _, record in records):
        raise UserError(f"No sentence of the CoNLL files reads '{first_sentence}'.")
    return [record._replace(file=place) for place, record in records]


def _opens(record: Annotated, sentence: str) -> bool:
    return record.text.partition("\n")[0].replace(" ", "") == sentence.replace(" ", "")


def _paired(
    loose: dict[PurePosixPath, tuple[InputFile, str]], read: set[PurePosixPath], losses: Losses
) -> Iterator[tuple[PurePosixPath, Annotated]]:
    for place, (file, content) in loose.items():
        if place.suffix == ".ann":
            if (found := loose.get(place.with_suffix(".txt"))) is None:
                raise file.error(None, f"brat's {place.stem}.txt must be beside it")
            document = checked_text(found[0], None, place.stem, "", found[1])
            yield place, brat.read(file, content, document, losses)
        elif {place.with_suffix(".ann"), PurePosixPath(f"{place}.ann")}.isdisjoint({*loose, *read}):
            if place.suffix != ".txt" or len(loose) + len(read) == 1:
                raise file.error(None, f"cannot tell its format; name one of {', '.join(FORMATS)}")
            yield place, Annotated(checked_text(file, None, place.stem, "", content), None)
