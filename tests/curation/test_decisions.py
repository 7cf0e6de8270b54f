import pytest
from django.core.exceptions import PermissionDenied

from curation import adjudication, log
from curation.answering import Details
from curation.models import Decision, Judgement
from curation.synonyms import edits
from curation.synonyms.answers import answer_pair
from kg import jobs
from kg.errors import UserError
from kg.graph import ledger, store
from kg.models import ConceptState, GraphVersion
from tests.graphs import answer, concept, concepts, groups, is_a_links, publish_graph, subject, term

RENAL = [["renal failure", "kidney failure"], ["renal insufficiency"], ["liver failure"]]


def state_of(text):
    return ConceptState.objects.get(version=store.live_version_id(), concept=concept(text))


def test_same_merges_at_once_and_the_larger_side_keeps_its_id(curator):
    publish_graph(RENAL)
    kept, absorbed = concept("renal failure"), concept("renal insufficiency")
    answer(curator, "renal insufficiency", "same", "kidney failure")
    assert concepts()[kept] == ["kidney failure", "renal failure", "renal insufficiency"]
    assert ledger.successor(absorbed, store.live_version_id()) == kept
    assert store.live_version().concept_count == 2


def test_undo_restores_the_former_ids_and_keeps_the_log(curator):
    publish_graph(RENAL)
    before = concepts()
    log.undo(curator, answer(curator, "renal insufficiency", "same", "kidney failure"))
    assert concepts() == before
    assert list(Judgement.objects.order_by("pk").values_list("action", flat=True)) == [
        "answer",
        "undo",
    ]


def test_different_splits_a_machine_group_by_spelling(curator):
    publish_graph([["renal failure", "renal failures", "liver failure", "liver failures"]])
    answer(curator, "renal failure", "different", "liver failure")
    assert groups() == [["liver failure", "liver failures"], ["renal failure", "renal failures"]]


def test_decisions_and_ids_hold_through_a_run_that_disagrees(curator):
    publish_graph(RENAL)
    answer(curator, "renal insufficiency", "same", "renal failure")
    answer(curator, "liver failure", "different", "renal failure")
    before = concepts()
    publish_graph([["renal failure", "kidney failure", "liver failure"], ["renal insufficiency"]])
    assert concept("renal insufficiency") == concept("renal failure") != concept("liver failure")
    publish_graph(RENAL)
    assert concepts() == before


def test_a_judged_term_stays_when_a_run_no_longer_finds_it(curator):
    publish_graph(RENAL)
    answer(curator, "renal insufficiency", "same", "renal failure")
    publish_graph([["renal failure"]])
    assert groups() == [["renal failure", "renal insufficiency"]]


def test_an_id_never_passes_to_an_unrelated_concept(db):
    publish_graph([["gout"]])
    gout = concept("gout")
    publish_graph([["asthma"]])
    assert concept("asthma") != gout
    publish_graph([["asthma"], ["gout"]])
    assert concept("gout") == gout
    assert GraphVersion.objects.count() == 2


def test_a_decision_made_while_a_run_publishes_reaches_the_new_version(curator):
    publish_graph(RENAL)
    merged = []

    class Deciding(jobs.Reporter):
        def progress(self, done, total):
            if done == 4:
                answer(curator, "liver failure", "same", "renal insufficiency")
                merged.append(concept("liver failure"))

    publish_graph([*RENAL, ["gout"]], reporter=Deciding)
    assert concept("liver failure") == concept("renal insufficiency") == merged[0]


def test_a_failed_publication_leaves_the_graph_as_it_was(db):
    publish_graph(RENAL)
    before = concepts()

    class Failing(jobs.Reporter):
        def progress(self, done, total):
            if done == 4:
                raise jobs.Cancelled

    with pytest.raises(jobs.Cancelled):
        publish_graph([["gout"]], reporter=Failing)
    assert concepts() == before
    assert GraphVersion.objects.count() == 1


def test_same_through_a_discovered_term_joins_two_vocabulary_concepts(curator):
    codes = {"renal failure": "D1", "renal insufficiency": "D2"}
    publish_graph(RENAL, codes=codes)
    answer(curator, "kidney failure", "same", "renal insufficiency")
    assert concept("renal failure") == concept("renal insufficiency")


def test_broader_records_an_is_a_relation(curator):
    publish_graph([["renal failure"], ["acute renal failure"]])
    answer(curator, "renal failure", "broader", "acute renal failure")
    expected = [(concept("acute renal failure"), concept("renal failure"))]
    assert is_a_links() == expected


def test_not_a_term_removes_it_through_reruns(curator):
    publish_graph([["failure of"], ["renal failure"]])
    answer_pair(curator, subject("failure of", "renal failure"), "left_not_a_term")
    publish_graph([["failure of", "renal failure"]])
    assert groups() == [["renal failure"]]


