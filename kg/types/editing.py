"""The installation's types: adding one, and putting one under another."""

from collections.abc import Collection

from django.utils.translation import gettext

from kg.errors import UserError
from kg.graph import store
from kg.models import SemanticType
from kg.readers.files import is_text
from kg.readers.vocabularies.entries import MAX_TYPE_LENGTH
from kg.text.keys import tidy
from kg.types.scheme import BUILT_IN, UMLS_TYPES, Scheme
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

# 'Chemical' is a UMLS type, but a vocabulary that uses the word means a type of its own.
_BROADER = {
    name.casefold(): broad for name, broad in UMLS_TYPES.values() if name not in (broad, "Chemical")
}


def current_scheme() -> Scheme:
    return Scheme(SemanticType.objects.values_list("name", "broader__name"))


def spellings() -> dict[str, str]:
    """Each type's name by its folded form. A UMLS type id stands for that type's name."""
    umls = {key.casefold(): name for code, (name, _) in UMLS_TYPES.items() for key in (code, name)}
    return umls | {
        name.casefold(): name for name in SemanticType.objects.values_list("name", flat=True)
    }


def ensure_types(names: Collection[str]) -> None:
    """A new type with a UMLS name goes under its BIOS type."""
    known = SemanticType.objects.in_bulk(field_name="name")
    new = (
        SemanticType(name=name, broader=known.get(_BROADER.get(name.casefold(), "")))
        for name in names
    )
    SemanticType.objects.bulk_create(new, ignore_conflicts=True)


def save_type(user: User, name: str, broader: str = "") -> SemanticType:
    """Add a type, or move one that exists. Types nest one level deep."""
    require(user, Role.CURATOR)
    name = tidy(name)
    if not 0 < len(name) <= MAX_TYPE_LENGTH or not is_text(name + broader):
        raise UserError(
            gettext("A type's name is plain text of 1 to {most} characters.").format(
                most=MAX_TYPE_LENGTH
            )
        )
    with store.graph_lock():
        parent = SemanticType.objects.filter(name=broader, broader=None).first()
        if broader and parent is None:
            raise UserError(
                gettext("The broader type must be one that has no broader type itself.")
            )
        found, is_new = SemanticType.objects.get_or_create(
            name=spellings().get(name.casefold(), name)
        )
        if not is_new:
            require(user, Role.ADMIN)
        if parent and (found == parent or found.name in BUILT_IN or found.finer.exists()):
            raise UserError(
                gettext("'{name}' is a broad type, so it cannot go under '{parent}'.").format(
                    name=found, parent=parent
                )
            )
        found.broader = parent
        found.save()
    return found
