"""Importing the articles of a PubMed query, or of a list of PMIDs."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from kg import jobs
from kg.errors import UserError
from kg.importing import checked_name
from kg.importing.corpora import import_texts
from kg.models import Job
from kg.readers import eutils
from kg.readers.texts import Text
from termloom.accounts.models import User


def create_fetch(name: str, query: str = "", pmids: str = "", author: User | None = None) -> Job:
    name, listed = checked_name(name), eutils.pmids_in(pmids)
    if bool(query.strip()) == bool(listed):
        raise UserError(_("Give either a query or PMIDs."))
    title = f"Import corpus {name} from PubMed"
    return jobs.create("import", title, fetch, author, name=name, query=query.strip(), pmids=listed)


def fetch(reporter: jobs.Reporter, name: str, query: str, pmids: list[str]) -> dict[str, Any]:
    def texts() -> Iterator[Text]:
        """Runs under the import lock, so two jobs together keep to the rate."""
        pubmed = eutils.PubMed(eutils.Account(**settings.TERMLOOM_NCBI), reporter.progress)
        yield from pubmed.fetch(pmids or pubmed.search(query))

    return import_texts(reporter, name, texts(), UserError("PubMed has no such article."))
