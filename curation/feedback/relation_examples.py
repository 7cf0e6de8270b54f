"""Decided relations, each with the sentences that mention both of its concepts."""

from collections.abc import Iterator
from itertools import islice

from curation.feedback import decisions
from curation.feedback.decisions import Record
from curation.feedback.documents import Sieve
from curation.triples.evidence import Place, shared_sentences, terms_by_concept
from curation.verdicts import RELATING, Statement
from kg.graph import store
from kg.graph.ledger import curie
from kg.models import Document
from kg.snapshots import Progress

SENTENCES_PER_RELATION = 10
NO_SENTENCE = {"document": None, "sentence": None} | dict.fromkeys(
    ["head_start", "head_end", "tail_start", "tail_end"]
)


def relation_examples(
    chosen: decisions.Decisions, version: int, sieve: Sieve, progress: Progress
) -> Iterator[Record]:
    """A line for each sentence, or one line without a sentence if there is none."""
    seen, total = set(), chosen.filter(verdict__in=RELATING).count()
    for done, decision in enumerate(decisions.each(chosen, *RELATING)):
        progress(done, total)
        said = Statement(decision.verdict, decision.left_id, decision.right_id, decision.value)
        triple = said.triple(int)
        assert triple
        members = store.load_members(version, terms=said.terms)
        head, tail = members[triple[0]], members[triple[2]]
        if not head.concept or not tail.concept or triple in seen:
            continue
        seen.add(triple)
        terms = terms_by_concept(version, [head.concept, tail.concept])
        shared = shared_sentences(version, terms[head.concept], terms[tail.concept], sieve.passing)
        found = [_sentence(*each) for each in islice(shared, SENTENCES_PER_RELATION)]
        relation = {
            "head": head.text,
            "relation": triple[1],
            "tail": tail.text,
            "head_id": curie(head.concept),
            "tail_id": curie(tail.concept),
            "label": int(not said.denies),
        }
        yield from (
            relation | own | decisions.provenance(decision) for own in found or [NO_SENTENCE]
        )


def _sentence(document: Document, head: Place, tail: Place) -> Record:
    start, end = head[2:]
    return {
        "document": document.identifier,
        "sentence": document.text[start:end],
        "head_start": head[0] - start,
        "head_end": head[1] - start,
        "tail_start": tail[0] - start,
        "tail_end": tail[1] - start,
    }
