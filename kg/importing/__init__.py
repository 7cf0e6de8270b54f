"""Starting an import."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from kg import jobs
from kg.errors import UserError
from kg.importing.corpora import import_corpus
from kg.importing.triples import import_triples
from kg.importing.vocabularies import import_vocabulary
from kg.models import Job, Source
from kg.readers.vocabularies.entries import MAX_TYPE_LENGTH
from kg.text.keys import tidy
from termloom.accounts.models import User

MAX_NAME_LENGTH = 100
IMPORTERS: dict[str, Any] = {
    Source.Kind.CORPUS: import_corpus,
    Source.Kind.VOCABULARY: import_vocabulary,
    Source.Kind.TRIPLES: import_triples,
}


def checked_name(name: str) -> str:
    if not 0 < len(tidy(name)) <= MAX_NAME_LENGTH:
        raise UserError(_("A name must have 1 to {most} characters.").format(most=MAX_NAME_LENGTH))
    return tidy(name)


def create_import(
    kind: str, name: str, files: Sequence[str], author: User | None = None, **options: Any
) -> Job:
    name = checked_name(name)
    if len(options.get("default_type", "")) > MAX_TYPE_LENGTH:
        raise UserError(
            _("A type may have at most {most} characters.").format(most=MAX_TYPE_LENGTH)
        )
    title = f"Import {kind} {name}"
    return jobs.create("import", title, IMPORTERS[kind], author, name=name, files=files, **options)
