"""A version's occurrences: the machine's, corrected by the standing decisions."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from curation.regrouping import statements
from curation.terms.rules import anchor, rules_of
from curation.verdicts import Statement, Verdict
from kg import database
from kg.graph import store
from kg.models import Correction, Document, Term
from kg.text.rules import Rules
from kg.text.sentences import split_sentences, with_sentences
from kg.text.spans import Span

Places = dict[int, list[list[int]]]  # by term: [start, end, sentence start, sentence end]

_TAGGING = "(SELECT tagging_id FROM kg_graphversion WHERE id = :version)"
_SIGHTED = f"SELECT term_id FROM kg_sighting WHERE tagging_id = {_TAGGING} AND document_id IN :ids"


def _stored(table: str, owner: str, version: int, documents: Collection[int]) -> dict[int, Places]:
    found: dict[int, Places] = defaultdict(dict)
    for document, term, spans in database.select(
        f"SELECT document_id, term_id, spans FROM {table} WHERE {owner} AND document_id IN :ids",
        version=version,
        ids=list(documents),
    ):
        found[document][term] = json.loads(spans)
    return found


def _machine(version: int, documents: Collection[int]) -> dict[int, Places]:
    return _stored("kg_occurrence", f"tagging_id = {_TAGGING}", version, documents)


def corrected(version: int, documents: Collection[int]) -> dict[int, Places]:
    """Worked out from the decisions as they stand, so right even before a recount is done."""
    return _corrected(version, documents, _machine(version, documents))


def _corrected(
    version: int, documents: Collection[int], machine: Mapping[int, Places]
) -> dict[int, Places]:
    result = {document: machine.get(document, {}) for document in documents}
    standing = statements(
        f"""d.status = 'standing' AND (
        (d.verdict = 'boundary' AND d.right_id IN ({_SIGHTED}))
        OR (d.verdict = 'is_term' AND NOT d.derived AND d.left_id IN ({_SIGHTED})))""",
        version=version,
        ids=list(documents),
    )
    if not standing:
        return result
    texts = dict(Term.objects.filter(pk__in={s.left for s in standing}).values_list("pk", "text"))
    rules = Rules(rules_of(standing, texts, by_type=False))
    rejected = {
        s.left
        for chunk in database.chunks({term for own in result.values() for term in own})
        for s in statements(
            "d.status = 'standing' AND d.verdict = 'not_a_term' AND d.left_id IN :ids", ids=chunk
        )
    }
    for document in Document.objects.filter(pk__in=documents):
        result[document.pk] = _apply(rules, document, result[document.pk], rejected)
    return result


def _apply(rules: Rules, document: Document, machine: Places, rejected: Collection[int]) -> Places:
    before = {Span(p[0], p[1], str(term)): p for term, own in machine.items() for p in own}
    idle = {span for span in before if int(span.label) in rejected}
    after = rules.apply(document.text, before.keys() - idle, document.pk)
    # A rejected term's mentions give way to any rule, and otherwise stay for its page to show.
    after += [span for span in idle if not any(map(span.overlaps, after))]
    sentences: list[Span] = []
    places: Places = defaultdict(list)
    for span in sorted(after):
        if span not in before and not sentences:
            sentences += split_sentences(document.text, document.language, document.title_length)
        places[int(span.label)].append(before.get(span) or with_sentences(span, sentences))
    return dict(places)


def documents_touched(version: int, decisions: Iterable[Statement]) -> list[int]:
    """Where the marks may change when these decisions start or stop standing."""
    anchors, rejected, places = set(), set(), set()
    for s in decisions:
        if s.verdict == Verdict.BOUNDARY and s.value["place"]:
            places.add(s.value["place"][0])
        elif term := anchor(s):
            anchors.add(term)
        elif s.verdict == Verdict.NOT_A_TERM:
            rejected.add(s.left)
    for table, terms in (("kg_sighting", anchors), ("kg_occurrence", rejected)):
        sql = f"SELECT document_id FROM {table} WHERE tagging_id = {_TAGGING} AND term_id IN :ids"
        for chunk in database.chunks(terms):
            places.update(pk for (pk,) in database.select(sql, version=version, ids=chunk))
    return sorted(places)


def recount(version: int, documents: Collection[int]) -> set[int]:
    """Store these documents' corrections, under the graph lock. Returns the terms recounted."""
    machine = _machine(version, documents)
    stored = _stored("kg_correction", "version_id = :version", version, documents)
    gained, rows, outdated = Counter[int](), [], []
    for document, now in _corrected(version, documents, machine).items():
        original = machine[document]
        differing = {t: now.get(t, []) for t in {*now, *original} if now.get(t) != original.get(t)}
        if differing != stored[document]:
            outdated.append(document)
            rows += [(version, term, document, spans) for term, spans in differing.items()]
            gained.update({term: len(own) for term, own in now.items()})
            gained.subtract({t: len(own) for t, own in (original | stored[document]).items()})
    if outdated:
        Correction.objects.filter(version=version, document__in=outdated).delete()
        database.insert(Correction, "version_id term_id document_id spans", rows)
    changed = {term: count for term, count in gained.items() if count}
    store.add_mentions(version, changed)
    return set(changed)
