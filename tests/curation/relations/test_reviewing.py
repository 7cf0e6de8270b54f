import openpyxl
import pytest
from django.urls import reverse

from curation import adjudication, history, log, queue
from curation.answering import Details
from curation.kinds import encoded, statements_for
from curation.leading import stream
from curation.models import Judgement
from curation.sheets import applying, writing
from curation.sheets.reading import read_sheet
from curation.synonyms import edits
from curation.terminology import editing
from curation.triples import listing
from curation.triples.answers import relate
from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.graph.ledger import curie
from tests import gold_sets, graphs, triples
from tests.graphs import concept, is_a_links, term
from tests.triples import PREDICTED, answer, graph

COLCHICINE, ASPIRIN, HEPARIN = PREDICTED


def open_items():
    return queue.open_count("relation", store.live_version_id())


def test_each_answer_changes_the_graph_at_once_and_undo_takes_it_back(curator):
    before = graph()
    assert set(before.values()) == {"predicted"} and (len(before), open_items()) == (2, 3)
    made = [
        answer(curator, COLCHICINE, "correct"),
        answer(curator, ASPIRIN, "wrong"),
        answer(curator, HEPARIN, "other", relation="may cause"),
    ]
    assert graph() == dict.fromkeys(
        ["colchicine may treat gout", "heparin may cause bleeding"], "curated"
    )
    assert open_items() == 0
    said = [line.decisions[0][1] for line in history.lines(Judgement.objects.all(), curator, 3)]
    assert said == ["may cause", "not “may treat”", "may treat"]
    for judgement in made:
        log.undo(curator, judgement)
    assert (graph(), open_items()) == (before, 3)


def test_reversed_turns_a_triple_round_if_the_types_allow(curator, imported):
    imported(("arthritis", "is a", "gout"))
    answer(curator, ("arthritis", "is a", "gout"), "reversed")
    assert is_a_links() == [(concept("gout"), concept("arthritis"))]
    with pytest.raises(UserError, match="cannot lead from Disease or Syndrome to Chemical"):
        answer(curator, COLCHICINE, "reversed")
    answer(curator, COLCHICINE, "unsure")
    assert graph()["colchicine may treat gout"] == "predicted"


def test_decisions_hold_through_reruns_merges_and_splits(curator):
    answer(curator, COLCHICINE, "correct")
    answer(curator, ASPIRIN, "wrong")
    # The next run reads the rejected triple again, and no longer finds the confirmed one.
    triples.publish(predicted=[ASPIRIN])
    assert (graph(), open_items()) == ({"colchicine may treat gout": "curated"}, 0)
    edits.split(curator, concept("gout"), [term("podagra")])
    assert graph() == {"colchicine may treat gout": "curated"}
    edits.merge(curator, concept("aspirin"), concept("heparin"))
    edits.merge(curator, concept("arthritis"), concept("gout"))
    triples.publish(predicted=[ASPIRIN])
    assert graph() == {"colchicine may treat gout": "curated"}


def test_a_prediction_follows_its_own_terms_through_a_split(curator):
    edits.split(curator, concept("gout"), [term("podagra")])
    assert graph().keys() == {"colchicine may treat gout", "aspirin may treat podagra"}
    edits.reject(curator, concept("podagra"), [term("podagra")])
    assert (graph().keys(), open_items()) == ({"colchicine may treat gout"}, 2)


def test_a_decision_about_the_concepts_settles_a_question_about_other_terms(curator):
    made = relate(curator, concept("gout"), "reverse may treat", concept("aspirin"), False)
    assert (graph().keys(), open_items()) == ({"colchicine may treat gout"}, 2)
    log.undo(curator, made.pk)
    assert open_items() == 3


def test_contradicting_a_colleague_waits_for_an_adjudicator(curator, colleague, admin):
    answer(curator, ASPIRIN, "wrong")
    contrary = relate(colleague, concept("aspirin"), "may treat", concept("gout"))
    assert "aspirin may treat gout" not in graph()
    adjudication.rule(admin, contrary, "apply", statements_for)
    assert graph()["aspirin may treat gout"] == "curated"


def test_two_raters_must_name_the_same_other_relation(curator, colleague, admin, signed_in):
    log.set_raters(admin, "relation", 2)
    first = answer(curator, HEPARIN, "other", relation="may cause")
    assert open_items() == 3
    answer(colleague, HEPARIN, "other", relation="involved in")
    assert len(graph()) == 2 and "That relation instead" in signed_in(admin).get("/disputes/").text
    judgement = Judgement.objects.get(pk=first)
    ruling = encoded(judgement.subject, "other", Details(relation="may cause"))
    adjudication.rule(admin, judgement, ruling, statements_for)
    assert graph()["heparin may cause bleeding"] == "curated"


def test_a_symmetric_triple_is_one_from_either_end(curator):
    ends, name = (concept("heparin"), concept("aspirin")), "significant drug interaction"
    relate(curator, ends[0], name, ends[1])
    for end in ends:
        assert name in [group.wording for group in listing.groups_of(store.live_version_id(), end)]
    relate(curator, ends[1], name, ends[0], holds=False)
    assert len(graph()) == 2


def test_cycles_are_flagged_and_refused_and_an_imported_parent_can_go(imported, curator, signed_in):
    imported(("gout", "is a", "arthritis"), ("arthritis", "is a", "bleeding"))
    with pytest.raises(UserError, match="cycle"):
        relate(curator, concept("bleeding"), "is a", concept("gout"))
    imported(("bleeding", "is a", "podagra"))
    client = signed_in(curator)
    assert "3 concepts" in client.get("/concepts/relations/cycles/").text
    warning = reverse("cycle", args=[curie(concept("gout"))])
    assert f'hx-get="{warning}"' in client.get(f"/concepts/TL:{concept('gout')}/").text
    assert "A cycle in" in client.get(warning).text
    editing.remove_parent(curator, concept("bleeding"), concept("gout"))
    assert listing.cycles(store.live_version_id()) == []
    assert "A cycle in" not in client.get(warning).text


def test_triples_come_in_the_stream_and_in_spreadsheets(curator, tmp_path):
    assert stream.deal(curator, 1)[1][0].subject == triples.subject(*COLCHICINE[:3])
    job = writing.create_sheet(curator, "relation", 10)
    job.arguments["output"] = str(path := tmp_path / "review.xlsx")
    job.save()
    jobs.execute(job)
    book = openpyxl.load_workbook(path)
    header, *_, last = book["Review"].rows
    row = {name.value: cell for name, cell in zip(header, last, strict=True)}
    assert row["In the text"].value == "«Bleeding» followed «heparin»."
    row["Answer"].value, row["Other relation"].value = "another relation", "may cause"
    book.save(path)
    with path.open("rb") as file:
        sheet = read_sheet(curator, file, path.name, "a clinician")
    jobs.execute(applying.create_applying(curator, sheet))
    assert graph()["heparin may cause bleeding"] == "curated"


def test_a_rater_sees_no_sentence_of_a_document_they_have_yet_to_finish(curator, admin, signed_in):
    page = f"/concepts/TL:{graphs.concept('colchicine')}/relations/3/TL:{concept('gout')}/"
    assert "relieved" in signed_in(curator).get(page).text
    gold_sets.make_set(admin, [curator], triples.TEXTS[:1], name="blind")
    for address in (page, f"/concepts/TL:{concept('gout')}/", "/review/relation/"):
        response = signed_in(curator).get(address)
        assert response.status_code == 200 and "relieved" not in response.text
