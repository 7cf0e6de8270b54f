"""WebAnno TSV 3, as WebAnno and INCEpTION export it. Its offsets count UTF-16 units."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kg.annotated.records import OTHER, RELATIONS, Annotated, Losses, checked_mark, from_utf16
from kg.readers.files import InputFile
from kg.readers.texts import MAX_DOCUMENT_LENGTH, checked_text

_ROW = re.compile(r"(\d+-\d+)(\.\d+)?\t(\d{1,9})-(\d{1,9})\t")
_VALUE = re.compile(r"((?:\\.|[^|\\\[])+)(?:\[(\d+)\])?")
_GRAMMAR_LAYER = re.compile(r"\.(lexmorph|segmentation|syntax)\.")
_CONCEPT = "concept of column "
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), value)


def read(file: InputFile, losses: Losses) -> Iterator[Annotated]:
    columns: list[str] = []  # "label" for a span layer's label, else what the column's values are
    text, units, sentence = "", 0, list[str]()
    # For each span, the parts of it in each token.
    spans: dict[tuple[int, str, str], dict[str, tuple[int, int, int]]] = defaultdict(dict)
    concepts: dict[tuple[int, str], str] = {}
    for number, line in file.lines():
        line = line.rstrip("\r\n")
        if line.startswith(("#T_SP=", "#T_CH=", "#T_RL=")):
            columns += _layer_columns(line, len(columns))
        elif line.startswith("#Text="):
            sentence.append(_unescaped(line.removeprefix("#Text=")))
        elif row := _ROW.match(line):
            start, end = int(row[3]), int(row[4])
            if sentence:
                if not units <= start <= MAX_DOCUMENT_LENGTH:
                    raise file.error(number, "this sentence's offsets do not follow the last one's")
                added = " " * (start - units) + "\n".join(sentence)
                text, units, sentence = (
                    text + added,
                    units + len(added.encode("utf-16-le")) // 2,
                    [],
                )
            cells = zip(columns, line.split("\t")[3:], strict=False)
            for column, (kind, cell) in enumerate(cells):
                for value, link in _VALUE.findall(cell) if kind and cell != "_" else ():
                    if kind.startswith(_CONCEPT):
                        concepts[int(kind.removeprefix(_CONCEPT)), link or row[0]] = value
                    elif kind == "label":
                        spans[column, link or row[0], value][row[1]] = start, end, number
                    else:
                        losses[kind] += 1
        elif line.strip() and not line.startswith("#"):
            raise file.error(number, "expected a row such as: 1-1<TAB>0-5<TAB>BRCA1<TAB>gene")
    # INCEpTION names the folder after the document, and the file after its annotator.
    path = file.plain_path
    name = path.parent.stem if path.parent.suffix else path.stem
    document, marks = checked_text(file, None, name, "", text), []
    for (column, link, value), parts in spans.items():
        (start, _, number), (_, end, _) = min(parts.values()), max(parts.values())
        if value == "*" or start == end:
            losses["spans without a label or without any text"] += 1
        else:
            span = from_utf16(text, start), from_utf16(text, end), _unescaped(value)
            concept = _unescaped(concepts.get((column, link), "").removeprefix("*"))
            marks.append(checked_mark(file, number, text, span, concept=concept))
    yield Annotated(document, marks)


def _layer_columns(header: str, first: int) -> list[str]:
    layer, *features = filter(None, header[6:].split("|"))
    kinds = [""] * max(len(features), 1)
    is_wanted = header.startswith("#T_SP=") and not _GRAMMAR_LAYER.search(layer)
    kind = "label" if is_wanted else RELATIONS if header.startswith("#T_RL=") else OTHER
    main = features.index("value") if "value" in features else 0
    if is_wanted and "identifier" in features:
        kinds[features.index("identifier")] = f"{_CONCEPT}{first + main}"
    kinds[main] = kind
    return kinds
