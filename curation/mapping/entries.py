"""The entry that a mapping points to."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation.terminology.facts import NO_MATCH
from curation.verdicts import Statement, Verdict
from kg.errors import UserError
from kg.models import Source, VocabularyEntry

EXACT = "exact"
# Each says what the entry is to the concept.
MATCHES = {
    EXACT: gettext_noop("an exact match"),
    "broader": gettext_noop("the entry is broader"),
    "narrower": gettext_noop("the entry is narrower"),
    NO_MATCH: gettext_noop("no match"),
}


def vocabulary_of(pk: int) -> Source:
    found = Source.objects.visible().filter(pk=pk, kind=Source.Kind.VOCABULARY).first()
    if found is None:
        raise UserError(_("Choose one of the imported vocabularies."))
    return found


def heading(vocabulary: int, code: str) -> VocabularyEntry:
    """The first entry with this id."""
    code = code.replace("\x00", "").strip()
    entries = VocabularyEntry.objects.filter(vocabulary=vocabulary, added_by__finished=True)
    found = code and entries.filter(code__in=[code, code.upper()]).order_by("pk").first()
    if not found:
        raise UserError(
            _("{vocabulary} has no entry with the id '{code}'.").format(
                vocabulary=vocabulary_of(vocabulary), code=code
            )
        )
    return found


def stating(term: int, vocabulary: int, match: str, entry: VocabularyEntry | None) -> Statement:
    if match not in MATCHES or (match == NO_MATCH) != (entry is None):
        raise UserError(
            _("Choose an entry and one of: {choices}.").format(choices=", ".join(MATCHES))
        )
    about = {"code": entry.code, "label": entry.text} if entry else {"code": "", "label": ""}
    return Statement(
        Verdict.MAPPING, term, value={"vocabulary": vocabulary, "match": match} | about
    )
