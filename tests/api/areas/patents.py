from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile

from kg import jobs
from kg.graph import ledger
from kg.views.jobs import start
from patents import importing
from patents.analysis import string_tables
from patents.models import Technology
from tests import graphs
from tests.api.areas.listing import Page, admin, curator, viewer
from tests.patents import samples

COUNTERPARTS = {
    "analysis": "list_analyses",
    "analysis_entities": "list_analysis_entities",
    "analysis_groups": "list_analysis_groups",
    "analysis_link": "list_analysis_documents",
    "analysis_network": "get_network",
    "analysis_search": "list_analysis_documents",
    "analysis_string": "compare_with_string",
    "analysis_technologies": "list_technology_use",
    "patent_preview": "get_job",
    "technologies": "list_technologies",
}
TYPES = ["Disease or Syndrome", "Chemical or Drug"]


def add_work(world):
    samples.analysed("corpus")
    links = world.write("string.tsv", "node1\tnode2\ttscore\ngout\theparin\t0.5")
    world.string_table = string_tables.add_table(world.curator, Path(links)).pk
    world.technology = Technology.objects.get(name="PCR").pk
    preview = importing.previewed(importing.create_import("patents", [], world.admin))
    start(preview, [SimpleUploadedFile("patents.jsonl", samples.jsonl().encode())])
    jobs.execute(preview)
    world.patent_preview = preview.pk


def _linked():
    return [ledger.curie(graphs.concept(text)) for text in ("gout", "heparin")]


def examples(world):
    corpus, (gout, heparin) = world.corpus, _linked()
    return {
        "import_patents": admin(files=[("a.jsonl", samples.jsonl())], name="more", preset="BC"),
        "list_code_presets": viewer(),
        "filter_patents": admin(world.patent_preview, keep="A61"),
        "list_analyses": viewer(),
        "get_analysis": viewer(corpus),
        "analyse_corpus": viewer(corpus),
        "list_analysis_entities": viewer(corpus, q="gout"),
        "list_analysis_groups": viewer(corpus, by="year"),
        "list_technology_use": viewer(corpus),
        "list_analysis_documents": viewer(corpus, concept=gout, near=heparin),
        "download_analysis_table": viewer(corpus, name="entities"),
        "get_network": viewer(corpus, type=TYPES),
        "list_network_links": viewer(corpus, type=TYPES),
        "export_network": viewer(corpus, format="graphml"),
        "compare_with_string": viewer(corpus, world.string_table, type=TYPES),
        "list_technologies": viewer(),
        "add_technology": curator(name="CRISPR", synonyms=["CRISPR", "基因编辑"]),
        "change_technology": curator(world.technology, name="PCR", synonyms=["PCR", "ddPCR"]),
        "delete_technology": curator(world.technology),
        "list_string_tables": viewer(),
        "upload_string_table": curator(file=("string.tsv", samples.STRING)),
        "delete_string_table": curator(world.string_table),
    }


def pages(world):
    corpus = world.corpus
    of_a_corpus = "entities", "search", "technologies", "network", "string"
    return {f"analysis_{name}": Page("viewer", None, [corpus]) for name in of_a_corpus} | {
        "analysis": Page("viewer"),
        "analysis_groups": Page("viewer", None, [corpus, "year"]),
        "analysis_link": Page("viewer", None, [corpus, *_linked()]),
        "download_analysis_table": Page("viewer", None, [corpus, "totals"]),
        "analyse_corpus": Page(None, "viewer", [corpus]),
        "export_network": Page(None, "viewer", [corpus]),
        "upload_string_table": Page(None, "curator", [corpus]),
        "delete_string_table": Page(None, "curator", [corpus, world.string_table]),
        "technologies": Page("viewer", "curator"),
        "change_technology": Page(None, "curator", [world.technology]),
        "delete_technology": Page(None, "curator", [world.technology]),
        "import_patents": Page("admin", "admin"),
        "patent_preview": Page("viewer", None, [world.patent_preview]),
        "filter_patents": Page(None, "admin", [world.patent_preview]),
    }
