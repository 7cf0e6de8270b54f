import gzip

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from curation import log, queue
from curation.models import Decision, ImportedMapping, Judgement, Queue, ReviewItem
from curation.sssom import reading
from curation.sssom.importing import create_sssom_import, create_withdrawal
from curation.synonyms import edits
from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.graph.ledger import curie
from kg.models import Job
from kg.readers.unpacking import read_all
from tests.curation.exports.vocabulary import BARE, import_vocabularies, publish_listed
from tests.graphs import answer, concept, groups, is_a_links, subject, term

HEADER = "subject_id subject_label predicate_id predicate_modifier object_id object_label"
SAME, DIFFERENT = ("skos:exactMatch", ""), ("skos:exactMatch", "Not")
GOUT = ("mesh:D1", "", *SAME, "HP:1", "")
GOITRE = ("MESH:D1", "", *DIFFERENT, "MESH:D2", "struma")
ACUTE = ("", "acute gout", "skos:broadMatch", "", "MESH:D1", "")


def table(*rows, header=HEADER):
    return "".join("\t".join(row) + "\n" for row in [header.split(), *rows])


@pytest.fixture(autouse=True)
def graph(db, write):
    import_vocabularies(write)
    publish_listed()


@pytest.fixture
def load(write, curator):
    def run(*rows, mode="decisions", user=curator, header=HEADER, **options):
        path = write("mappings.sssom.tsv", table(*rows, header=header))
        return jobs.execute(create_sssom_import(user, [path], mode, **options))

    return run


def state():
    models = (Judgement, Decision, ImportedMapping, ReviewItem)
    return groups(), waiting(), [model.objects.count() for model in models]


def waiting():
    return queue.open_count("synonym", store.live_version_id())


def standing():
    decisions = Decision.objects.filter(status="standing", derived=False)
    return set(decisions.values_list("left__text", "verdict", "right__text"))


def decide_some(curator, colleague):
    answer(curator, "gout", "same", "podagra", comment='old\tname,\n"Greek"')
    answer(colleague, "gout", "same", "podagra")
    answer(curator, "acute gout", "narrower", "gouty arthritis")
    answer(curator, "gout", "narrower", "arthritis")
    answer(curator, BARE[1], "different", BARE[2])
    edits.split(curator, concept("goitre"), [term("struma")])


@pytest.mark.once
def test_the_sssom_library_reads_and_validates_the_export(curator, colleague, tmp_path):
    from sssom.constants import SchemaValidationType
    from sssom.parsers import parse_sssom_table
    from sssom.validators import validate

    decide_some(curator, colleague)
    call_command("export_feedback", output=str(tmp_path))
    found = parse_sssom_table(tmp_path / "synonyms.sssom.tsv")
    validate(found, [SchemaValidationType.JsonSchema, SchemaValidationType.PrefixMapCompleteness])
    rows = found.df.fillna("").set_index("subject_label", drop=False)
    columns = [*HEADER.split(), "reviewer_label"]
    assert set(rows[columns].itertuples(index=False, name=None)) == {
        ("MeSH:D1", "gout", *SAME, "HP:1", "podagra", "curator|colleague"),
        ("MeSH:D1", "gouty arthritis", "skos:narrowMatch", "", "", "acute gout", "curator"),
        ("MeSH:D1", "gout", "skos:broadMatch", "", "MeSH:D3", "arthritis", "curator"),
        ("", f"'{BARE[1]}", *DIFFERENT, "", BARE[2], "curator"),
        ("", "struma", *DIFFERENT, "", "goitre", "curator"),
    }
    assert list(rows.loc["struma", ["subject_type", "object_type"]]) == ["rdfs literal"] * 2


def test_an_export_imports_as_the_decisions_that_it_came_from(curator, colleague, admin, tmp_path):
    decide_some(curator, colleague)
    call_command("export_feedback", output=str(tmp_path))
    files, before = [str(tmp_path / "synonyms.sssom.tsv")], (groups(), standing())
    assert jobs.execute(create_sssom_import(admin, files, "decisions"))["already_decided"] == 5
    for judgement in Judgement.objects.order_by("-pk"):
        log.undo(admin, judgement.pk)
    call_command("import_sssom", *files, mode="decisions", user="admin")
    turned = {("struma", "different", "goitre"), ("goitre", "different", "struma")}
    assert groups() == before[0] and standing() ^ before[1] == turned
    call_command("export_feedback", output=str(tmp_path))
    again = list(read_all(files, reading.read))
    assert [row.reviewers for row in again if row.object.id == "HP:1"] == [["curator", "colleague"]]


