import csv
import io
import itertools
import random
import shutil
from pathlib import Path

import networkx
import polars as pl
import pytest

from curation.gold import sets
from curation.gold.importing import create_import as create_gold_import
from curation.synonyms import edits
from curation.terminology import editing
from kg import jobs
from kg.errors import BadFile, UserError
from kg.graph.ledger import curie
from kg.importing import create_import
from kg.models import Correction, Document, Job
from patents import technologies
from patents.analysis import counting, evidence, figures, layout, network, state, string_tables
from patents.analysis.making import start_analysis
from patents.models import Technology
from tests import gold_sets, graphs
from tests.api.calls import Caller
from tests.patents import samples
from tests.patents.samples import DISEASE


def weights(analysis, types=("Gene",), threshold=1):
    drawn = network.whole(analysis, types, threshold)
    return {" ".join(sorted([each.a.name, each.b.name])): each.weight for each in drawn.links}


def marked(finding):
    return "".join(f"[{p.text}]" if p.concept else p.text for p in finding.pieces)


def test_variants_are_one_entity(analysis):
    assert figures.as_entities(figures.ranked(analysis))[0][1:] == ("BRCA1", ["Gene"], 4, 3)
    assert analysis.summary["types"] == [
        {"type": "Gene", "mentions": 11, "concepts": 5, "documents": 3},
        {"type": DISEASE, "mentions": 2, "concepts": 1, "documents": 2},
    ]
    assert (analysis.summary["documents"], analysis.summary["families"]) == (4, 3)


def test_documents_and_mean_unique_entities_by_year_assignee_and_code(analysis):
    def rows(by):
        return [(g.label, g.documents, g.means["Gene"]) for g in figures.groups(analysis, by)]

    assert rows("year") == [("2016", 2, 3.5), ("2018", 1, 2), ("", 1, 0)]
    assert rows("assignee") == [("Maker Ltd", 3, 3), ("Clinic", 1, 3), ("", 1, 0)]
    assert rows("code") == [("A61K", 2, 2.5), ("C12Q", 2, 3.5), ("", 1, 0)]


def test_technologies_are_whole_words_with_hyphens_and_spaces_alike(analysis):
    used = [g for g in figures.technology_use(analysis) if g.documents]
    assert [(g.label, g.year, g.share, g.means["Gene"]) for g in used] == [
        ("NGS", "", 0.5, 2.5),
        ("NGS", "2016", 0.5, 3),
        ("NGS", "2018", 1, 2),
        ("PCR", "", 0.25, 4),
        ("PCR", "2016", 0.5, 4),
    ]
    finder = technologies.Finder(technologies.lists())
    assert finder.in_text("用ＲＴ－ＰＣＲ和whole-genome-sequencing, not esi") == ["PCR", "WGS"]


def test_links_span_two_sentences_and_count_documents(analysis):
    assert weights(analysis) == {"BRCA1 TP53": 2, "BRCA1 EGFR": 2, "EGFR TP53": 1, "MYC TP53": 1}
    assert weights(analysis, threshold=2).keys() == {"BRCA1 TP53", "BRCA1 EGFR"}
    assert weights(analysis, threshold=3) == {}
    assert weights(analysis, ["Gene", DISEASE])["KRAS 乳腺癌"] == 1
    near = network.around(analysis, graphs.concept("MYC"), ["Gene"])
    assert {node.entity.name for node in near.nodes} == {"MYC", "TP53"}


def test_links_agree_with_counting_sentence_by_sentence():
    chance = random.Random(0)
    found = [(chance.randrange(12), chance.randrange(9), chance.randrange(15)) for _ in range(150)]
    pairs = {
        (a, b, document)
        for (a, document, here), (b, other, there) in itertools.permutations(found, 2)
        if a < b and document == other and abs(here - there) <= 1
    }
    rows = [(concept, document, 10 * n, 10 * n + 10) for concept, document, n in found]
    places = pl.DataFrame(rows, schema=["concept", "document", "first", "next"], orient="row")
    expected = pl.DataFrame(list(pairs), schema=["a", "b", "d"], orient="row").group_by("a", "b")
    assert sorted(counting.links(places).rows()) == sorted(expected.len().rows())


def test_a_full_drawing_keeps_the_strongest_links(analysis, monkeypatch):
    monkeypatch.setattr(network, "DRAWN_LINKS", 1)
    drawn = network.whole(analysis, ["Gene"])
    assert (drawn.threshold, drawn.link_count, [link.weight for link in drawn.links]) == (2, 2, [2])


