"""Technologies: their lists of synonyms, and which of them a text mentions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db import IntegrityError
from django.utils.translation import gettext as _

from kg import database
from kg.errors import UserError
from kg.importing import checked_name
from kg.text.dictionary import Dictionary
from kg.text.keys import MAX_TERM_LENGTH, term_key, tidy
from patents.models import Technology
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

MAX_SYNONYMS = 500
_HYPHEN = re.compile("[-\u2010-\u2014\u2212\uff0d]")


def lists() -> dict[str, list[str]]:
    return dict(Technology.objects.values_list("name", "synonyms"))


def save(user: User, technology: Technology, name: str, synonyms: Iterable[str]) -> Technology:
    require(user, Role.CURATOR)
    technology.name = checked_name(name)
    technology.synonyms = list(dict.fromkeys(filter(None, map(tidy, synonyms))))
    longest = max(map(len, technology.synonyms), default=0)
    if not 0 < longest <= MAX_TERM_LENGTH or len(technology.synonyms) > MAX_SYNONYMS:
        message = _("Give 1 to %(count)d synonyms of at most %(length)d characters.")
        raise UserError(message % {"count": MAX_SYNONYMS, "length": MAX_TERM_LENGTH})
    try:
        with database.writing():
            technology.save()
    except IntegrityError:
        raise UserError(_("Another technology has this name.")) from None
    return technology


def delete(user: User, technology: Technology) -> None:
    require(user, Role.CURATOR)
    technology.delete()


class Finder:
    """Whole words, with hyphens and spaces alike."""

    def __init__(self, synonyms: Mapping[str, Sequence[str]]) -> None:
        self.names: dict[str, set[str]] = defaultdict(set)
        for name, own in synonyms.items():
            for synonym in own:
                self.names[term_key(_HYPHEN.sub(" ", synonym))].add(name)
        self.dictionary = Dictionary(self.names)

    def in_text(self, text: str) -> list[str]:
        found = self.dictionary.everywhere(_HYPHEN.sub(" ", text))
        return sorted({name for span in found for name in self.names[span.label]})
