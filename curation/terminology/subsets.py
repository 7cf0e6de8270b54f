"""Named subsets of the concepts: from a filter, a branch of the hierarchy or a list."""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from curation import log
from curation.models import Assignment, Subset, SubsetMember
from curation.scope import Scope
from curation.terminology.table import Criteria, concepts_meeting
from kg import database
from kg.errors import UserError
from kg.graph import lookup
from kg.importing import checked_name
from kg.models import ConceptState, FormerTerm, Membership
from termloom.accounts.models import User

MAX_LISTED = 10_000
SHOWN_UNKNOWN = 10


def concepts_of(version: int, subset: Subset) -> set[int]:
    return set(Scope(subset.pk).states(version).values_list("concept", flat=True))


def concepts_listed(version: int, text: str) -> set[int]:
    """A line has a concept id, a vocabulary's id or a term, which must name exactly one concept."""
    lines = list(dict.fromkeys(filter(None, map(str.strip, text.replace("\x00", "").splitlines()))))
    if not 0 < len(lines) <= MAX_LISTED:
        raise UserError(_("Give 1 to {most:,} ids or terms, one a line.").format(most=MAX_LISTED))
    found, problems = set(), []
    for chunk in database.chunks(lines, 500):
        for line, matches in zip(chunk, lookup.look_up(version, chunk), strict=True):
            best = [match for match in matches if match.method == matches[0].method]
            if len(best) == 1:
                found.add(best[0].state.concept_id)
            else:
                problem = _("'{line}' ({count} concepts)") if best else _("'{line}' (no concepts)")
                problems.append(problem.format(line=line, count=len(best)))
    if problems:
        refusal = _("Each line has to name one concept, and {count:,} do not: {lines}.")
        raise UserError(
            refusal.format(count=len(problems), lines=", ".join(problems[:SHOWN_UNKNOWN]))
        )
    return found


def _add(subset: Subset, concepts: Collection[int]) -> None:
    new = set(concepts) - set(subset.members.values_list("concept", flat=True))
    database.insert(SubsetMember, "subset_id concept_id", ((subset.pk, c) for c in sorted(new)))


def create_subset(
    user: User, name: str, *, criteria: Criteria | None = None, concepts: Collection[int] = ()
) -> Subset:
    with log.deciding(user) as version:
        if Subset.objects.filter(name__iexact=(name := checked_name(name))).exists():
            raise UserError(_("There is a subset called {name} already.").format(name=name))
        if criteria is not None:
            concepts = concepts_meeting(version, criteria)
        if not concepts:
            raise UserError(_("That subset would be empty."))
        subset = Subset.objects.create(name=name, criteria=criteria, author=user)
        _add(subset, _known(version, concepts))
        return subset


def _known(version: int, concepts: Collection[int]) -> set[int]:
    states = ConceptState.objects.filter(version=version).values_list("concept", flat=True)
    found = {c for chunk in database.chunks(concepts) for c in states.filter(concept__in=chunk)}
    if found != set(concepts):
        raise UserError(_("A chosen concept has left the graph since the page was loaded."))
    return found


def change_subset(
    user: User, subset: Subset, add: Collection[int] = (), remove: Collection[int] = ()
) -> None:
    with log.deciding(user) as version:
        _add(subset, _known(version, add))
        for chunk in database.chunks(remove):
            terms = Membership.objects.filter(version=version, concept__in=chunk).values("term")
            live = ConceptState.objects.filter(version=version).values("concept")
            merged = FormerTerm.objects.filter(term__in=terms).exclude(concept__in=live)
            subset.members.filter(concept__in=merged.values("concept")).delete()
            subset.members.filter(concept__in=chunk).delete()


def drift(version: int, subset: Subset) -> tuple[set[int], set[int]]:
    """The concepts that an update would add, and those that it would remove."""
    if subset.criteria is None:
        return set(), set()
    now, wanted = concepts_of(version, subset), set(concepts_meeting(version, subset.criteria))
    return wanted - now, now - wanted


def update_subset(user: User, subset: Subset) -> None:
    """Make it hold what its filter or its branch gives now."""
    with log.deciding(user) as version:
        if subset.criteria is None:
            raise UserError(
                _("This subset was made from a list, so there is nothing to update from.")
            )
        change_subset(user, subset, *drift(version, subset))


def delete_subset(user: User, subset: Subset) -> None:
    with log.deciding(user):
        if subset.author != user and not user.is_admin:
            raise PermissionDenied(_("Only who made a subset, or an admin, can delete it."))
        if Assignment.objects.filter(subset=subset).exists():
            raise UserError(_("Work is assigned by this subset. Remove that assignment first."))
        if built := Subset.objects.filter(criteria__subset=subset.pk).first():
            raise UserError(
                _("The subset {subset} is filtered from this one. Delete that first.").format(
                    subset=built
                )
            )
        subset.delete()
