"""Each format is read back by the library that its users have."""

import csv
import json
import zipfile
from pathlib import Path
from types import SimpleNamespace

import fastobo
import networkx
import polars as pl
import pytest
import rdflib
from django.core.management import CommandError, call_command
from rdflib.namespace import DCTERMS, OWL, RDF, SKOS

from curation import log
from curation.graph_export import FORMATS, cells, create_graph_export, records
from curation.synonyms import edits
from kg import jobs
from kg.exporting import GUARDED
from kg.graph.identifiers import code_curie, type_curie
from kg.graph.ledger import curie
from kg.models import Job
from tests.graphs import answer, concept, publish_graph, term

PLAIN = ['say "ah" \\n', "a ! b {c=d} <e> & f\\", "痛风 𠮷", "5' end; [x], #1"]
PIPE, FORMULA = "IL-2|IL-4", "=SUM(A1)"
CONTROLLED = ["tab\there", "line\nbreak", "car\rriage", "bell\x07 \x1b \u2028 \uffff"]
AWKWARD = [*PLAIN, PIPE, FORMULA, *CONTROLLED]
CELL, OWN_TYPE = "TL:T025", '细胞 "系"'


def spaced(text):
    return "".join(c if c.isprintable() else " " for c in text)


def id_of(text):
    return curie(concept(text))


@pytest.fixture
def graph(curator):
    """Each awkward text is a concept's name, and with a suffix a synonym of gout."""
    synonyms = [f"{text} too" for text in AWKWARD]
    named = ["podagra", "acute gout", "of the", "tumor cell", "HeLa", *AWKWARD]
    publish_graph(
        [["gout", *synonyms], *([text] for text in named)],
        codes={"gout": "MESH:D1", "acute gout": "a b|c"},
        counts={"gout": 3},
        types={"tumor cell": "Anatomy\tCell", "HeLa": f"Anatomy\t{OWN_TYPE}"},
    )
    merged, rejected = id_of("podagra"), id_of("of the")
    answer(curator, "gout", "same", "podagra")
    answer(curator, "acute gout", "narrower", "gout")
    edits.reject(curator, concept("of the"), [term("of the")])
    return SimpleNamespace(
        gout=id_of("gout"),
        synonyms={"podagra", *synonyms},
        names={id_of(text): text for text in ["gout", *named[3:], "acute gout"]}
        | {CELL: "Cell", type_curie(OWN_TYPE): OWN_TYPE},
        relations={
            (id_of("acute gout"), id_of("gout"), "curated"),
            (id_of("tumor cell"), CELL, "predicted"),
            (id_of("HeLa"), type_curie(OWN_TYPE), "predicted"),
        },
        retired={merged: id_of("gout"), rejected: ""},
    )


@pytest.fixture
def export(tmp_path):
    def run(file_format):
        path = tmp_path / (FORMATS[file_format].file_name or file_format)
        return path, jobs.execute(create_graph_export(file_format, output=str(path)))

    return run


def check_tables(graph, read, shown=str):
    terms, concepts = read("terms"), read("concepts")
    assert dict(concepts.select("concept_id", "preferred_term").rows()) == {
        id_: shown(name) for id_, name in graph.names.items()
    }
    own = terms.filter(concept_id=graph.gout, preferred=False)
    assert set(own["term"]) == set(map(shown, graph.synonyms))
    assert terms.filter(term="痛风 𠮷")["language"].item() == "zh"
    assert set(read("relations").select("head", "tail", "source").rows()) == graph.relations
    assert dict(read("retired").drop("term").fill_null("").rows()) == graph.retired


def test_polars_reads_the_tsv(graph, export):
    folder, result = export("tsv")
    check_tables(
        graph,
        lambda name: pl.read_csv(folder / f"{name}.tsv", separator="\t"),
        lambda text: text.replace(FORMULA, f"'{FORMULA}"),
    )
    with (folder / "terms.tsv").open(newline="", encoding="utf-8") as file:
        assert len(list(csv.DictReader(file, delimiter="\t"))) == result["terms"]
    assert result == {
        "terms": 25, "concepts": 14, "types": 2, "relations": 3, "retired": 2,
        "left_out": {GUARDED: 3, cells.PIPES: 1},
    }  # fmt: skip


def test_parquet_holds_every_text_as_it_is(graph, export, monkeypatch):
    monkeypatch.setattr("curation.graph_export.tables.ROWS_PER_FRAME", 1)
    monkeypatch.setattr(records, "CONCEPTS_PER_QUERY", 3)
    folder, result = export("parquet")
    check_tables(graph, lambda name: pl.read_parquet(folder / f"{name}.parquet"))
    gout = pl.read_parquet(folder / "concepts.parquet").row(0, named=True)
    assert (gout["types"], gout["xrefs"]) == (["Disease or Syndrome"], ["MESH:D1"])
    assert result["left_out"] == {} and len(list(folder.iterdir())) == 4