def test_clusters_part_and_no_label_covers_another():
    cliques = [itertools.combinations(range(n, n + 12), 2) for n in (0, 12)]
    graph = network.graph_of((a, b, 1) for a, b in itertools.chain(*cliques, [(0, 12), (30, 31)]))
    assert [graph.nodes[n]["cluster"] for n in (0, 11, 12, 23, 30)] == [1, 1, 2, 2, 3]
    points, width, height = layout.arranged(graph, dict.fromkeys(graph, "很长的基因名称" * 3))
    assert all(0 < x < width and 0 < y < height for x, y in points.values())
    for (x, y), (u, v) in itertools.combinations(points.values(), 2):
        assert abs(x - u) >= layout.LABEL_WIDTH - 10 or abs(y - v) >= layout.NODE_HEIGHT - 2


def test_evidence_is_the_closest_pair_in_each_document(analysis, viewer):
    found = evidence.of_link(viewer, analysis, graphs.concept("TP53"), graphs.concept("BRCA1"))
    assert list(map(marked, found.page(9))) == [
        "[BRCAl]与[TP53]结合。",
        "用PCR检测[BRCA1基因]。也检测[TP53]。",
    ]


def test_a_search_by_any_name_lists_the_documents(analysis, viewer):
    api, corpus = Caller(viewer), analysis.corpus_id
    [hit] = api.rows("list_analysis_entities", corpus, q="Breast-Cancer")
    rows = api.rows("list_analysis_documents", corpus, concept=hit["id"], limit=1)
    assert [row["identifier"] for row in rows] == ["US20180000003A1", "CN109000001A"]
    assert api.rows("list_analysis_entities", corpus, q="(.*") == []


def test_a_rater_sees_nothing_of_a_document_that_they_have_yet_to_rate(
    analysis, admin, curator, signed_in
):
    gold_set = gold_sets.make_set(admin, [curator], ["Another text."])
    rated = Document.objects.get(identifier="CN109000002A")
    sets.add_documents(gold_set, [sets.NewDocument(rated.pk, sets.cut_passages(rated, 0))])
    a, b = (curie(graphs.concept(name)) for name in ("BRCA1", "TP53"))
    corpus = analysis.corpus_id
    pages = [f"/analysis/{corpus}/network/{a}/{b}/?", f"/analysis/{corpus}/search/?concept={a}"]
    pages += [f"{page}&csv=1" for page in pages]
    pages += [f"/api/v1/analyses/{corpus}/documents/?concept={a}{n}" for n in ("", f"&near={b}")]
    for user, sees in ((admin, True), (curator, False)):
        for page in pages:
            text = signed_in(user).get(page).text
            assert "CN109000001A" in text and ("CN109000002A" in text) == sees


def test_decisions_count_once_the_analysis_is_updated(analysis, curator):
    edits.merge(curator, graphs.concept("EGFR"), graphs.concept("MYC"))
    edits.reject(curator, graphs.concept("BRCAl"), [graphs.term("BRCAl")])
    assert state.state_of(analysis.corpus).changes == ["Curators have made decisions."]
    assert len(weights(analysis)) == 4
    updated = samples.analysed()
    assert state.state_of(analysis.corpus).changes == []
    assert sorted(weights(updated).values()) == [2, 2, 2]
    assert figures.entity(updated, graphs.concept("BRCA1")).mentions == 3


def test_a_mention_that_a_curator_added_counts(analysis, curator):
    editing.create_concept(curator, "二代测序", "Laboratory Procedure")
    for job in Job.objects.filter(kind="recount"):
        jobs.execute(job)
    assert Correction.objects.exists()
    assert weights(samples.analysed(), ["Gene", "Laboratory Procedure"])["EGFR 二代测序"] == 1


def test_every_change_that_bears_on_it_is_told(analysis, curator, write, signed_in):
    technologies.save(curator, Technology(), "Probes", ["探针", " "])
    samples.import_patents(write("page.html", samples.PAGE.replace("00001", "00009")))
    assert len(state.state_of(analysis.corpus).changes) == 2
    assert "out of date" in signed_in(curator).get(f"/analysis/{analysis.corpus_id}/").text
    updated = samples.analysed()
    assert (updated.summary["documents"], updated.summary["unread"]) == (4, 1)
    assert "Probes" in {g.label for g in figures.technology_use(updated) if g.documents}
    samples.publish()
    assert state.state_of(analysis.corpus).changes == ["Another version of the graph is live."]
    assert samples.analysed().summary["documents"] == 5
    assert len(list(analysis.folder.parent.iterdir())) == 2


