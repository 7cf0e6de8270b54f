"""Every text format, saved in every usual way, gives what its clean file gives."""

import csv
import gzip
import io
from collections import Counter

import pytest

from kg.annotated.reading import read_annotated
from tests.kg.test_damaged_files import READERS
from tests.kg.test_files import workbook, zipped
from tests.samples import pubmed_xml

WESTERN, CHINESE = (
    "Sjögren’s and Ménière’s disease",
    "一种用于治疗乳腺癌和系统性红斑狼疮的药物组合物",
)
BIOC = "<collection><document><id>1</id><passage><offset>0</offset><text>@</text></passage>"
TABLES = {
    "corpus": [["id", "title", "text"], ["1", "NA", "@, acute"], ["2", "SEPT2", "1E5"]],
    "vocabulary": [["id", "term", "type"], ["D1", "@, acute", "Disease"], ["D2", "NULL", "Gene"]],
    "vocabulary hgnc": [["hgnc_id", "symbol", "name"], ["HGNC:1", "SEPT2", "@"]],
    "vocabulary uniprot": [["Entry", "Protein names"], ["P1", "@ (NA)"]],
    "vocabulary ctd": [["DiseaseName", "DiseaseID", "ParentIDs"], ["@", "MESH:D1", "MESH:C"]],
    "dates": [["id", "date"], ["@", "2016-04-13"]],
    "sssom": [
        ["subject_id", "predicate_id", "object_id", "comment"],
        ["A:1", "skos:exactMatch", "A:2", "@"],
    ],
}
OTHERS = {
    "corpus a.pubtator": "1|t|@\n1|a|Gout.\n",
    "corpus a.xml": pubmed_xml({1: "@"}),
    "corpus a.nbib": "PMID- 1\nTI  - @\n",
    "corpus a.nxml": "<article><front><article-meta/></front>\n<body><p>@</p></body></article>",
    "corpus bioc.xml": f"{BIOC}\n</document></collection>",
    "corpus a.jsonl": '{"id": 1, "text": "@"}\n',
    "vocabulary a.obo": "[Term]\nid: A:1\nname: @\n",
    "vocabulary a.json": '{"graphs":\n[{"nodes": [{"id": "A:1", "lbl": "@"}]}]}',
    "vocabulary MRCONSO.RRF": "C0000001|ENG|P|L1|PF|S1|Y|A1||||MSH|MH|D1|@|0|N||\n",
    "gold a.jsonl": '{"text": "@", "label": [[0, 2, "Disease"]]}\n',
    "gold a.bio": "Gout B-Disease\n" + "hurts O\n" * 3,
    "gold a.pubtator": "1|t|Gout @\n1|a|Yes.\n1\t0\t4\tGout\tDisease\tD1\n",
}
# How text becomes bytes, and what the file's name gains.
SAVINGS = {
    "byte-order mark": (WESTERN + CHINESE, lambda text: text.encode("utf-8-sig"), ""),
    "UTF-16": (WESTERN + CHINESE, lambda text: text.encode("utf-16"), ""),
    "UTF-16 big-endian": (WESTERN + CHINESE, lambda text: f"\ufeff{text}".encode("utf-16-be"), ""),
    "GB18030": (CHINESE, lambda text: text.encode("gb18030"), ""),
    "Windows-1252": (WESTERN, lambda text: text.encode("cp1252"), ""),
    "CRLF": (WESTERN, lambda text: text.replace("\n", "\r\n").encode(), ""),
    "no last line end": (WESTERN, lambda text: text.rstrip("\n").encode(), ""),
    "blank lines at the end": (WESTERN, lambda text: f"{text}\n\n".encode(), ""),
    "gzip": (WESTERN, lambda text: gzip.compress(text.encode()), ".gz"),
}


def delimited(rows, delimiter="\t", **options):
    csv.writer(
        text := io.StringIO(), delimiter=delimiter, lineterminator="\n", **options
    ).writerows(rows)
    return text.getvalue()


LAYOUTS = {
    "commas": lambda rows: ("a.csv", delimited(rows, ",")),
    "semicolons": lambda rows: ("a.csv", delimited(rows, ";")),
    "all quoted": lambda rows: ("a.csv", delimited(rows, ",", quoting=csv.QUOTE_ALL)),
    "Excel's text": lambda rows: ("a.txt", delimited(rows).encode("utf-16")),
    "workbook": lambda rows: ("a.xlsx", workbook(rows)),
    "zip": lambda rows: ("a.zip", zipped(**{"a.tsv": delimited(rows)})),
    "capitals": lambda rows: ("a.tsv", delimited([[f" {n.upper()}" for n in rows[0]], *rows[1:]])),
    "title": lambda rows: ("a.csv", delimited([["Our list, 2026"], [], *rows], ",")),
    "blank rows": lambda rows: ("a.csv", delimited([rows[0], [""] * 2, *rows[1:], []], ";")),
    "other order": lambda rows: ("a.tsv", delimited([row[::-1] for row in rows])),
    "another column": lambda rows: ("a.tsv", delimited([[*row, "remark"] for row in rows])),
}


def read(kind, path):
    if (kind := kind.split()[0]) == "gold":
        return [(record.text, record.marks) for record in read_annotated([path], Counter())]
    return [row[:6] if kind == "sssom" else row for row in READERS[kind](path)]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", [*TABLES, *OTHERS])
def test_savings(kind, saving, write):
    words, save, suffix = SAVINGS[saving]
    name = kind.split()[1] if kind in OTHERS else "a.tsv"
    clean = (OTHERS.get(kind) or delimited(TABLES[kind])).replace("@", words)
    assert (
        read(kind, write(f"saved/{name}{suffix}", save(clean)))
        == read(kind, write(name, clean))
        != []
    )


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", TABLES)
def test_layouts(kind, layout, write):
    rows = [[cell.replace("@", WESTERN) for cell in row] for row in TABLES[kind]]
    expected = read(kind, write("clean/a.tsv", delimited(rows)))
    assert read(kind, write(*LAYOUTS[layout](rows))) == expected != []
