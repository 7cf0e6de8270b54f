"""Whatever is done to a good file, its parser reads it or names a fault."""

import json
import random
from collections import Counter

import pytest

from curation.sssom import reading as sssom
from kg.annotated import writing
from kg.annotated.reading import read_annotated
from kg.annotated.records import Annotated
from kg.errors import UserError
from kg.readers.corpora import read_corpus
from kg.readers.document_tables import read_document_table
from kg.readers.texts import Text
from kg.readers.unpacking import read_all
from kg.readers.vocabularies import read_vocabulary
from kg.text.spans import Mark
from tests.kg.test_corpus_readers import PUBMED, PUBTATOR
from tests.kg.test_files import workbook, zipped
from tests.kg.test_vocabulary_readers import OBO

DAMAGES = 150
PIECES = [
    b"",
    b"\n",
    b"\t",
    b'"',
    b"|",
    b",",
    b"<",
    b"&",
    b"[",
    b"{",
    b"-",
    b"9" * 12,
    b"\0",
    b"\xff",
]
GRAPH = {"graphs": [{"nodes": [{"id": "HP:1", "lbl": "Gout", "meta": {"synonyms": []}}]}]}
READERS = {
    "corpus": lambda path: read_corpus([path]),
    "vocabulary": lambda path: read_vocabulary([path]),
    "dates": read_document_table,
    "sssom": lambda path: read_all([path], sssom.read),
}
SAMPLES = [
    ("corpus", "a.txt", PUBTATOR),
    ("corpus", "a.xml", PUBMED),
    ("corpus", "a.nbib", "PMID- 7\nTI  - Gout\n      hurts.\nAB  - Yes.\n"),
    ("corpus", "a.nxml", "<article><front><article-meta/></front><body><p>A</p></body></article>"),
    ("corpus", "a.csv", 'id,title,text\n1,Gout,"It hurts, a lot."\n'),
    ("corpus", "a.jsonl", '{"id": 1, "text": "Gout."}\n'),
    ("corpus", "a.xlsx", workbook([["id", "text"], [1, "Gout."]])),
    ("corpus", "a.zip", zipped(**{"a.txt": "Gout."})),
    ("vocabulary", "a.tsv", 'id\tterm\ttype\nD1\t"Gout,\nacute"\tDisease\n'),
    ("vocabulary", "a.obo", OBO),
    ("vocabulary", "a.json", json.dumps(GRAPH)),
    ("vocabulary", "a.tsv", "# DiseaseName\tDiseaseID\tParentIDs\tSynonyms\nGout\tD1\t\tA|B\n"),
    ("vocabulary", "a.txt", "hgnc_id\tsymbol\tname\nHGNC:1\tCAT\tcatalase\n"),
    ("vocabulary", "a.tsv", "Entry\tProtein names\nP1\tCatalase (CAT) (EC 1.1)\n"),
    ("vocabulary", "MRCONSO.RRF", "C0000001|ENG|P|L1|PF|S1|Y|A1||||MSH|MH|D1|Gout|0|N||\n"),
    ("dates", "a.csv", "id,date\nCN1,13/04/2016\n"),
    ("sssom", "a.tsv", "#curie_map:\n#  A: http://a/\nsubject_id\tpredicate_id\tobject_id\n"
     "A:1\tskos:exactMatch\tA:2\n"),
]  # fmt: skip


def survives(path, read):
    good, draw, refused = path.read_bytes(), random.Random(0), 0
    assert list(read())
    for _ in range(DAMAGES):
        damaged = bytearray(good)
        for _ in range(draw.randint(1, 3)):
            start = draw.randrange(len(damaged) + 1)
            damaged[start : start + draw.choice([0, 1, 1, 5, 40])] = draw.choice(PIECES)
        path.write_bytes(damaged)
        try:
            list(read())
        except UserError:
            refused += 1
    path.write_bytes(good)
    assert refused


@pytest.mark.parametrize(("kind", "name", "content"), SAMPLES, ids=range(len(SAMPLES)))
def test_sources(kind, name, content, write, tmp_path):
    write(name, content)
    survives(tmp_path / name, lambda: READERS[kind](tmp_path / name))


@pytest.mark.parametrize("name", writing.FORMATS)
def test_annotations(name, tmp_path):
    record = Annotated(Text("1", "Acute gout. 痛风 hurts.", 11), [Mark(6, 10, "Disease")])
    writing.write_annotated(tmp_path / "out", [record], name, Counter())
    for path in (
        tmp_path.glob("out*/**/*.ann") if (tmp_path / "out").is_dir() else [tmp_path / "out"]
    ):
        survives(path, lambda: read_annotated([tmp_path / "out"], Counter(), name))
