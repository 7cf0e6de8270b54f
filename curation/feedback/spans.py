"""Span data: the sentences that decisions speak of, and the frozen gold."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from curation.feedback.decisions import Decisions
from curation.feedback.documents import Sieve
from curation.gold import blindness, marked
from curation.models import Decision, GoldVersion, Status
from curation.regrouping import statements
from curation.terms import overlay
from curation.terms.rules import rules_of
from curation.verdicts import MARKING
from kg import database
from kg.annotated import conll, json_lines
from kg.annotated.records import Annotated, Losses
from kg.exporting import text_file
from kg.models import Document, Term
from kg.readers.texts import Text
from kg.snapshots import Progress
from kg.text.rules import Rules
from kg.text.sentences import split_sentences
from kg.text.spans import Mark, Span, clusters
from kg.types.editing import current_scheme
from kg.types.scheme import UNTYPED
from termloom.accounts.models import User

DECIDED, MACHINE, GOLD = "decided", "machine", "gold"
DOCUMENTS_AT_ONCE = 200


def write_spans(
    stem: Path, records: Iterable[Annotated], losses: Losses
) -> tuple[int, Counter[str]]:
    """Both formats at once. Returns the number of records, and of spans by origin."""
    count, origins, lost = 0, Counter[str](), Counter[str]()
    with text_file(Path(f"{stem}.jsonl")) as lines, text_file(Path(f"{stem}.conll")) as tokens:
        for record in records:
            marks = record.marks or ()
            spans = [mark.span._asdict() | {"origin": mark.origin} for mark in marks]
            lines.write(json_lines.line_of(record, spans=spans))
            tokens.write(conll.write(record, lost))
            origins.update(mark.origin for mark in marks)
            count += 1
    losses.update({f"in CoNLL, {what}": n for what, n in lost.items()})
    return count, origins


def gold_documents(version: GoldVersion, sieve: Sieve, user: User | None) -> dict[int, Annotated]:
    """By document. It notes that the user has seen their marks, so it cannot be in a snapshot."""
    marks, documents = marked.frozen(version), marked.documents_of(version.gold_set)
    own = {documents[pk].document_id: documents[pk] for pk in marks}
    allowed = blindness.reveal(user, [own[pk].document for pk in sieve.passing(own)])
    return {
        pk: marked.record_of(own[pk], [Mark(*mark.span, GOLD) for mark in marks[own[pk].pk]])
        for pk in sorted(allowed)
    }


def decided_sentences(
    chosen: Decisions, version: int, sieve: Sieve, in_gold: Collection[int], progress: Progress
) -> Iterator[Annotated]:
    """Each sentence where a chosen decision holds. Its other spans are the machine's."""
    standing = statements(
        "d.status = 'standing' AND d.verdict IN :own", own=sorted(map(str, MARKING))
    )
    texts: dict[int, str] = {}
    for chunk in database.chunks({statement.left for statement in standing}):
        texts |= Term.objects.filter(pk__in=chunk, sense="").values_list("pk", "text")
    rules, scheme = Rules(rules_of(standing, texts, by_type=True)), current_scheme()
    judgements = set(chosen.filter(verdict__in=MARKING).values_list("judgement", flat=True))
    marking = Decision.objects.filter(status=Status.STANDING, verdict__in=MARKING)
    ids = {
        pk for pk, judgement in marking.values_list("pk", "judgement") if judgement in judgements
    }
    own = [statement for statement in standing if statement.id in ids]
    shown = Rules(rules_of(own, texts, by_type=True))
    touched = [pk for pk in overlay.documents_touched(version, own) if pk not in in_gold]
    wanted = sieve.passing(touched)
    for done, chunk in enumerate(database.chunks(wanted, DOCUMENTS_AT_ONCE)):
        progress(done * DOCUMENTS_AT_ONCE, len(wanted))
        machine = _machine_spans(version, chunk)
        for document in Document.objects.filter(pk__in=chunk).order_by("pk"):
            decided = set(rules.apply(document.text, [], document.pk))
            marks = [
                Mark(*span[:2], scheme.broad(span.label), DECIDED if span in decided else MACHINE)
                for span in rules.apply(document.text, machine[document.pk], document.pk)
            ]
            yield from _sentences(document, marks, shown.decided(document.text, document.pk))


def _machine_spans(version: int, documents: Collection[int]) -> dict[int, list[Span]]:
    """Labelled with their concept's type. An ambiguous mention has only the tagger's."""
    found: dict[int, list[Span]] = defaultdict(list)
    for document, places, types, votes in database.select(
        """SELECT o.document_id, o.spans, s.types, m.type_votes FROM kg_occurrence o
        JOIN kg_membership m ON m.version_id = :version AND m.term_id = o.term_id
        LEFT JOIN kg_conceptstate s ON s.version_id = :version AND s.concept_id = m.concept_id
        WHERE o.document_id IN :documents AND (s.id IS NOT NULL OR m.origin = 'ambiguous')
        AND o.tagging_id = (SELECT tagging_id FROM kg_graphversion WHERE id = :version)""",
        version=version,
        documents=list(documents),
    ):
        voted = [vote.partition("\t")[0] for vote, _ in Counter(json.loads(votes)).most_common(1)]
        label = (json.loads(types or "[]") or voted or [UNTYPED])[0]
        found[document] += [Span(start, end, label) for start, end, *_ in json.loads(places)]
    return found


def _sentences(document: Document, marks: list[Mark], decided: list[Span]) -> Iterator[Annotated]:
    sentences = split_sentences(document.text, document.language, document.title_length)
    # A span that crosses the end of a sentence keeps the two together.
    for cluster in clusters([*sentences, *(mark.span for mark in marks)]):
        whole = Span(cluster[0].start, max(span.end for span in cluster))
        if any(map(whole.overlaps, decided)):
            start, end, _ = whole
            own = [Mark(*m.span.shifted(-start), m.origin) for m in marks if whole.overlaps(m.span)]
            text = Text(f"{document.identifier}:{start}-{end}", document.text[start:end])
            yield Annotated(text, own)
