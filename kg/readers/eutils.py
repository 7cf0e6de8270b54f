"""PubMed through NCBI's E-utilities, within their limits on rate and results."""

import io
import re
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from itertools import batched
from pathlib import PurePosixPath
from typing import NamedTuple

from kg.errors import BadFile, UserError
from kg.readers import reports, xml
from kg.readers.corpora import pubmed
from kg.readers.files import InputFile
from kg.readers.texts import Text

MAX_ARTICLES = 200_000
# PubMed lists no more of one search, whatever the paging.
IDS_PER_SEARCH = 9_999
IDS_PER_FETCH = 200
REQUESTS_A_SECOND, REQUESTS_A_SECOND_WITH_KEY = 3, 10
ATTEMPTS, FIRST_PAUSE_SECONDS, TIMEOUT_SECONDS = 5, 1.0, 120
EARLIEST = date(1780, 1, 1)
_TOO_MANY = f"Over {MAX_ARTICLES:,} are better imported from PubMed's baseline files."


class Account(NamedTuple):
    url: str
    email: str = ""
    api_key: str = ""


def pmids_in(text: str) -> list[str]:
    words = re.findall(r"[^\s,;\"]+", re.sub(r"(?i)PMIDs?:?", " ", text))
    if wrong := [word for word in words if not re.fullmatch(r"[1-9][0-9]{0,8}", word)]:
        raise UserError(f"'{wrong[0]:.40}' is not a PMID.")
    if len(words) > MAX_ARTICLES:
        raise UserError(f"The list has {len(words):,} PMIDs. {_TOO_MANY}")
    return list(dict.fromkeys(words))


class PubMed:
    def __init__(self, account: Account, progress: Callable[[int, int], None]) -> None:
        self.account, self.progress, self.free_at = account, progress, 0.0

    def search(self, query: str) -> list[str]:
        count, ids = self._search(query)
        if count > MAX_ARTICLES:
            raise UserError(f"The query finds {count:,} articles. {_TOO_MANY}")
        if count > len(ids):
            ids = list(self._by_dates(query, EARLIEST, date.today() + timedelta(days=366)))
            reports.skip("found but not listed by PubMed", max(count - len(ids), 0))
        return list(dict.fromkeys(ids))

    def fetch(self, pmids: Sequence[str]) -> Iterator[Text]:
        for done, some in enumerate(batched(pmids, IDS_PER_FETCH, strict=False)):
            self.progress(done * IDS_PER_FETCH, len(pmids))
            texts = self._ask("efetch", _articles, id=",".join(some), retmode="xml")
            reports.skip("not in PubMed", len(set(some) - {text.identifier for text in texts}))
            yield from texts

    def _by_dates(self, query: str, first: date, last: date) -> Iterator[str]:
        """Halves the days on which records entered PubMed until each part can be listed."""
        self.progress(0, 0)
        days = {"mindate": f"{first:%Y/%m/%d}", "maxdate": f"{last:%Y/%m/%d}", "datetype": "edat"}
        count, ids = self._search(query, **days)
        if count <= len(ids) or first == last:
            yield from ids
        else:
            middle = first + (last - first) // 2
            yield from self._by_dates(query, first, middle)
            yield from self._by_dates(query, middle + timedelta(days=1), last)

    def _search(self, query: str, **days: str) -> tuple[int, list[str]]:
        return self._ask("esearch", _found, term=query, retmax=str(IDS_PER_SEARCH), **days)

    def _ask[Result](self, tool: str, read: Callable[[InputFile], Result], **data: str) -> Result:
        import requests

        url, email, key = self.account
        data |= {"db": "pubmed", "tool": "termloom", "email": email, "api_key": key}
        gap = 1 / (REQUESTS_A_SECOND_WITH_KEY if key else REQUESTS_A_SECOND)
        for attempt in range(ATTEMPTS):
            time.sleep(max(self.free_at - time.monotonic(), 0))
            try:
                # POST keeps the key out of messages and logs.
                sent = {name: value for name, value in data.items() if value}
                reply = requests.post(f"{url}/{tool}.fcgi", sent, timeout=TIMEOUT_SECONDS)
                self.free_at = time.monotonic() + gap
                if 400 <= reply.status_code < 500 and reply.status_code != 429:
                    hint = " Check NCBI_API_KEY." if key else ""
                    raise UserError(f"PubMed refused the request ({reply.status_code}).{hint}")
                reply.raise_for_status()
                opener = partial(io.BytesIO, reply.content)
                return read(InputFile("PubMed's reply", PurePosixPath(), opener))
            except (requests.RequestException, BadFile) as error:
                cause = str(error) if isinstance(error, BadFile) else type(error).__name__
                self.free_at = time.monotonic() + gap + FIRST_PAUSE_SECONDS * 2**attempt
        raise UserError(f"PubMed did not answer in {ATTEMPTS} attempts ({cause}). Try again later.")


def _found(reply: InputFile) -> tuple[int, list[str]]:
    for result in xml.elements(reply, "eSearchResult"):
        if problem := result.findtext("ERROR"):
            raise reply.error(None, problem)
        if (count := result.findtext("Count", "")).isdecimal():
            return int(count), [each.text for each in result.findall("IdList/Id")]
    raise reply.error(None, "it is no search result")


def _articles(reply: InputFile) -> list[Text]:
    return list(pubmed.read_xml(reply))