def test_decisions_change_the_graph_once_whoever_repeats_the_import(load, colleague):
    rows = [("", "urate attack", *DIFFERENT, "MESH:D2", ""), GOUT, GOITRE, ACUTE]
    rows.append(("", "urate attack", *SAME, "MESH:D1", ""))
    assert load(*rows)["in_effect"] == 5
    assert ["gout", "gouty arthritis", "podagra", "urate attack"] in groups()
    assert ("gout", "different", "struma") in standing()
    assert is_a_links() == [(concept("acute gout"), concept("gout"))]
    log.undo(Judgement.objects.last().author, Judgement.objects.last().pk)
    before = state()
    assert load(*rows)["imported_before"] == load(*rows, user=colleague)["imported_before"] == 5
    assert state() == before


def test_an_import_is_one_rater_and_a_contradiction_waits(load, colleague):
    answer(colleague, "gout", "different", "podagra")
    assert load(GOUT)["waiting_for_an_adjudicator"] == 1
    Queue.objects.update(raters=2)
    assert load(GOITRE)["waiting_for_other_raters"] == 1
    reworded = ("", "struma", *DIFFERENT, "", "gout")
    assert load(reworded, user=colleague)["already_decided"] == 1
    assert standing() == {("gout", "different", "podagra")}


def test_rows_that_cannot_be_imported_are_counted_and_located(load, curator):
    edits.reject(curator, concept("acute gout"), [term("acute gout")])
    answer(curator, "gout", "different", "podagra")
    before = state()
    result = load(
        ("OMIM:D1", "", *SAME, "HP:1", ""),
        ("", "unheard of", *SAME, "XX:1", "gout"),
        ("", "unheard of", *DIFFERENT, "HP:1", ""),
        ("", "cold", *SAME, "HP:1", ""),
        ("", "acute gout", *SAME, "HP:1", ""),
        ("MESH:D1", "", "skos:closeMatch", "", "HP:1", ""),
        ("MESH:D1", "", "skos:broadMatch", "Not", "HP:1", ""),
        ("MESH:D1", "", *SAME, "", "Gout"),
        GOUT,
    )
    assert sorted(result["left_out"].values()) == [1] * 7 + [2] and state() == before
    assert any("several meanings, such as mappings.sssom.tsv, line 5" in n for n in result["notes"])


def test_ids_are_found_by_concept_by_label_and_by_the_files_own_prefix(write, curator):
    merged = curie(concept("podagra"))
    answer(curator, "gout", "same", "podagra")
    rows = [(merged, "podagra", *DIFFERENT, "msh:D2", "Goitre"), ("NCI:C3", "", *SAME, "", "chill")]
    head = "# title: a: b\n# curie_map:\n#   NCI: http://purl.obolibrary.org/obo/NCIT_\n# x: y\n"
    call_command(
        "import_sssom", write("m.tsv", head + table(*rows)), mode="decisions", user="curator"
    )
    assert ("goitre", "different", "podagra") in standing()
    assert Decision.objects.get(right__text="chill").left.sense == "NCIT:C3"


def test_the_least_confidence_leaves_out_only_rows_that_state_less(load):
    rows = [(*GOUT, "0,4"), (*GOITRE, "0.9"), (*ACUTE, "")]
    result = load(*rows, header=f"{HEADER} confidence", min_confidence=0.5)
    assert (result["in_effect"], result["left_out"]) == (2, {"rows below the least confidence": 1})


