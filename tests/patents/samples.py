"""Model-written patent files, and a small corpus whose figures can be counted by hand."""

import json
from collections import defaultdict

import polars as pl

from kg import jobs
from kg.models import Document, Source
from kg.text.dictionary import Dictionary
from kg.text.sentences import split_sentences, with_sentences
from mlpipeline.stages import tables
from patents.analysis.making import create_analysis
from patents.importing import create_import
from patents.models import Analysis
from tests import graphs

PAGE = """<!DOCTYPE html><html><head><meta name="DC.title" content="一种试剂盒
  "><meta name="citation_patent_number" content="CN:109000001:B"></head><body><article>
<dl><dd itemprop="publicationNumber">CN109000001B</dd></dl>
<dd itemprop="applicationNumber">CN201810000001.4A</dd>
<dd itemprop="directAssociations"><span itemprop="publicationNumber">CN109000001A</span></dd>
<dd itemprop="assigneeCurrent">Buyer Inc</dd><dd itemprop="assigneeOriginal">Maker Ltd</dd>
<dd><time itemprop="publicationDate" datetime="2020-05-17">2020-05-17</time></dd>
<ul><li><span itemprop="Code">C12Q</span></li>
<li><span itemprop="Code">C12Q1/68</span><meta itemprop="Leaf" content="true"></li></ul>
<section itemprop="abstract"><h2>Abstract</h2><div itemprop="content"><abstract>
  <div>检测 BRCA1 基因 的
  试剂盒。</div></abstract></div></section>
<section itemprop="description"><h2>Description</h2><div itemprop="content">
  <heading>技术领域</heading><p>用 real  time PCR测CO<sub>2</sub>。<!-- note --></p>
  <p> </p></div></section>
<section itemprop="claims"><h2>Claims (1)</h2><div itemprop="content">
  <div>1.一种试剂盒，包括：<div>引物。</div></div></div></section>
<section itemprop="family"><h2>ID=555</h2><td itemprop="publicationDate">2015-01-28</td></section>
</article></body></html>"""
SEARCH_RESULTS = """search URL:,https://patents.google.com/?q=kit
id,title,assignee,inventor/author,priority date,publication date,result link
CN-109000002-A,A kit ,"Maker, Inc., Some University",,2017-12-20,2019-06-26,https://example.org/
"""
STRING = """#node1\tnode2\tcoexpression\tautomated_textmining\tcombined_score
BRCA1\tTP53\t0\t0.9\t0.95
TP53\tBRCA1\t0\t0.9\t0.95
BRCA1\tBARD1\t0\t0.8\t0.9
BRCA1\tMYC\t0\t0.4\t0.9
BRCA1\tEGFR\t0.7\t0\t0.7
"""
DISEASE = "Disease or Syndrome"
CONCEPTS = [
    ("Gene", ["BRCA1", "BRCA1基因", "BRCAl"]),
    ("Gene", ["TP53"]),
    ("Gene", ["EGFR"]),
    ("Gene", ["MYC"]),
    ("Gene", ["KRAS"]),
    (DISEASE, ["乳腺癌", "breast cancer"]),
]
FIELDS = "number", "date", "assignee", "ipc", "family", "title", "abstract"
PATENTS = [
    # TP53 is in the sentence after BRCA1's, and MYC in the one after that.
    ("CN109000001A", "2016-01-05", "Maker Ltd", "C12Q1/68", "f1", "试剂盒",
     "用PCR检测BRCA1基因。也检测TP53。最后是MYC。没有名字的一句。KRAS与乳腺癌有关。"),
    ("CN109000002A", "2016-07-01", "MAKER LTD.; Clinic", "C12Q1/68; A61K38/00", "f1", "探针",
     "BRCAl与TP53结合。BRCA1也与TP53和EGFR结合，并用二代测序确认。"),
    ("US20180000003A1", "2018-03-01", "Maker Ltd", "A61K38/00", "", "=A probe for EGFR",
     "Next-generation sequencing found BRCA1 in breast cancer. The DESIGN is new."),
    ("CN109000004A", "", "", "", "", "其他", "这里什么也没有提到。"),
]  # fmt: skip


def jsonl(rows=PATENTS):
    return "\n".join(json.dumps(dict(zip(FIELDS, row, strict=True))) for row in rows)


def import_patents(*files, name="patents", **codes):
    return jobs.execute(create_import(name, files, **codes))


def publish():
    members = [(text, type_, own[0]) for type_, own in CONCEPTS for text in own]
    texts, places = [text for text, *_ in members], defaultdict(list)
    for each in Document.objects.all():
        sentences = list(split_sentences(each.text, each.language, each.title_length))
        for span in Dictionary(texts).match(each.text):
            row = texts.index(each.text[span.start : span.end])
            places[row, each.pk].append(with_sentences(span, sentences))
    terms = [
        (text, "", [], 9 if text == head else 1, None, "discovered", json.dumps({type_: 1}))
        for text, type_, head in members
    ]
    graphs.publish_tables(
        tables.table(tables.TERMS, [(*term, False, "{}") for term in terms]),
        pl.DataFrame({"group": [texts.index(head) for *_, head in members]}),
        tables.table(tables.DOUBTS, []),
        occurrences=[(*key, spans) for key, spans in places.items()],
    )


def analysed(name="patents"):
    corpus = Source.objects.get(name=name)
    jobs.execute(create_analysis(None, corpus))
    return Analysis.objects.get(corpus=corpus)