def test_sending_an_answer_twice_records_it_once(curator):
    publish_graph(RENAL)
    first = answer(curator, "liver failure", "different", "renal failure")
    assert answer(curator, "renal failure", "different", "liver failure") == first
    with pytest.raises(UserError, match="Undo that first"):
        answer(curator, "renal failure", "same", "liver failure")
    assert Decision.objects.count() == 1


def test_only_curators_judge_and_only_authors_or_admins_undo(curator, colleague, viewer, admin):
    publish_graph(RENAL)
    with pytest.raises(PermissionDenied):
        answer(viewer, "liver failure", "same", "renal failure")
    judgement = answer(curator, "liver failure", "same", "renal failure")
    with pytest.raises(PermissionDenied):
        log.undo(colleague, judgement)
    log.undo(admin, judgement)
    assert len(groups()) == 3


@pytest.mark.parametrize(
    "bad", ["", "synonym:1", "synonym:2:1", "synonym:1:999999", "gold:1:2", "synonym:١:٢"]
)
def test_a_made_up_pair_is_refused(curator, bad):
    publish_graph(RENAL)
    with pytest.raises(UserError, match=r"not a (question|pair)|lower id"):
        answer_pair(curator, bad, "same", Details())


EDITS = {
    "merge": (
        lambda user: edits.merge(user, concept("renal failure"), concept("liver failure")),
        [["kidney failure", "liver failure", "renal failure"], ["renal insufficiency"]],
    ),
    "split": (
        lambda user: edits.split(user, concept("renal failure"), [term("kidney failure")]),
        [["kidney failure"], ["liver failure"], ["renal failure"], ["renal insufficiency"]],
    ),
    "move": (
        lambda user: edits.move(
            user, concept("renal failure"), [term("kidney failure")], concept("liver failure")
        ),
        [["kidney failure", "liver failure"], ["renal failure"], ["renal insufficiency"]],
    ),
    "add": (
        lambda user: edits.add_term(user, concept("liver failure"), " 肝衰竭 "),
        [["kidney failure", "renal failure"], ["liver failure", "肝衰竭"], ["renal insufficiency"]],
    ),
    "reject": (
        lambda user: edits.reject(user, concept("renal failure"), [term("kidney failure")]),
        [["liver failure"], ["renal failure"], ["renal insufficiency"]],
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_holds_through_a_rerun_and_undoes_whole(curator, name):
    edit, expected = EDITS[name]
    publish_graph(RENAL)
    before = concepts()
    judgement = edit(curator)
    edited = concepts()
    assert groups() == expected
    publish_graph(RENAL)
    assert concepts() == edited
    log.undo(curator, judgement.pk)
    assert concepts() == before


def test_the_most_frequent_term_is_preferred_until_a_curator_chooses(curator):
    publish_graph(RENAL, counts={"kidney failure": 9})
    assert state_of("renal failure").preferred.text == "kidney failure"
    edits.prefer(curator, concept("renal failure"), [term("renal failure")])
    edits.set_types(curator, concept("renal failure"), ["Pathology", "Physiology"])
    publish_graph(RENAL, counts={"kidney failure": 9})
    assert state_of("renal failure").preferred.text == "renal failure"
    assert state_of("renal failure").types == ["Pathology", "Physiology"]


def test_a_curator_may_split_what_they_merged_but_not_what_another_did(curator, colleague):
    publish_graph([["gout"], ["podagra"]])
    answer(curator, "gout", "same", "podagra")
    edits.split(colleague, concept("gout"), [term("podagra")])
    assert groups() == [["gout", "podagra"]]
    edits.split(curator, concept("gout"), [term("podagra")])
    assert groups() == [["gout"], ["podagra"]]


def test_an_id_stays_with_its_first_term_when_later_arrivals_are_split_off(curator):
    publish_graph([["heparin"]])
    first = concept("heparin")
    publish_graph([["heparin", "heparan", "heparans"]])
    answer(curator, "heparin", "different", "heparan")
    assert concept("heparin") == first != concept("heparans")


def test_rejecting_a_term_undoes_the_merges_made_through_it(curator):
    publish_graph([["a"], ["junk"], ["b"]])
    for other in "ab":
        answer(curator, other, "same", "junk")
    edits.reject(curator, concept("junk"), [term("junk")])
    assert groups() == [["a"], ["b"]]


def test_chosen_types_stay_when_the_top_term_is_split_off(curator):
    publish_graph([["a", "b"]], counts={"a": 9})
    edits.set_types(curator, concept("a"), ["Anatomy"])
    edits.split(curator, concept("a"), [term("a")])
    assert ConceptState.objects.get(concept=concept("b")).types == ["Anatomy"]


def test_two_concepts_cannot_each_be_the_broader(curator):
    publish_graph([["a", "a2"], ["b"]])
    answer(curator, "a", "broader", "b")
    second = answer(curator, "b", "broader", "a2")
    assert [judgement.pk for judgement in adjudication.disputed()] == [second]