def test_pairs_to_review_change_nothing_and_outlast_reruns(load, curator, signed_in):
    before = groups()
    rows = [GOUT, ("XX:1", "goitre", "skos:closeMatch", "", "MESH:D3", "")]
    rows.append(("", "gout", *SAME, "", "gouty arthritis"))
    result = load(*rows, mode="review", user=None)
    assert (result["to_review"], result["already_settled"], waiting()) == (2, 1, 2)
    once = state()
    assert load(*rows, mode="review")["imported_before"] == 3
    assert state() == once and groups() == before
    answer(curator, "goitre", "different", "arthritis")
    for _ in range(3):
        publish_listed()
    page = signed_in(curator).get("/review/", {"band": "imported"})
    assert [card.subject for _, card in page.context["cards"]] == [subject("gout", "podagra")]
    assert waiting() == 1 and "Imported as a synonym from mappings.sssom.tsv" in page.text


@pytest.mark.parametrize("mode", ["review", "decisions"])
def test_an_import_can_be_withdrawn_and_made_again(load, mode, curator, colleague):
    before = groups()
    first = load(GOUT, GOITRE, ACUTE, mode=mode)
    job = Job.objects.get(kind="sssom")
    with pytest.raises(PermissionDenied):
        create_withdrawal(colleague, job)
    assert jobs.execute(create_withdrawal(curator, job)) == {"withdrawn": 3}
    assert (groups(), standing(), waiting(), ReviewItem.objects.count()) == (before, set(), 0, 0)
    assert load(GOUT, GOITRE, ACUTE, mode=mode) == first


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id\tterm\nD1\tgout\n", "no line names the column predicate_id"),
        (table(), "no mappings found"),
        (table(GOUT, ("", "", *SAME, "HP:1", "")), "line 3: it needs a subject_id"),
        (table(GOUT, (*GOUT[:3], "No", *GOUT[4:])), "line 3: predicate_modifier is 'Not' or"),
        (table(GOUT, (*GOUT, "extra")), "line 3: it has more cells"),
        (table((*GOUT, "75"), header=f"{HEADER} confidence"), "line 2: confidence is a number"),
        ("#curie_map:\n#  - [\n" + table(GOUT), "curie_map is not YAML"),
    ],
)
def test_a_bad_file_says_where_and_imports_nothing(write, curator, content, message):
    with pytest.raises(CommandError, match=message):
        call_command("import_sssom", write("bad.tsv", content), mode="decisions", user="curator")
    assert not Judgement.objects.exists()


def test_a_table_saved_by_a_spreadsheet_reads_the_same(write):
    def read(name, content):
        return [row[:3] for row in read_all([write(name, content)], reading.read)]

    plain = "#curie_map:\n#  HP: http://purl.obolibrary.org/obo/HP_\n" + table(GOUT, GOITRE, ACUTE)
    saved = plain.replace("\t", ";").replace("map:\n", "map:;;;\n").replace("\n", "\r\n")
    assert read("a.tsv", plain) == read("b.csv.gz", gzip.compress(saved.encode("utf-8-sig")))


def test_decisions_need_a_curator(viewer, signed_in):
    with pytest.raises(UserError, match="--user"):
        create_sssom_import(None, [], "decisions")
    with pytest.raises(CommandError, match="no curator or admin named"):
        call_command("import_sssom", "any.tsv", user="viewer")
    assert signed_in(viewer).post("/tools/sssom/").status_code == 403


def test_the_page_imports_and_withdraws(curator, signed_in, worker):
    client, upload = signed_in(curator), SimpleUploadedFile("m.tsv", table(GOUT).encode())
    client.post("/tools/sssom/", {"files": upload, "mode": "decisions", "min_confidence": ""})
    assert len(worker()["rows"]) == 1
    client.post(f"/jobs/{Job.objects.get(kind='preview').pk}/confirm/")
    assert worker()["in_effect"] == 1
    url = f"/tools/sssom/{Job.objects.get(kind='sssom').pk}/withdraw/"
    assert url in client.get("/tools/sssom/").text
    client.post(url)
    assert worker() == {"withdrawn": 1} and url not in client.get("/tools/sssom/").text


def test_other_tools_files_are_read(public_data):
    folder = public_data / "formats" / "sssom"
    ncit = next(read_all([folder / "ncit_icd10_2017.sssom.tsv"], reading.read))
    assert (ncit.subject.alias, ncit.verdict) == ("NCIT:C9335", "broader")
    _, mouse, *_ = read_all([folder / "mp_hp_example_embedded.sssom.tsv"], reading.read)
    assert (mouse.object.id, mouse.verdict, mouse.confidence) == ("HP:0030012", "same", 0.75)
