"""Concepts or a queue's questions as the rows of a sheet to fill in."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext, gettext_noop

from curation import queue
from curation.gold.blindness import visible_contexts
from curation.kinds import KINDS, Kind
from curation.mapping import cards as mappings
from curation.models import Queue
from curation.scope import WHOLE, Scope
from curation.sheets import layout
from curation.sheets.layout import ANSWER, COMMENT, ENTRY, FINGERPRINT, ID, MAX_ROWS, TYPE
from curation.sheets.workbook import Row, write_workbook
from curation.synonyms import cards as pairs
from curation.terminology.facts import CONCEPTS_AT_ONCE, facts_of
from curation.terms import boundaries
from curation.translations import cards as translations
from curation.triples import cards as triples
from kg import database, jobs
from kg.errors import UserError
from kg.graph import lookup, mentions, store
from kg.graph.ledger import curie
from kg.graph.members import CANDIDATE, prominence
from kg.models import Job
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

DOWNLOAD_NAME = "review.xlsx"
SHOWN_TERMS = 30


def create_concept_sheet(user: User, concepts: Sequence[int]) -> Job:
    require(user, Role.CURATOR)
    if not 0 < len(concepts) <= MAX_ROWS:
        raise UserError(
            gettext("A sheet holds 1 to {most:,} concepts, not {count:,}.").format(
                most=MAX_ROWS, count=len(concepts)
            )
        )
    title = "Export concepts for review in a spreadsheet"
    return jobs.create("export", title, write_concepts, user, concepts=list(concepts))


def create_sheet(user: User, name: str, count: int, scope: Scope = WHOLE) -> Job:
    """A queue's best questions, which stay in it. With no name, concepts: candidates first."""
    require(user, Role.CURATOR)
    if name not in ("", *KINDS) or not 0 < count <= MAX_ROWS:
        raise UserError(
            gettext("Choose what to review, and 1 to {most:,} rows.").format(most=MAX_ROWS)
        )
    if not name:
        states = scope.states(store.required_version()).alias(is_settled=~Q(status=CANDIDATE))
        chosen = states.order_by("is_settled", "-mention_count", "concept_id")[:count]
        return create_concept_sheet(user, list(chosen.values_list("concept", flat=True)))
    title = scope.titled(f"Export {KINDS[name].items} for review in a spreadsheet")
    arguments = {"name": name, "count": count, "scope": scope.as_argument()}
    return jobs.create("export", title, write_queue, user, **arguments)


def _sentences(contexts: Iterable[mentions.Context]) -> str:
    return "\n".join(f"{c.before}«{c.mention}»{c.after}" for c in list(contexts)[:2])


def _concept_rows(user: User, version: int, concepts: Sequence[int]) -> Iterator[Row]:
    states, facts = lookup.states_of(version, concepts), facts_of(version, concepts)
    members = sorted(store.load_members(version, concepts=concepts).values(), key=prominence)
    fingerprints = layout.of_concepts(version, concepts)
    for state in filter(None, map(states.get, concepts)):
        own = [member for member in members if member.concept == state.concept_id]
        others = [member.text for member in own if member.term != state.preferred_id]
        more = [f"and {len(others) - SHOWN_TERMS} more"] if others[SHOWN_TERMS:] else []
        yield {
            ID: curie(state.concept_id),
            "Concept": state.preferred.text,
            "Other terms": "; ".join(others[:SHOWN_TERMS] + more),
            "Types": "; ".join(state.types),
            "Mentions": state.mention_count,
            "In the text": _sentences(
                visible_contexts(user, mentions.contexts(version, own[0].term, 2))
            ),
            "Status": state.status,
            "Definition": facts[state.concept_id].definition,
            **dict.fromkeys([ANSWER, layout.REPLACED_BY, layout.NEW_DEFINITION, COMMENT], ""),
            FINGERPRINT: fingerprints[curie(state.concept_id)],
        }


def _question(card: Any) -> Row:
    if isinstance(card, pairs.Card):
        return {
            column: value
            for name, side in zip(("Left", "Right"), card.sides, strict=True)
            for column, value in (
                (name, side.term.text),
                (f"{name}: other terms", "; ".join(other.text for other in side.others)),
                (f"{name}: in the text", _sentences(side.contexts)),
            )
        }
    if isinstance(card, mappings.Card):
        return {
            "Concept": card.name,
            "Terms": "; ".join(member.text for member in card.members),
            "In the text": _sentences(card.contexts),
            "Vocabulary": card.vocabulary.name,
            "Nearest entries": "\n".join(f"{each.code} {each.heading}" for each in card.offers),
            ENTRY: card.offers[0].code if card.offers else "",
        }
    if isinstance(card, triples.Card):
        (head, _), (tail, _) = card.ends
        return {
            "Head": head.text,
            "Relation": card.relation.name,
            "Tail": tail.text,
            "In the text": "\n".join(map(str, card.passages[:2])),
            layout.OTHER_RELATION: "",
        }
    if isinstance(card, translations.Card):
        return {
            "Term": card.source.term.text,
            "Other terms": "; ".join(member.text for member in card.source.others),
            "In the text": _sentences(card.source.contexts),
            "Translation": card.translation.term.text,
            layout.CORRECTION: "",
        }
    names = {"Shorter": card.term.text, "Longer": card.longer.text} if card.longer else {}
    shown = {"In the text": _sentences(card.contexts), TYPE: card.type}
    return (names or {"Term": card.term.text}) | shown


def answers_of(kind: Kind) -> dict[str, str]:
    """By the wording in a sheet. A boundary cannot be moved there."""
    return {words: answer for answer, words in kind.answers.items() if answer != boundaries.MOVED}


def write_concepts(reporter: jobs.Reporter, output: str, concepts: list[int]) -> dict[str, Any]:
    user = reporter.job.author
    assert user
    rows: list[Row] = []
    reporter.step(gettext_noop("Writing"))
    for chunk in database.chunks(concepts, CONCEPTS_AT_ONCE):
        reporter.progress(len(rows), len(concepts))
        with database.snapshot():
            rows += _concept_rows(user, store.required_version(), chunk)
    about = ["Approve a concept if its terms all name one thing, of the types given."]
    about += ["A deprecated concept may be replaced by another: give its id or one of its terms."]
    return write_workbook(Path(output), rows, layout.STATUS_ANSWERS, about)


def write_queue(
    reporter: jobs.Reporter, output: str, name: str, count: int, scope: dict[str, Any]
) -> dict[str, Any]:
    user, kind = reporter.job.author, KINDS[name]
    assert user
    reporter.step(gettext_noop("Writing"))
    with database.snapshot():
        version, filters = store.required_version(), queue.Filters(scope=Scope(**scope))
        rows = [
            {ID: item.subject}
            | _question(kind.build_card(user, version, item.subject, item))
            | {ANSWER: "", COMMENT: "", FINGERPRINT: layout.of_question(version, item.terms)}
            for item in queue.best_items(name, user.pk, version, count, filters)
        ]
    about = [kind.question, Queue.objects.get(name=name).guidelines]
    return write_workbook(Path(output), rows, answers_of(kind), about)