def test_a_failed_count_leaves_the_last_one_and_lost_files_are_counted_again(
    analysis, viewer, monkeypatch, signed_in
):
    job, page = start_analysis(viewer, analysis.corpus), f"/analysis/{analysis.corpus_id}/"
    assert start_analysis(viewer, analysis.corpus) == job
    monkeypatch.setattr(counting, "groups", lambda *given: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        jobs.execute(job)
    text = signed_in(viewer).get(page).text
    assert "BRCA1" in text and "failed" in text
    shutil.rmtree(analysis.folder)
    assert "has not been analysed yet" in signed_in(viewer).get(page).text


def test_a_gold_sets_dates_are_used_and_its_publications_count_once(db, write):
    texts = "\n".join(f'{{"text": "BRCA1 {n}", "spans": []}}' for n in range(3))
    table = "id,date\nCN109000001B,2019-01-01\nCN109000001A,2017-01-01\nCN109000002A,2018-01-01"
    files = [write("gold.jsonl", texts.replace("[]", '[{"start":0,"end":5,"label":"gene"}]'))]
    jobs.execute(create_gold_import("patents", files, table=write("dates.csv", table)))
    samples.publish()
    analysis = samples.analysed()
    assert [g.label for g in figures.groups(analysis, "year")] == ["2017", "2018"]
    assert analysis.summary["repeated"] == 1


@pytest.mark.parametrize("is_read", [True, False])
def test_every_page_opens_for_a_corpus_with_nothing_in_it(
    is_read, analysis, admin, write, signed_in
):
    string_tables.add_table(admin, Path(write("string.tsv", samples.STRING)))
    jobs.execute(create_import("corpus", "bare", [write("a.txt", "Nothing here.")]))
    if is_read:
        samples.publish()
    corpus, client = samples.analysed("bare").corpus_id, signed_in(admin)
    pages = ["", "by/year/", "by/assignee/", "by/code/", "technologies/", "network/", "string/"]
    pages += ["search/", "search/?q=x", "network/?q=x", "tables/technologies/", "tables/entities/"]
    assert {client.get(f"/analysis/{corpus}/{page}").status_code for page in pages} == {200}


def test_the_comparison_with_string(analysis, curator, write):
    table = string_tables.add_table(curator, Path(write("string.tsv", samples.STRING)))
    found = string_tables.compare(analysis, table, ["Gene"])
    assert (table.link_count, found.gene, found.unmatched) == (3, "BRCA1", ["BARD1"])
    assert (found.found, found.comparable) == (1, 2)
    assert found.overlaps == [(10, 2, 3, ["TP53"]), (30, 2, 3, ["TP53"])]
    assert [(n.name, n.weight) for n in found.theirs] == [("TP53", 2), ("BARD1", 0), ("MYC", 0)]
    assert string_tables.compare(analysis, table, ["Gene"], 3).overlaps[0].shared == []
    with pytest.raises(BadFile, match="automated_textmining"):
        string_tables.add_table(curator, Path(write("links.txt", "protein1 protein2 score\na b 1")))


def test_technology_lists_are_checked(curator):
    for name, synonyms in (("PCR", ["x"]), ("New", [" "]), ("", ["x"])):
        with pytest.raises(UserError):
            technologies.save(curator, Technology(), name, synonyms)
    assert len(technologies.lists()) == 6


def test_exports_read_back_and_are_safe_in_a_spreadsheet(analysis, viewer, signed_in):
    api, corpus = Caller(viewer), analysis.corpus_id
    job = api.carry_out("export_network", corpus, format="graphml", threshold=2)
    graph = networkx.read_graphml(io.BytesIO(api.download(job)))
    brca1, tp53 = (curie(graphs.concept(name)) for name in ("BRCA1", "TP53"))
    assert (len(graph.edges), graph.edges[brca1, tp53]["weight"]) == (2, 2)
    assert graph.nodes[brca1].items() >= {"label": "BRCA1", "documents": 3, "cluster": 1}.items()
    assert api.download(api.carry_out("export_network", corpus, format="csv")).count(b"\n") == 5

    def rows(page):
        content = signed_in(viewer).get(f"/analysis/{corpus}/{page}").content
        return list(csv.reader(content.decode("utf-8-sig").splitlines()))

    assert rows("tables/year/")[1] == ["2016", "2", "0.5", "3.5", "0.5"]
    assert rows("search/?q=BRCA1&csv=1")[1][1] == "'=A probe for EGFR"
