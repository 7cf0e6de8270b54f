import gzip
import json

import pytest

from kg.errors import BadFile
from kg.readers import reports
from kg.readers.triples import read_triples

ENTITY = "http://www.wikidata.org/entity/"
LABELS = {"Q1": "aspirin", "Q2": "pain", "Q3": "headache", "Q4": "Pain", "Q5": "song", "Q6": "Q6"}
CLAIMS = [
    ("Q1", "P2175", "Q2"),
    ("Q3", "P2176", "Q1"),
    ("Q3", "P279", "Q2"),
    ("Q4", "P31", "Q5"),
    ("Q1", "P2175", "Q6"),
    ("Q1", "P61", "Q5"),
]
FROM_WIKIDATA = ["aspirin may treat headache", "aspirin may treat pain", "headache is a pain"]


def read(path, **options):
    return sorted(" ".join(map(str, triple)) for triple in read_triples([path], **options))


@pytest.mark.parametrize(
    "content",
    [
        "head\trelation\ttail\tsource\naspirin\tmay treat\tpain\tcurated\n",
        "Object,Subject,Predicate\r\npain,aspirin,biolink:treats\r\n",
        "source;target;relation\npain;aspirin;treated_by\n",
        "aspirin\tmay treat\tpain\npain\tis a\tpain\n",
        "head_id,head_name,relation,tail_id,tail_name\nC1,aspirin,may treat,D1,pain\n",
    ],
)
def test_tables_are_read_with_any_header_or_none(write, content):
    assert read(write("triples.csv", content)) == ["aspirin may treat pain"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("aspirin\tpain\n", "add a header"),
        ("head\ttail\naspirin\tpain\n", "the relation is missing"),
        ("head,relation,tail\na,is a,b\n1,2-diol,is a,alcohol\n", "4 columns"),
        ("<?xml version='1.0'?>", "must be CSV"),
        ('[\n{"id": "Q1", "claims": {}},\n{"id": "Q2", "claims": {"P31": 4}}', "one Wikidata"),
        (f"a,b\n{ENTITY}Q1,{ENTITY}Q2\n", r"select \?aLabel"),
        ("C0000001|ENG|P|L1|PF|S1|Y|\n", "add a header"),
    ],
)
def test_a_bad_file_says_what_is_wrong(write, content, message):
    with pytest.raises(BadFile, match=message):
        read(write("triples.txt", content))


def test_obo_gives_is_a_and_part_of(write):
    terms = [
        "id: X:1\nname: organ",
        "id: X:2\nname: heart\nis_a: X:1 ! organ",
        "id: X:3\nname: valve\nrelationship: part_of X:2\nrelationship: near X:1",
        "id: X:4\nname: old\nis_a: X:1\nis_obsolete: true",
    ]
    content = "format-version: 1.2\n" + "".join(f"\n[Term]\n{term}\n" for term in terms)
    assert read(write("x.obo", content)) == ["heart is a organ", "valve part of heart"]


def test_mrrel_speaks_of_its_second_concept(write, tmp_path):
    rows = [("C0002", "isa", "N"), ("C0003", "may_be_treated_by", "N"), ("C0004", "", "N")]
    rows.append(("C0005", "isa", "O"))
    lines = (f"C0001|A1|SCUI|RO|{c}|A2|SCUI|{rela}|R1||X|X|||{off}||\n" for c, rela, off in rows)
    write("umls/MRREL.RRF", "".join(lines))
    write("umls/MRSTY.RRF", "C0001|T047|B2|Disease or Syndrome|AT1||\n")
    expected = ["UMLS:C0001 may treat UMLS:C0003", "UMLS:C0002 is a UMLS:C0001"]
    assert read(tmp_path / "umls") == expected


@pytest.mark.parametrize("shape", ["csv", "tsv", "json", "verbose json"])
def test_each_shape_of_a_wikidata_query_result(write, shape):
    names = ["item", "itemLabel", "property", "value", "valueLabel"]
    rows = [[ENTITY + a, LABELS[a], ENTITY + p, ENTITY + b, LABELS[b]] for a, p, b in CLAIMS]
    plain = [dict(zip(names, row, strict=True)) for row in rows]
    tabbed = [[f"<{c}>" if ENTITY in c else f'"{c}"@en' for c in row] for row in rows]
    verbose = [{name: {"value": cell} for name, cell in row.items()} for row in plain]
    content = {
        "csv": "\n".join(map(",".join, [names, *rows])),
        "tsv": "\n".join(map("\t".join, [[f"?{name}" for name in names], *tabbed])),
        "json": json.dumps(plain),
        "verbose json": json.dumps({"head": {"vars": names}, "results": {"bindings": verbose}}),
    }
    with reports.collecting() as report:
        assert read(write("query", content[shape])) == FROM_WIKIDATA
    assert list(report.skipped.values()) == [1, 1, 1]


def test_a_wikidata_dump_gives_labels_and_not_aliases(write):
    def entity(item):
        claims = {"P769": [{"mainsnak": {"snaktype": "novalue"}}]}
        for _, name, value in (claim for claim in CLAIMS if claim[0] == item):
            snak = {"mainsnak": {"datavalue": {"value": {"id": value}}}}
            claims.setdefault(name, []).append(snak)
            claims["P1909"] = [snak | {"rank": "deprecated"}]
        labels = {"en": {"value": LABELS[item]}} if item != "Q6" else {}
        aliases = {"en": [{"value": "an alias"}]}
        return json.dumps({"id": item, "labels": labels, "aliases": aliases, "claims": claims})

    dump = "[\n" + ",\n".join(map(entity, LABELS)) + "\n]\n"
    assert read(write("latest-all.json.gz", gzip.compress(dump.encode()))) == FROM_WIKIDATA
