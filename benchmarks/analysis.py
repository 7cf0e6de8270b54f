"""The analysis pages: what they show on real documents, and their speed on generated ones.

`patents` and `abstracts` publish a graph from the documents' own annotations, so no tagger's
errors are in their figures.
"""

import gzip
import json
import random
import re
import resource
import time
from collections import Counter, defaultdict
from itertools import accumulate

from benchmarks import harness
from tests.installation import Installation

STRING_TABLE = "formats/string/string_interactions_2016_with_brca1.tsv"
TYPES = {"gene": "Gene", "protein": "Protein", "disease": "Disease or Syndrome"}
TYPES |= {"Gene": "Gene", "Disease": "Disease or Syndrome", "Chemical": "Chemical or Drug"}
ENTITIES, SENTENCES, REPEATS = 30_000, 20, 5


def publish(marks):
    """`marks` are (document, text, type, group, place). A term joins its commonest group."""
    import polars as pl

    from kg.text.keys import term_key
    from mlpipeline.stages import tables
    from tests import graphs

    spelled, votes, groups, places = {}, defaultdict(Counter), defaultdict(Counter), {}
    keys = {}
    for document, text, type_, group, place in marks:
        key = keys.get(text) or keys.setdefault(text, term_key(text))
        row = spelled.setdefault(key, (len(spelled), text))[0]
        votes[row][type_] += 1
        groups[row][group or key] += 1
        places.setdefault((row, document), []).append(place)
    terms = [
        (text, "", [], votes[row].total(), None, "discovered", json.dumps(votes[row]), False, "{}")
        for row, text in spelled.values()
    ]
    first = {}
    grouped = [first.setdefault(groups[row].most_common(1)[0][0], row) for row in range(len(terms))]
    graphs.publish_tables(
        tables.table(tables.TERMS, terms),
        pl.DataFrame({"group": grouped}),
        tables.table(tables.DOUBTS, []),
        occurrences=[(*key, sorted(own)) for key, own in places.items()],
    )


def annotated_marks(spans):
    """`spans` are by the document's identifier, each with its concept's id or ''."""
    from kg.models import Document
    from kg.text.sentences import split_sentences, with_sentences

    for each in Document.objects.iterator():
        sentences = list(split_sentences(each.text, each.language, each.title_length))
        for span, group in spans[each.identifier]:
            text, place = each.text[span.start : span.end], with_sentences(span, sentences)
            yield each.pk, text, TYPES[span.label], group, place


def fill_patents(installation, folder):
    from curation.models import Rating

    split = harness.public_data() / "patents/0"
    named = re.findall(r"(\d{4}-\d\d-\d\d)-(CN\w+)", (split / "train_test_split.info").read_text())
    table = folder / "dates.csv"
    table.write_text("id,date\n" + "".join(f"{number},{date}\n" for date, number in named))
    files = [split / f"{name}.bio" for name in ("train", "test", "dev")]
    options = "--name=patents", "--first-sentence=Abstract", f"--documents={table}"
    installation.run("import_gold", *files, *options)
    spans = defaultdict(list)
    for rating in Rating.objects.all():
        identifier = rating.passage.gold_document.document.identifier
        spans[identifier] += [(span, "") for span in rating.spans]
    publish(annotated_marks(spans))


def fill_abstracts(installation, folder):
    from kg.text.spans import Span

    files = sorted((harness.public_data() / "abstracts").glob("chemdisgene_*"))
    installation.run("import_corpus", *files, "--name=abstracts")
    spans = defaultdict(list)
    for file in files:
        for line in gzip.decompress(file.read_bytes()).decode().splitlines():
            if len(cells := line.split("\t")) == 6 and cells[4] in TYPES:
                span = Span(int(cells[1]), int(cells[2]), cells[4])
                spans[cells[0]].append((span, cells[5].strip("-")))
    publish(annotated_marks(spans))


