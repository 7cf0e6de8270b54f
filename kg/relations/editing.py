"""The installation's relation types: finding one by name, adding one, and changing its ends."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from kg.errors import UserError
from kg.graph import store
from kg.graph.identifiers import slug
from kg.models import RelationType, SemanticType
from kg.readers.files import is_text
from kg.relations.scheme import GROUPS, IS_A, MAX_NAME_LENGTH, folded
from kg.text.keys import tidy
from termloom.accounts.access import require
from termloom.accounts.models import Role, User


def wordings() -> dict[str, tuple[RelationType, bool]]:
    """By folded wording: the type, and whether the wording is its reverse."""
    types = RelationType.objects.visible()
    backwards = {
        folded(wording): (each, not each.is_symmetric)
        for each in types
        for wording in (each.reverse, f"reverse {each.name}", f"inverse {each.name}")
    }
    return backwards | {folded(each.name): (each, False) for each in types}


def relation_named(wording: str) -> tuple[RelationType, bool]:
    if (found := wordings().get(folded(wording))) is None:
        names = RelationType.objects.visible().values_list("name", flat=True)
        raise UserError(
            _("Choose one of the relations: {choices}.").format(choices=", ".join(names))
        )
    return found


def end_choices() -> list[str]:
    return [*GROUPS, *SemanticType.objects.filter(broader=None).values_list("name", flat=True)]


def checked_name(name: str) -> str:
    if not folded(name) or len(tidy(name)) > MAX_NAME_LENGTH or not is_text(name):
        raise UserError(
            _("A relation's name is plain text of 1 to {most} characters.").format(
                most=MAX_NAME_LENGTH
            )
        )
    return tidy(name)


def save_relation_type(
    user: User, name: str, reverse: str = "", heads: Sequence[str] = (), tails: Sequence[str] = ()
) -> RelationType:
    """Add a type; an admin may also change one. It is symmetric if `reverse` is its name."""
    require(user, Role.CURATOR)
    name, reverse = checked_name(name), reverse.strip() and checked_name(reverse)
    if unknown := sorted({*heads, *tails} - set(end_choices())):
        raise UserError(
            _("'{name}' is neither a broad semantic type nor a group of them.").format(
                name=unknown[0]
            )
        )
    with store.graph_lock():
        known = wordings()
        found, is_reversed = known.get(folded(name)) or (RelationType(name=name), False)
        is_symmetric = folded(reverse) == folded(name)
        taken = {slug(each.name).lower() for each in RelationType.objects.exclude(pk=found.pk)}
        is_taken = known.get(folded(reverse), (found,))[0] is not found
        if is_reversed or is_taken or slug(name).lower() in taken:
            raise UserError(_("Another relation, or its reverse, already has that name."))
        if found.pk:
            require(user, Role.ADMIN)
            if reverse and is_symmetric != found.is_symmetric:
                raise UserError(_("Whether a relation is symmetric cannot be changed."))
        found.reverse = (
            found.name if is_symmetric else reverse or found.reverse or f"reverse {name}"
        )
        found.heads, found.tails = sorted(set(heads)), sorted(set(tails))
        if found.is_symmetric and found.heads != found.tails:
            raise UserError(_("A symmetric relation has the same types at both ends."))
        if found.name == IS_A and (heads or tails):
            raise UserError(_("'is a' always joins concepts of one group of types."))
        found.save()
    return found
