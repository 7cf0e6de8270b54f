import pytest
from django.core.management import CommandError, call_command

from kg import jobs
from kg.models import Document, Job
from kg.readers import eutils
from tests.kg.test_importing import command
from tests.mock_servers import EUtilities, serving

pytestmark = [pytest.mark.django_db, pytest.mark.once]
QUERY = "--query=gout[mh] & 痛风"


@pytest.fixture
def ncbi(settings, monkeypatch):
    monkeypatch.setattr(eutils, "FIRST_PAUSE_SECONDS", 0)
    entered = {str(n): f"{1900 + n % 3 * 60}/01/02" for n in range(1, 701)}
    with serving(EUtilities(entered)) as mock:
        settings.TERMLOOM_NCBI = {"url": mock.url, "email": "lab@example.org", "api_key": ""}
        yield mock
    assert mock.too_fast == 0


def test_a_query_is_fetched_in_pages_at_the_allowed_rate(ncbi, capsys):
    assert command(capsys, "import_pubmed", QUERY, "--name=gout")["added"] == 700
    assert [len(each["id"].split(",")) for each in ncbi.requests[1:]] == [200, 200, 200, 100]
    assert Document.objects.get(identifier="700").text == "Article 700."


def test_more_than_one_search_lists_is_found_by_dates(ncbi, settings, capsys):
    ncbi.most, settings.TERMLOOM_NCBI["api_key"] = 233, "key"
    result = command(capsys, "import_pubmed", QUERY, "--name=gout")
    assert (result["added"], result["skipped"]) == (699, {"found but not listed by PubMed": 1})


def test_the_page_takes_pmids_as_typed_and_outlasts_mishaps(ncbi, admin, signed_in):
    ncbi.mishaps = [(502, ""), (200, "<PubmedArticleSet><PubmedArticle>"), (429, "")]
    signed_in(admin).post("/sources/pubmed/", {"name": "x", "pmids": "PMID: 7, 8;\r\n7 9999"})
    result = jobs.execute(Job.objects.get())
    assert (result["added"], result["skipped"]) == (2, {"not in PubMed": 1})


@pytest.mark.parametrize(
    ("mishaps", "message"),
    [
        ([], "PubMed has no such article"),
        ([(400, "key")], r"refused the request \(400\). Check NCBI_API_KEY"),
        ([(200, "<eSearchResult><ERROR>Failed</ERROR></eSearchResult>")] * 5, "5 attempts.*Failed"),
        ([(200, "<eSearchResult><Count>9000000</Count></eSearchResult>")], "baseline files"),
    ],
)
def test_a_failure_names_its_cause_and_not_the_key(mishaps, message, ncbi, settings):
    ncbi.mishaps, settings.TERMLOOM_NCBI["api_key"] = list(mishaps), "hidden"
    with pytest.raises(CommandError, match=message) as raised:
        call_command("import_pubmed", query="nothing", name="x")
    assert "hidden" not in str(raised.value) and not Document.objects.exists()


def test_a_list_with_something_else_is_refused(write):
    with pytest.raises(CommandError, match="'PMC5' is not a PMID"):
        call_command("import_pubmed", pmids=write("ids.txt", "PMID\n7\nPMC5\n"), name="x")