def fill_generated(installation, folder, size):
    """Each patent has 20 sentences with 2 of its 12 entities each, which follow Zipf's law."""
    from kg.models import Document

    chance, kinds = random.Random(0), list(TYPES)[:3]
    names = [f"{kinds[n % 3][0].upper()}X{n}" for n in range(ENTITIES)]
    weights = list(accumulate(1 / rank for rank in range(5, ENTITIES + 5)))
    methods = ["PCR", "PCR", "二代测序", "全基因组测序", "电喷雾", *["常规方法"] * 40]
    with (folder / "patents.jsonl").open("w") as file:
        for n in range(size):
            own = chance.choices(names, cum_weights=weights, k=12)
            text = "".join(
                f"用{chance.choice(methods)}测得样品中{a}的水平随{b}而变化。"
                for a, b in (chance.sample(own, 2) for _ in range(SENTENCES))
            )
            row = {"number": f"CN{101_000_000 + n}A", "description": text}
            row["date"] = f"{2000 + int(25 * chance.random() ** 0.5)}-06-01"
            row["assignee"] = f"申请人{int(5000 * chance.random() ** 3)}"
            row["ipc"] = chance.sample(["A61K", "A61P", "C07K", "C12N", "C12Q", "G01N"], 2)
            print(json.dumps(row, ensure_ascii=False), file=file)
    installation.run("import_patents", folder / "patents.jsonl", "--name=generated")
    type_of = {kind[0].upper(): TYPES[kind] for kind in kinds}
    publish(
        (pk, name[0], type_of[name[0][0]], "", [*name.span(), *sentence.span()])
        for pk, text in Document.objects.values_list("pk", "text")
        for sentence in re.finditer("[^。]+。", text)
        for name in re.compile(r"[GPD]X\d+").finditer(text, *sentence.span())
    )
    rows = (f"GX{3 * a}\tGX{3 * b}\t0.5" for a in range(300) for b in range(a + 1, a + 40))
    (folder / "string.tsv").write_text("\n".join(["node1\tnode2\tautomated_textmining", *rows]))


def findings(analysis, table):
    from patents.analysis import figures, network, string_tables

    genes = figures.chosen_types(analysis)
    tops = {
        name: [e.name for e in figures.as_entities(figures.ranked(analysis, [name]).head(10))]
        for name in figures.type_names(analysis)
    }
    networks = {}
    for threshold in (1, 2, 3, 5, 10):
        drawn = network.whole(analysis, genes, threshold)
        networks[threshold] = f"{drawn.node_count} genes, {drawn.link_count} links"
    strongest = network.whole(analysis, genes, 1).links[:5]
    found = {
        "top": {name: ", ".join(own) for name, own in tops.items()},
        "by_threshold": networks,
        "strongest": [f"{link.a.name} - {link.b.name}: {link.weight}" for link in strongest],
    }
    for gene in ("BRCA1", "MAPK14"):
        compared = string_tables.compare(analysis, table, genes, gene=gene)
        found[f"string_{gene}"] = [str(overlap) for overlap in compared.overlaps]
    return found | {"string_links": f"{compared.found} of {compared.comparable}"}


def page_times(analysis, user):
    """Each page's answers, the first included, at the heaviest entity and link, in milliseconds."""
    from django.test import Client

    from kg.graph.ledger import curie
    from patents.analysis import figures, network

    client, base = Client(headers={"host": "localhost"}), f"/analysis/{analysis.corpus_id}/"
    client.force_login(user)
    client.get("/")
    link = network.whole(analysis, figures.chosen_types(analysis)).links[0]
    a, b = curie(link.a.concept), curie(link.b.concept)
    every_type = "&".join(f"type={name}" for name in figures.type_names(analysis))
    pages = ["../", "", "?order=documents", "by/year/", "by/assignee/", "by/code/", "technologies/"]
    pages += ["network/", "network/?threshold=1", f"network/?threshold=1&{every_type}"]
    pages += [f"network/?concept={a}", f"network/{a}/{b}/", "string/", "search/?q=x1"]
    pages += [f"search/?concept={a}", f"search/?concept={a}&csv=1"]
    pages += ["tables/entities/", "tables/assignee/"]
    times = {}
    for page in pages:
        address, wall, cpu = "/analysis/" if page == "../" else base + page, [], []
        for _ in range(REPEATS):
            began = time.process_time()
            seconds, response = harness.timed(client.get, address)
            assert response.status_code == 200, address
            wall.append(round(1000 * seconds))
            cpu.append(round(1000 * (time.process_time() - began)))
        times[address] = f"median {sorted(wall)[REPEATS // 2]}, worst {max(wall)}, CPU {max(cpu)}"
    return times


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("corpus", choices=["patents", "abstracts", "generated"])
    parser.add_argument("--documents", type=int, default=50_000, help="how many to generate")
    options = parser.parse_args()
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        harness.use_in_this_process(installation)
        from kg.graph import store
        from patents.analysis import string_tables
        from patents.models import Analysis
        from termloom.accounts.models import User

        is_generated = options.corpus == "generated"
        if not store.live_version_id():
            if is_generated:
                fill_generated(installation, folder, options.documents)
            else:
                (fill_patents if options.corpus == "patents" else fill_abstracts)(
                    installation, folder
                )
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds, counted = harness.timed(installation.run, "analyse", options.corpus)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        counted |= {"seconds": round(seconds, 1), "cpu": round(sum(after[:2]) - sum(before[:2]), 1)}
        user, _ = User.objects.get_or_create(username="analyst", role="curator")
        path = folder / "string.tsv" if is_generated else harness.public_data() / STRING_TABLE
        analysis, table = Analysis.objects.get(), string_tables.add_table(user, path)
        found = page_times(analysis, user) if is_generated else findings(analysis, table)
        harness.report(count=counted, **found)


if __name__ == "__main__":
    main()
