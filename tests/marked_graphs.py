"""A small model-written corpus, published with marks, disputes and doubtful terms."""

from collections import defaultdict

import polars as pl

from curation.answering import Details
from curation.terms import boundaries, candidates, overlay
from kg import jobs
from kg.graph import store
from kg.importing import import_corpus
from kg.models import Document, Membership
from kg.text.dictionary import Dictionary
from mlpipeline.stages import tables
from tests.graphs import publish_tables, term

DISEASE, DRUG = "Disease or Syndrome", "Chemical or Drug"
SHORT, LONG = "sclerosing cholangitis", "chronic sclerosing cholangitis"
TEXTS = [
    "😀 Severe chronic sclerosing cholangitis followed heparin in rats.",
    "Chronic  sclerosing cholangitis is rare, but sclerosing cholangitis is not.",
    "Fatal chronic sclerosing cholangitis and apoptosis came after zorbex and heparin.",
]
MARKED = {SHORT: DISEASE, "heparin": DRUG, "apoptosis": DISEASE}
QUESTIONS = [
    (SHORT, LONG, "en", DISEASE, "The tagger has the longer", 3, 0.5, 3.0),
    ("apoptosis", None, "en", DISEASE, "Discovered by the tagger", 1, 0.6, 2.0),
    ("zorbex", None, "en", DRUG, "Dropped by cleaning", 1, 0.4, 1.0),
]


def add_texts(folder):
    for number, text in enumerate(TEXTS):
        (folder / f"{number}.txt").write_text(text, "utf-8")
    files = [str(folder / f"{number}.txt") for number in range(len(TEXTS))]
    jobs.execute(jobs.create("import", "Import", import_corpus, files=files, name="corpus"))


def publish_marked(marked=MARKED):
    """'apoptosis' is discovered, and the other terms are seeds."""
    places = defaultdict(list)
    for pk, text in Document.objects.values_list("pk", "text"):
        for start, end, key in Dictionary(marked).match(text):
            places[list(marked).index(key), pk].append([start, end, 0, len(text)])
    terms = []
    for row, (text, type_) in enumerate(marked.items()):
        count = sum(len(spans) for (own, _), spans in places.items() if own == row)
        origin, votes = "discovered" if text == "apoptosis" else "vocabulary", f'{{"{type_}": 1}}'
        terms.append((text, "", [], count, None, origin, votes, False, "{}"))
    return publish_tables(
        tables.table(tables.TERMS, terms),
        pl.DataFrame({"group": range(len(terms))}),
        tables.table(tables.DOUBTS, []),
        occurrences=[(*key, spans) for key, spans in places.items()],
        candidates=[("zorbex", "low confidence", DRUG, 1, 0.4)],
        questions=QUESTIONS,
    )


def document(number):
    return Document.objects.get(text=TEXTS[number])


def marks(number):
    """What a document shows as marked, in order."""
    found, version = document(number), store.live_version_id()
    places = overlay.corrected(version, [found.pk])[found.pk]
    kept = [m.term for m in store.load_members(version, terms=places).values() if m.concept]
    return [found.text[a:b] for a, b, *_ in sorted(p for each in kept for p in places[each])]


def counts():
    members = Membership.objects.filter(version=store.live_version_id(), concept__isnull=False)
    return {text.lower(): count for text, count in members.values_list("term__text", "count")}


def decide_boundary(user, answer, at=None, moved="", **details):
    """`at` is the number of the document whose place is chosen."""
    if at is not None:
        text = TEXTS[at].lower()
        details |= {"document": document(at).pk, "start": text.index("chronic")}
        start = text.index(moved)
        details |= {"moved_start": start, "moved_end": start + len(moved)}
    subject = boundaries.subject_of(term(SHORT), term(LONG))
    return boundaries.answer_boundary(user, subject, answer, Details(**details))


def decide_term(user, text, answer, type_name=""):
    subject = candidates.subject_of(term(text))
    return candidates.answer_term(user, subject, answer, Details(type_name))