def test_the_bios_tables_split_at_every_pipe(graph, export):
    folder, result = export("bios")

    def read(name):
        header, *rows = (folder / f"{name}.txt").read_text("utf-8").splitlines()
        return [dict(zip(header.split("|"), row.split("|"), strict=True)) for row in rows]

    assert {row["CID"]: row["STR"] for row in read("ConceptTerms") if row["TTY"] == "PT"} == {
        id_: spaced(name).replace("|", "¦") for id_, name in graph.names.items()
    }
    assert {(r["HEAD"], r["TAIL"], r["SOURCE"]) for r in read("Relations")} == graph.relations
    assert {row["CID"]: row["REPLACED_BY"] for row in read("Retired")} == graph.retired
    assert {"CID": graph.gout, "STY": "Disease or Syndrome"} in read("SemanticTypes")
    assert {"CID": graph.gout, "SAB": "vocabulary", "CODE": "MESH:D1"} in read("Codes")
    assert (result["left_out"][cells.PIPES], result["left_out"][cells.CONTROLS]) == (3, 8)


def test_fastobo_reads_the_obo(graph, export):
    path, result = export("obo")
    frames = {str(frame.id): frame for frame in fastobo.load(str(path), threads=1)}

    def clauses(id_, tag):
        return [clause for clause in frames[id_] if clause.raw_tag() == tag]

    live = [id_ for id_ in frames if not clauses(id_, "is_obsolete")]
    assert {id_: clauses(id_, "name")[0].name for id_ in live} == {
        id_: spaced(name) for id_, name in graph.names.items()
    }
    found = {clause.synonym.desc for clause in clauses(graph.gout, "synonym")}
    assert found == set(map(spaced, graph.synonyms))
    assert [str(clause.xref.id) for clause in clauses(graph.gout, "xref")] == ["MESH:D1"]
    parents = {(id_, str(clause.term)) for id_ in live for clause in clauses(id_, "is_a")}
    assert parents == {relation[:2] for relation in graph.relations}
    assert graph.retired == {
        id_: "".join(str(clause.term) for clause in clauses(id_, "replaced_by"))
        for id_ in frames.keys() - live
    }
    assert result["left_out"]["languages of terms that are not English"] == 2


@pytest.mark.parametrize("address", ["", "https://terms.example.org"])
def test_rdflib_reads_the_skos(graph, export, settings, address):
    settings.TERMLOOM_URL = address
    rdf = rdflib.Graph().parse(export("skos")[0])

    def short(node):
        assert node.startswith(f"{address}/concepts/" if address else "urn:termloom:concepts/")
        return node.rpartition("/")[2]

    labels = list(rdf.subject_objects(SKOS.prefLabel))
    assert {short(node): str(label) for node, label in labels} == graph.names
    assert {label.language for _, label in labels if "痛" in label} == {"zh"}
    assert set(map(str, rdf.objects(None, SKOS.altLabel))) == graph.synonyms
    stated = {
        (short(rdf.value(s, RDF.subject)), short(rdf.value(s, RDF.object)), str(source))
        for s, source in rdf.subject_objects(DCTERMS.source)
    }
    assert stated == graph.relations
    broader = {(short(a), short(b)) for a, b in rdf.subject_objects(SKOS.broader)}
    assert broader == {relation[:2] for relation in stated}
    assert graph.retired == {
        short(node): "".join(map(short, rdf.objects(node, DCTERMS.isReplacedBy)))
        for node in rdf.subjects(OWL.deprecated, rdflib.Literal(True))
    }


def read_kgx(folder):
    return [
        pl.read_csv(folder / name, separator="\t", quote_char=None, infer_schema=False)
        for name in ("nodes.tsv", "edges.tsv")
    ]


def test_kgx_edges_say_how_they_are_known(graph, export):
    nodes, edges = read_kgx(export("kgx")[0])
    live = nodes.filter(pl.col("deprecated").is_null())
    assert dict(live.select("id", "name").rows()) == {
        id_: spaced(name).replace(FORMULA, f"'{FORMULA}") for id_, name in graph.names.items()
    }
    gout = nodes.row(0, named=True)
    assert (gout["category"], gout["xref"]) == ("biolink:Disease", "MESH:D1")
    assert len(gout["synonym"].split("|")) == len(graph.synonyms)
    known = {
        "curated": ("knowledge_assertion", "manual_agent"),
        "predicted": ("prediction", "text_mining_agent"),
    }
    columns = ["subject", "predicate", "object", "knowledge_level", "agent_type"]
    assert set(edges.select(columns).rows()) == {
        (head, "biolink:subclass_of", tail, *known[source])
        for head, tail, source in graph.relations
    }
    retired = nodes.filter(deprecated="true").select("id", "replaced_by").fill_null("")
    assert dict(retired.rows()) == graph.retired and edges["id"].is_unique().all()


