"""One action on many concepts. Each concept gets a judgement of its own."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation import log
from curation.mapping.answers import map_concept
from curation.mapping.entries import EXACT, vocabulary_of
from curation.mapping.queueing import best_offers
from curation.models import Judgement
from curation.synonyms.edits import retyping
from curation.terminology import editing
from curation.terminology.facts import facts_of
from curation.terms.candidates import type_named
from kg import database, jobs
from kg.errors import UserError
from kg.graph import lookup
from kg.graph.members import STATUSES
from kg.models import ConceptState, Job
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

# So many share a transaction and an Undo. More than that are a job's work.
CONCEPTS_AT_ONCE = 100
ACTIONS = {
    "approved": "Approve",
    "deprecated": "Deprecate",
    "candidate": "Make candidates",
    "retype": "Set the type",
    "accept": "Accept the first suggestion as an exact match",
}
Act = Callable[[ConceptState], Judgement | None]


def _acting(user: User, action: str, value: str, version: int, ids: list[int], batch: str) -> Act:
    """It gives None for a concept that needs no change."""
    if action in STATUSES:
        return lambda state: (
            editing.set_status(user, state.concept_id, action, batch=batch)
            if state.status != action
            else None
        )
    if action == "retype":
        return lambda state: (
            editing.decide(
                user,
                Judgement.Action.RETYPE,
                state.concept_id,
                lambda _version, members: (retyping(members, [value]), []),
                batch=batch,
            )
            if state.types != [value]
            else None
        )
    offers, facts = best_offers(version, int(value), ids), facts_of(version, ids)

    def accept(state: ConceptState) -> Judgement | None:
        concept = state.concept_id
        if concept in offers and all(m.vocabulary != int(value) for m in facts[concept].mappings):
            return map_concept(user, concept, int(value), EXACT, offers[concept][0], batch=batch)
        return None

    return accept


def _check(user: User, action: str, value: str, concepts: Sequence[int]) -> None:
    require(user, Role.CURATOR)
    if action not in ACTIONS:
        raise UserError(_("That is not one of the actions."))
    if not concepts:
        raise UserError(_("Tick at least one concept first."))
    if action == "retype" and type_named(value).broader:
        raise UserError(_("Choose a broad type."))
    if action == "accept":
        vocabulary_of(int(value) if value.isascii() and value.isdecimal() else 0)


def act(
    user: User, action: str, value: str, concepts: Sequence[int], token: str = ""
) -> Job | dict[str, int]:
    """Does it and gives the counts, or for many concepts gives a job to be queued.

    `value` is a type's name or a vocabulary's id. Twice with one token is the same as once.
    """
    _check(user, action, value, concepts)
    arguments: dict[str, Any] = {"action": action, "value": value, "concepts": list(concepts)}
    arguments["token"] = token or log.new_token()
    if len(concepts) > CONCEPTS_AT_ONCE:
        title = f"{ACTIONS[action]}: {len(concepts):,} concepts"
        return jobs.create("bulk", title, act_in_job, user, **arguments)
    return _act(user, lambda done, total: None, **arguments)


def act_in_job(reporter: jobs.Reporter, **arguments: Any) -> dict[str, Any]:
    assert reporter.job.author
    reporter.step(gettext_noop("Deciding"))
    return _act(reporter.job.author, reporter.progress, **arguments)


def _act(
    user: User,
    progress: Callable[[int, int], None],
    action: str,
    value: str,
    concepts: list[int],
    token: str,
) -> dict[str, int]:
    counts = Counter(changed=0, unchanged=0)
    for number, chunk in enumerate(database.chunks(dict.fromkeys(concepts), CONCEPTS_AT_ONCE)):
        progress(counts.total(), len(concepts))
        batch, changed = f"{token[:32]}#{number}", 0
        with log.deciding(user) as version:
            if not log.is_recorded(batch):
                perform = _acting(user, action, value, version, chunk, batch)
                changed = sum(bool(perform(s)) for s in lookup.states_of(version, chunk).values())
        counts.update(changed=changed, unchanged=len(chunk) - changed)
        database.let_others_write()
    return dict(counts)
