import pytest
from django.core.management import call_command

from kg import jobs
from kg.errors import BadFile
from kg.importing import create_import
from kg.models import Document, Import, Job, Source
from patents import register
from patents.models import Publication
from tests.api.calls import Caller
from tests.patents import samples
from tests.patents.samples import import_patents

pytestmark = pytest.mark.django_db
HEADER = "number,application,date,ipc,abstract,claims\n"
A = "CN109000001A,,2018-01-01,A61K,As filed.,\n"
B = "CN109000001B,,2020-01-01,C12Q,As granted.,\n"


def listed(name="patents"):
    documents = Document.objects.listed(corpus__name=name)
    return dict(documents.values_list("identifier", "text"))


def facts(number):
    stored = register.stored(Source.objects.get(name="patents").pk)[0]
    return register.Applications(stored).facts(number)


@pytest.mark.parametrize("imports", [[A + B], [B + A], [A, B], [B, A], [B, A, B, A]])
def test_an_application_counts_once_in_any_order(imports, write):
    for rows in imports:
        import_patents(write("a.csv", HEADER + rows))
    assert listed() == {"CN109000001A": "As filed."}
    found = facts("CN109000001B")
    assert (found.date.year, found.codes) == (2018, ("A61K", "C12Q"))


def test_the_application_number_joins_publications_that_are_numbered_apart(write):
    rows = 'US20150000001A1,"US14/123,456",,,One.,\nUS9000001B2,US 201414123456 A,,,Two.,\n'
    result = import_patents(write("a.csv", HEADER + rows + "US9000002B2,,,,Three.,"))
    assert set(listed()) == {"US20150000001A1", "US9000002B2"}
    assert result["skipped"] == {"further publications or copies of an application": 1}


def test_a_fuller_or_corrected_text_takes_the_place_of_the_old_one_for_good(write):
    first = write("a.csv", HEADER + A)
    import_patents(first)
    import_patents(write("b.csv", HEADER + A.replace("filed", "corrected")))
    import_patents(first)
    assert listed() == {"CN109000001A": "As corrected."}
    assert import_patents(write("page.html", samples.PAGE))["revised_or_deleted"] == 1
    import_patents(first)
    assert set(listed()) == {"CN109000001B"} and Document.objects.count() == 3


def test_importing_again_changes_nothing(write):
    files = write("a.jsonl", samples.jsonl()), write("b.csv", samples.SEARCH_RESULTS)
    assert import_patents(*files)["added"] == 4
    assert import_patents(*files)["added"] == 0
    assert (Import.objects.count(), Publication.objects.count()) == (1, 4)


@pytest.mark.parametrize("order", [1, -1])
def test_search_results_describe_texts_that_come_before_or_after_them(order, write):
    files = write("7_CN109000002A-plain.txt", "正 文。\n\n"), write("a.csv", samples.SEARCH_RESULTS)
    results = [import_patents(file) for file in files[::order]]
    assert listed() == {"CN109000002A": "正文。"}
    assert (facts("CN109000002A").title, facts("CN109000002A").date.year) == ("A kit", 2019)
    assert results[1].get("texts_described") or results[0]["waiting_for_text"]


def test_a_text_that_came_another_way_is_described_and_never_replaced(write):
    jobs.execute(create_import("corpus", "patents", [write("CN109000001B.txt", "As  saved.")]))
    import_patents(write("a.csv", HEADER + A), write("page.html", samples.PAGE))
    assert listed() == {"CN109000001B": "As  saved."}
    assert facts("CN109000001B").assignees == ("Maker Ltd",)


def test_any_import_of_a_corpus_knows_patents_and_keeps_their_facts(write):
    files = [write("page.html", samples.PAGE), write("a.csv", HEADER + A), write("n.txt", "Notes.")]
    assert jobs.execute(create_import("corpus", "patents", files))["added"] == 2
    assert set(listed()) == {"CN109000001B", "n"}
    assert facts("CN109000001B").date.year == 2018


def test_the_command_filters_by_the_codes_of_all_files(write, capsys):
    texts = [write(f"CN10900000{n}A.txt", f"Text {n}.") for n in range(1, 5)]
    codes = write(
        "z.csv", "number,ipc\nCN109000001B,A61K\nCN109000002A,A61K;Y02A\nCN109000003A,F16C"
    )
    call_command("import_patents", *texts, codes, "--name=patents", "--preset=BC")
    assert set(listed()) == {"CN109000001A"}
    printed = capsys.readouterr().out
    for reason in ("an excluded code", "no code to keep", "no known code"):
        assert f"patents with {reason}: 1" in printed


def test_a_filter_that_passes_nothing_leaves_no_corpus(write):
    assert import_patents(write("a.csv", HEADER + A), keep="H04")["documents"] == 0
    assert not Source.objects.exists()


def test_nothing_remains_of_an_import_that_fails(write, monkeypatch):
    import_patents(write("b.csv", HEADER + B))
    with pytest.raises(BadFile):
        import_patents(write("a.csv", HEADER + A), write("bad.csv", HEADER + ",,,,No number.,"))
    monkeypatch.setattr("kg.importing.corpora._list_in_corpus", lambda *given: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        import_patents(write("a.csv", HEADER + A))
    assert set(listed()) == {"CN109000001B"} and Publication.objects.count() == 1


def test_a_preview_counts_codes_and_can_be_filtered_again(admin):
    api, files = Caller(admin), [("a.jsonl", samples.jsonl())]
    job = api.carry_out("import_patents", files=files, name="patents", preview=True)
    assert job["result"]["codes"] == [["A61K", 2], ["C12Q", 2]] and not Source.objects.exists()
    result = api.carry_out("filter_patents", job["id"], keep="C12Q", exclude="A61")["result"]
    assert (result["documents"], result["kept_codes"]) == (1, [["C12Q", 1]])
    assert api.refusal("filter_patents", job["id"], keep="genes")[0] == 422
    api.carry_out("confirm_import", job["id"])
    assert set(listed()) == {"CN109000001A"} and Job.objects.count() == 1