def test_networkx_reads_the_graphml(graph, export):
    network = networkx.read_graphml(export("graphml")[0])
    nodes = dict(network.nodes(data=True))
    assert {id_: data["label"] for id_, data in nodes.items() if "retired" not in data} == {
        id_: spaced(name) for id_, name in graph.names.items()
    }
    assert nodes[graph.gout]["count"] == 14
    assert network.is_directed() and set(network.edges(data="provenance")) == graph.relations
    assert graph.retired == {
        id_: data.get("replaced_by", "") for id_, data in nodes.items() if data.get("retired")
    }


def test_the_scispacy_base_has_only_its_fields_and_says_what_it_lacks(graph, export):
    path, result = export("scispacy")
    entities = {
        e["canonical_name"]: e for e in map(json.loads, path.read_text("ascii").splitlines())
    }
    assert entities.keys() == set(graph.names.values()) - {"Cell", OWN_TYPE}
    assert set(entities["gout"]["aliases"]) == graph.synonyms
    assert entities["tumor cell"] == {
        "concept_id": id_of("tumor cell"),
        "canonical_name": "tumor cell",
        "aliases": [],
        "types": ["Anatomy", "Cell"],
    }
    lost = result["left_out"]
    assert (lost["relations"], lost["retired ids"], lost["vocabulary ids"]) == (1, 2, 2)


def test_a_relation_other_than_is_a_needs_nothing_of_the_writers(db, export, monkeypatch):
    publish_graph([["colchicine"], ["gout"]])
    drug, gout = id_of("colchicine"), id_of("gout")
    treats = records.Relation("may treat", gout, records.Origin.IMPORTED)
    plain = records.GraphRecords.concepts
    monkeypatch.setattr(
        records.GraphRecords,
        "concepts",
        lambda self: (c._replace(relations=[treats] * (c.id == drug)) for c in plain(self)),
    )
    head, _, typedef = fastobo.load(str(export("obo")[0]), threads=1)
    assert (str(head[3].typedef), str(head[3].term)) == (str(typedef.id), gout)
    rdf = rdflib.Graph().parse(export("skos")[0])
    assert (None, rdflib.URIRef("urn:termloom:relations/may_treat"), None) in rdf
    edge = read_kgx(export("kgx")[0])[1].row(0, named=True)
    assert (edge["predicate"], edge["original_predicate"]) == (
        "biolink:treats_or_applied_or_studied_to_treat",
        "may treat",
    )


def test_an_id_that_undo_brought_back_is_not_retired(curator, export):
    publish_graph([["gout"], ["podagra"]])
    log.undo(curator, answer(curator, "gout", "same", "podagra"))
    assert export("tsv")[1]["retired"] == 0


@pytest.mark.parametrize(
    ("vocabulary", "code", "expected"),
    [
        ("any", "HP:0001", "HP:0001"),
        ("MeSH 2026", "D1", "MeSH_2026:D1"),
        ("10 names", "a b|c", "_10_names:a%20b%7Cc"),
    ],
)
def test_a_vocabularys_id_becomes_a_curie(vocabulary, code, expected):
    assert code_curie(vocabulary, code) == expected


def test_a_single_file_goes_into_a_folder_or_a_zip_that_is_named(db, tmp_path):
    with pytest.raises(CommandError, match="no graph yet"):
        call_command("export_graph", format="obo", output=str(tmp_path / "none.obo"))
    publish_graph([["gout"]])
    call_command("export_graph", format="obo", output=str(tmp_path))
    call_command("export_graph", format="skos", output=str(tmp_path / "skos.zip"))
    assert {path.name for path in tmp_path.iterdir()} == {"home", "graph.obo", "skos.zip"}
    assert zipfile.ZipFile(tmp_path / "skos.zip").namelist() == ["graph.ttl"]


def test_a_running_export_can_be_cancelled_and_keeps_the_old_file(
    committing_db, write, monkeypatch
):
    publish_graph([["gout"], ["asthma"]])
    monkeypatch.setattr(jobs, "REPORT_SECONDS", 0)
    job = create_graph_export("obo", output=write("graph.obo", "old"))
    with pytest.raises(jobs.Cancelled):
        jobs.execute(job, listener=lambda *_: jobs.cancel(job))
    assert Job.objects.values_list("status", "step").get(pk=job.pk) == ("cancelled", "Writing")
    assert Path(job.arguments["output"]).read_text() == "old"
