"""Reviewing, editing and ruling, alone and in bulk."""

from curation.models import Judgement
from tests import graphs, marked_graphs
from tests.api.calls import Caller
from tests.api.world import TEXTS, curie
from tests.marked_graphs import DRUG, LONG


def same(a, b):
    return {"subject": graphs.subject(a, b), "answer": "same"}


def test_a_card_is_dealt_to_one_curator_answered_and_undone(api, world):
    [card] = api("deal", "synonym", band="near")["cards"]
    assert [term["text"] for term in card["terms"]] == ["gout", "podagra"]
    assert "gouty arthritis" in card["terms"][0]["synonyms"] and card["cosine"] == 0.75
    assert Caller(world.colleague)("deal", "synonym", band="near")["cards"] == []
    judgement = api("answer", subject=card["subject"], answer="same", comment="Textbook.")
    assert (judgement["status"], judgement["comment"]) == ("standing", "Textbook.")
    assert curie("gout") == curie("podagra")
    [undone] = api("undo_last", "synonym")["judgements"]
    assert (undone["id"], undone["status"]) == (judgement["id"], "undone")
    assert curie("gout") != curie("podagra")
    assert api.refusal("undo_last", "synonym") == (422, "You have no answer to undo.")


def test_an_audit_card_does_not_say_what_the_machine_thinks(api):
    [card] = api("deal", "synonym", band="audit")["cards"]
    assert (card["cosine"], card["chance"], card["reason"]) == (None, None, "")
    assert [term["synonyms"] for term in card["terms"]] == [[], []]


def test_a_boundary_is_moved_at_a_sentence_of_its_card(api, world):
    [card] = api("deal", "boundary")["cards"]
    place = card["terms"][1]["sentences"][0]
    end = place["start"] + len(LONG)
    moved = {"moved_start": TEXTS[0].index("Severe"), "moved_end": end, "only_here": True}
    at = {"document": place["document"], "start": place["start"]}
    api("answer", subject=card["subject"], answer="moved", **at, **moved)
    assert api("get_document", world.documents[0])["mentions"][0]["text"] == f"Severe {LONG}"


def test_a_new_term_needs_its_type_and_a_dropped_one_is_restored(api):
    [card] = api("deal", "term")["cards"]
    assert api.refusal("answer", subject=card["subject"], answer="yes")[0] == 422
    api("answer", subject=card["subject"], answer="yes", type=DRUG)
    assert api("get_concept", curie("apoptosis"))["types"] == [DRUG]
    [dropped] = api.rows("list_dropped", reason="low confidence", q="zor")
    first, again = (api("restore_term", dropped["term"]["id"], key="k") for _ in range(2))
    assert first == again and marked_graphs.counts()["zorbex"] == 1


def test_bulk_answers_have_a_result_each_and_are_recorded_once(api):
    items = [
        same("gout", "podagra"),
        {"subject": "synonym:9:1", "answer": "same"},
        same("cat", "CAT"),
    ]
    sent = api("answer_many", key="batch", items=items)
    assert [result["ok"] for result in sent["results"]] == [True, False, True]
    assert sent["refused"] == 1 and sent["results"][1]["problem"]["code"] == "refused"
    assert api("answer_many", key="batch", items=items) == api("answer_many", items=items) == sent
    api("undo_judgement", sent["results"][0]["judgement"]["id"])
    late = api("answer_many", key="batch", items=items[::-1])["results"]
    assert [r["ok"] and r["judgement"]["status"] for r in late] == ["standing", False, "undone"]
    assert Judgement.objects.filter(action="answer").count() == 2


def test_a_malformed_batch_records_nothing(api):
    items = [same("gout", "podagra"), same("cat", "CAT") | {"answer": "maybe"}]
    status, detail = api.refusal("answer_many", items=items)
    assert (
        status == 400 and detail.startswith("items.1.answer: ") and not Judgement.objects.exists()
    )


def test_bulk_edits_apply_in_order_and_are_safe_to_repeat(api):
    gout, heparin = {"concept": curie("gout")}, {"concept": curie("heparin")}
    items = [
        {"concept": curie("podagra"), "action": "merge", "target": curie("gout")},
        gout | {"action": "add", "text": "uric arthritis"},
        gout | {"action": "add", "text": "heparin"},
        gout | {"action": "prefer", "terms": [graphs.term("podagra")]},
        gout | {"action": "move", "terms": [graphs.term("痛风")], "target": curie("arthritis")},
        gout | {"action": "retype", "types": [DRUG]},
        heparin | {"action": "split", "terms": [graphs.term("heparinic acid")]},
        {"concept": curie("cat"), "action": "reject", "terms": [graphs.term("cat")]},
    ]
    sent = api("edit_many", key="batch", items=items)
    assert [n for n, result in enumerate(sent["results"]) if not result["ok"]] == [2]
    after = graphs.groups()
    assert ["arthritis", "痛风"] in after and ["heparin"] in after and ["cat"] not in after
    found = api("get_concept", gout["concept"])
    assert (found["name"], found["types"], found["term_count"]) == ("podagra", [DRUG], 4)
    assert api("edit_many", key="batch", items=items) == sent
    assert Judgement.objects.count() == 7 and graphs.groups() == after


def test_a_key_used_again_does_not_swallow_another_edit(api):
    made = {api("edit_concept", curie("gout"), key="k", action="add", text=t)["id"] for t in "aba"}
    assert len(made) == 2
    assert api.refusal("edit_concept", curie("gout"), action="merge", terms=[1]) == (
        400,
        "body: The action merge takes target.",
    )


def test_a_group_is_recorded_and_undone_as_one(api):
    [card] = api("deal_neighbours", graphs.term("痛风"))["cards"]
    answers, before = (
        {card["subject"]: "same", graphs.subject("cat", "CAT"): "same"},
        graphs.groups(),
    )
    assert api.refusal("answer_group", key="k", answers=answers | {"x": "same"})[0] == 422
    assert graphs.groups() == before
    first, _ = api("answer_group", key="k", answers=answers)["judgements"]
    assert len(api("undo_judgement", first["id"])["judgements"]) == 2 and graphs.groups() == before


def test_raters_who_disagree_wait_for_someone_who_took_no_part(api, world):
    admin, pair = Caller(world.admin), same("gout", "podagra")
    admin("set_raters", "synonym", raters=2)
    assert api("answer", **pair)["status"] == "waiting"
    Caller(world.colleague)("answer", **pair | {"answer": "different"})
    [listed] = api.rows("list_disputes")
    dispute = api("get_dispute", listed["id"])
    assert [side["answer"] for side in dispute["sides"]] == ["different", "same"]
    assert not dispute["may_rule"] and api.refusal("rule", listed["id"], answer="same")[0] == 403
    admin("rule", listed["id"], answer="same")
    assert curie("gout") == curie("podagra") and api("get_status")["disputes"] == 0
    assert api("get_quality")["curators"][0]["agreed"] == 0
