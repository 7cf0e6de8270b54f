"""Ontologies as OBO and as OBO Graph JSON."""

import json
import re
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any

import fastobo

from kg.readers import reports
from kg.readers.files import InputFile
from kg.readers.vocabularies.entries import Choices, Entry, entry

_OBO_ADDRESS = re.compile(r"http://purl\.obolibrary\.org/obo/([^_/#]+)_(.+)")


def is_obo(file: InputFile) -> bool:
    return file.suffix == ".obo" or bool(re.search(r"(?m)^(format-version:|\[Term\])", file.head))


def read_obo(file: InputFile, choices: Choices) -> Iterator[Entry]:
    """Names and exact synonyms of the terms that are not obsolete."""
    for frame in obo_terms(file):
        for name in obo_names(frame):
            yield entry(file, None, str(frame.id), name, "")


def obo_terms(file: InputFile) -> Iterator[Any]:
    try:
        with TemporaryFile() as content:
            content.writelines(f"{line.rstrip()}\n".encode() for _, line in file.lines())
            content.seek(0)
            for frame in fastobo.iter(content, threads=1):
                if not isinstance(frame, fastobo.term.TermFrame):
                    continue
                if any(clause.raw_tag() == "is_obsolete" and clause.obsolete for clause in frame):
                    reports.skip("obsolete terms")
                else:
                    yield frame
    except SyntaxError as error:
        raise file.error(error.lineno, f"not valid OBO: {error.msg}") from error


def obo_names(frame: Any) -> list[str]:
    names = [clause.name for clause in frame if clause.raw_tag() == "name"]
    synonyms = [clause.synonym for clause in frame if clause.raw_tag() == "synonym"]
    return [
        name for name in names + [s.desc for s in synonyms if s.scope == "EXACT"] if name.strip()
    ]


def read_obograph(file: InputFile, choices: Choices) -> Iterator[Entry]:
    """The same from JSON. fastobo's own reader of it panics on a file without a graph."""
    try:
        for graph in json.loads(file.text())["graphs"]:
            for node in graph.get("nodes", ()):
                meta = node.get("meta") or {}
                if node.get("type", "CLASS") != "CLASS" or meta.get("deprecated"):
                    reports.skip("obsolete terms", bool(meta.get("deprecated")))
                    continue
                synonyms = meta.get("synonyms", ())
                exact = [s["val"] for s in synonyms if s.get("pred") == "hasExactSynonym"]
                for name in filter(str.strip, [node.get("lbl") or "", *exact]):
                    yield entry(file, None, _OBO_ADDRESS.sub(r"\1:\2", node["id"]), name, "")
    except json.JSONDecodeError as error:
        raise file.error(error.lineno, f"not valid JSON: {error.msg}") from error
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise file.error(None, "not an OBO Graph: it needs 'graphs' with 'nodes'") from error
