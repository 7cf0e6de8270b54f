"""Decisions about a whole concept. Each is one judgement, undone as one."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from curation import is_a, log
from curation.models import Decision, Judgement
from curation.regrouping import load_component, statements
from curation.relations import edge_between, stating_triple
from curation.synonyms.edits import checked_term, terms_of
from curation.terminology.facts import anchor_of, facts_of
from curation.terms.candidates import type_named
from curation.verdicts import Statement, Verdict
from kg.errors import UserError
from kg.graph import store
from kg.graph.members import CANDIDATE, DEPRECATED, STATUSES, Member
from kg.models import ConceptState, RelationType
from kg.readers.files import is_text
from kg.relations.scheme import IS_A
from termloom.accounts.models import User

Action = Judgement.Action
MAX_TEXT_LENGTH = 5000
# The decisions to record, and the standing ones whose place they take.
Proposal = tuple[list[Statement], list[Statement]]


def decide(
    user: User,
    action: str,
    concept: int,
    propose: Callable[[int, list[Member]], Proposal],
    token: str = "",
    batch: str = "",
    **fields: Any,
) -> Judgement:
    """`fields` are the judgement's. Those of one `batch` are undone together, and may repeat."""
    with log.deciding(user) as version:
        if repeated := Judgement.objects.filter(token=token, author=user).first():
            return repeated
        proposed, replaced = propose(version, terms_of(version, concept))
        entry = log.Entry(version, user, action, token=batch or token, **fields)
        entry.state(proposed)
        entry.overrule(replaced)
        entry.enact(entry.unsettled(), may_overrule="own")
        return entry.finish()


def checked_text(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if len(text) > MAX_TEXT_LENGTH or not is_text(text):
        raise UserError(
            _("That must be plain text of at most {most:,} characters.").format(
                most=MAX_TEXT_LENGTH
            )
        )
    return text


def _replacement(version: int, concept: int, target: int) -> int:
    states = ConceptState.objects.filter(version=version, concept=target)
    if target == concept or states.filter(status=DEPRECATED).exists():
        raise UserError(_("A replacement has to be another concept, and not a deprecated one."))
    return anchor_of(terms_of(version, target))


def set_status(
    user: User, concept: int, status: str, target: int = 0, token: str = "", **fields: Any
) -> Judgement:
    """Approving or deprecating pins the concept's terms. `target` replaces a deprecated one."""

    def propose(version: int, members: list[Member]) -> Proposal:
        if status not in STATUSES or (target and status != DEPRECATED):
            raise UserError(_("Choose a status. Only a deprecated concept has a replacement."))
        anchor, terms = anchor_of(members), {m.term for m in members if not m.source}
        value: dict[str, Any] = {"status": status}
        if target:
            value["replacement"] = _replacement(version, concept, target)
        others = sorted(terms - {anchor}) if status != CANDIDATE else []
        pins = [Statement(Verdict.PIN, anchor, term, derived=True) for term in others]
        earlier = facts_of(version, [concept])[concept].of_kind(Verdict.STATUS)
        earlier += statements(
            """d.status = 'standing' AND d.verdict = 'pin'
            AND d.judgement_id IN (SELECT judgement_id FROM curation_decision WHERE id IN :ids)""",
            ids=[s.id for s in earlier],
        )
        return [Statement(Verdict.STATUS, anchor, value=value), *pins], earlier

    return decide(user, Action.STATUS, concept, propose, token, **fields)


def define(user: User, concept: int, text: str, token: str = "", **fields: Any) -> Judgement:
    """An empty text removes the definition."""

    def propose(version: int, members: list[Member]) -> Proposal:
        value = {"text": checked_text(text)}
        earlier = facts_of(version, [concept])[concept].of_kind(Verdict.DEFINITION)
        return [Statement(Verdict.DEFINITION, anchor_of(members), value=value)], earlier

    return decide(user, Action.DEFINE, concept, propose, token, **fields)


def add_note(user: User, concept: int, text: str, token: str = "", **fields: Any) -> Judgement:
    def propose(version: int, members: list[Member]) -> Proposal:
        if not (note := checked_text(text)):
            raise UserError(_("Write the note first."))
        return [Statement(Verdict.NOTE, anchor_of(members), value={"text": note})], []

    return decide(user, Action.NOTE, concept, propose, token, **fields)


def set_parent(user: User, concept: int, target: int, token: str = "", **fields: Any) -> Judgement:
    """A concept may have several parents."""

    def propose(version: int, members: list[Member]) -> Proposal:
        if is_a.would_close_a_cycle(version, concept, target):
            raise UserError(
                _("That concept is this one or lies under it, so it cannot be its parent.")
            )
        parent = anchor_of(terms_of(version, target))
        return [Statement(Verdict.NARROWER, anchor_of(members), parent)], []

    return decide(user, Action.PARENT, concept, propose, token, **fields)


def remove_parent(user: User, concept: int, target: int, token: str = "") -> Judgement:
    """The two stay apart. A parent that a source or a run gave is denied."""

    def propose(version: int, members: list[Member]) -> Proposal:
        parents = terms_of(version, target)
        concept_of = {member.term: member.concept for member in (*members, *parents)}
        stating = [
            s
            for s in load_component(version, [members[0].term]).standing
            if s.triple(concept_of.get) == (concept, IS_A, target) and not s.denies
        ]
        if (edge := edge_between(version, concept, IS_A, target)) is None:
            raise UserError(_("That is not a parent of this concept."))
        others = Decision.objects.filter(pk__in=[s.id for s in stating])
        if others.exclude(judgement__author=user).exists() and not user.is_admin:
            raise PermissionDenied(_("Only who set a parent, or an admin, can remove it."))
        proposed = [Statement(Verdict.DIFFERENT, s.left, s.right) for s in stating if s.is_a][:1]
        if edge.imports or edge.chance is not None or not proposed:
            is_a = RelationType.objects.get(name=IS_A)
            proposed.append(stating_triple(anchor_of(members), is_a, anchor_of(parents), False))
        return proposed, stating

    return decide(user, Action.UNPARENT, concept, propose, token)


def create_concept(
    user: User, text: str, type_name: str, definition: str = "", token: str = ""
) -> Judgement:
    """A candidate concept of one term, which is then marked wherever it is written."""
    with log.deciding(user) as version:
        if repeated := Judgement.objects.filter(token=token, author=user).first():
            return repeated
        [term] = store.ensure_terms([(checked_term(text), "")])
        known = store.load_members(version, terms=[term]).get(term)
        if known and known.concept:
            raise UserError(
                _("'{term}' is already a term of a concept. Search for it.").format(term=known.text)
            )
        proposed = [Statement(Verdict.IS_TERM, term, value=type_named(type_name).path)]
        if definition := checked_text(definition):
            proposed.append(Statement(Verdict.DEFINITION, term, value={"text": definition}))
        return log.record(version, user, Action.CREATE, proposed, token=token)
