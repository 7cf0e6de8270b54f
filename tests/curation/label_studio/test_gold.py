import copy
import itertools

import pytest
from lxml import etree

from curation.gold import blindness, editing, labels, rulings, sets
from curation.label_studio import pushing
from curation.models import Dispute, Edit, Prediction, Rating
from kg.errors import UserError
from kg.models import Document, Job, Source
from tests.curation.label_studio.studio import finished_spans, link, pull, push, reasons, span
from tests.gold_sets import change, make_set, mark, rate

TEXT = "😀 BRCA1 causes breast\ncancer."
GENE, DISEASE = (2, 7, "gene"), (15, 28, "disease")


@pytest.fixture
def gold_set(studio, admin, curator, colleague):
    made = make_set(admin, [curator, colleague], [TEXT])
    push(made)
    link("ann", curator)
    link("bob", colleague)
    return made


def predict(gold_set, *rows):
    fields = {"gold_document": gold_set.documents.get(), "machine": "tagger"}
    Prediction.objects.update_or_create(
        **fields, defaults={"rows": rows, "job": Job.objects.last()}
    )


def test_answers_become_their_authors_ratings_once(studio, gold_set):
    studio.annotate(TEXT, 1, [span(*GENE), span(*DISEASE, text="breast\\ncancer")], lead_time=7)
    studio.annotate(
        TEXT, {"id": 2, "email": "bob@example.org"}, [span(*GENE), {"type": "relation"}]
    )
    assert pull() == {"new": 2, "notes": ["Left out: relations (1)."]}
    assert finished_spans() == [("colleague", [GENE]), ("curator", [GENE, DISEASE])]
    assert Dispute.objects.get().kind == "missed"
    assert Rating.objects.get(rater__name="curator").seconds == 7
    edits, there = Edit.objects.count(), copy.deepcopy(studio.all_tasks)
    assert pull() == {} and push(gold_set)["added"] == 0
    assert Edit.objects.count() == edits and studio.all_tasks == there


def test_a_skip_is_no_answer_and_an_empty_one_is(studio, gold_set):
    studio.annotate(TEXT, 1, [], was_cancelled=True)
    studio.annotate(TEXT, 2, [])
    assert pull() == {"new": 1, "skipped": 1} and finished_spans() == [("colleague", [])]


def test_changing_and_deleting_an_answer_follow_with_history(studio, gold_set):
    annotation = studio.annotate(TEXT, 1, [span(*GENE)])
    pull()
    annotation["result"] = [span(*DISEASE)]
    assert pull() == {"changed": 1} and finished_spans() == [("curator", [DISEASE])]
    studio.task(TEXT).annotations.clear()
    assert pull() == {"withdrawn": 1} and pull() == {}
    assert finished_spans() == [] and sets.passages_of(gold_set).get().finished == 0
    assert Edit.objects.count() == 3
    studio.annotate(TEXT, 1, [span(*GENE)])
    assert pull() == {"new": 1} and finished_spans() == [("curator", [GENE])]


def test_an_account_is_never_matched_by_name_and_its_answers_wait(studio, gold_set, curator):
    studio.people[3] = "curator@example.org"
    studio.annotate(TEXT, 3, [span(*GENE)])
    assert pull() == {"held_back": 1, "notes": ["1 held back. The account is linked to nobody."]}
    studio.projects.clear()
    link("curator", curator)
    assert pull()["new"] == 1 and finished_spans() == [("curator", [GENE])]


def test_correcting_a_link_moves_the_work(studio, gold_set, curator, colleague):
    studio.annotate(TEXT, 1, [span(*GENE)])
    studio.annotate(TEXT, 2, [span(*DISEASE)])
    pull()
    link("ann", colleague)
    link("bob", curator)
    assert pull() == {"withdrawn": 2, "new": 2}
    assert finished_spans() == [("colleague", [GENE]), ("curator", [DISEASE])]
    link("ann", None)
    assert pull()["withdrawn"] == 1 and finished_spans() == [("curator", [DISEASE])]


def test_a_new_installation_reuses_ids_but_inherits_nothing(studio, gold_set):
    studio.annotate(TEXT, 1, [span(*GENE)])
    pull()
    studio.projects, studio.by_project, studio.ids = {}, {}, itertools.count(1)
    studio.people = {1: "someone.else@example.org"}
    assert push(gold_set)["added"] == 1
    studio.annotate(TEXT, 1, [span(*DISEASE)])
    assert pull()["held_back"] == 1 and finished_spans() == [("curator", [GENE])]


def test_answers_outlive_their_task_and_their_account(studio, gold_set):
    studio.annotate(TEXT, 1, [span(*GENE)])
    pull()
    del studio.people[1]
    assert pull() == {}
    studio.by_project[1].clear()
    assert pull() == {} and finished_spans() == [("curator", [GENE])]


@pytest.mark.parametrize(
    ("result", "fields", "reason"),
    [
        ([span(2, 7, "planet")], {}, "label"),
        ([span(2, 700)], {}, "does not fit"),
        ([span(-1, 7)], {}, "does not fit"),
        ([span(3, 8, text="BRCA2")], {}, "does not fit"),
        (["\x00", {"type": "labels"}], {}, "does not fit"),
        ([span(7, 8)], {}, "must hold some"),
        ([span(2, 7), span(4, 9)], {}, "overlap"),
        ([span(2, 7)], {"updated_by": 2}, "Someone else edited"),
    ],
)
def test_a_bad_change_is_held_back_whole(result, fields, reason, studio, gold_set):
    annotation = studio.annotate(TEXT, 1, [span(*GENE)])
    pull()
    before = dict(annotation)
    annotation |= {"result": [span(*DISEASE), *result]} | fields
    assert pull()["held_back"] == 1 and reason in reasons()
    assert finished_spans() == [("curator", [GENE])]
    annotation |= before | {"updated_by": 1}
    assert pull() == {} and reasons() == ""


def test_a_copy_of_another_raters_work_does_not_count(studio, gold_set):
    original = studio.annotate(TEXT, 1, [span(*GENE)])
    studio.annotate(TEXT, 2, [span(*GENE)], parent_annotation=original["id"])
    assert pull()["held_back"] == 1 and finished_spans() == [("curator", [GENE])]


def test_of_doubled_tasks_the_latest_answer_counts_and_others_are_ignored(studio, gold_set):
    copies = [studio.task(TEXT).data | {"note": "copy"}, {"text": "Added by hand."}]
    studio.add_tasks(1, [{"data": data, "predictions": []} for data in copies])
    studio.annotate(TEXT, 1, [span(*GENE)], updated_at="2030-01-02")
    studio.annotate("copy", 1, [span(*DISEASE)], updated_at="2030-01-01")
    studio.annotate("Added by hand.", 1, [span(0, 5)])
    assert pull() == {"new": 1, "tasks_from_elsewhere": 1}
    assert finished_spans() == [("curator", [GENE])]


def test_a_text_edited_in_label_studio_does_not_count(studio, gold_set):
    studio.annotate(TEXT, 1, [span(*GENE)])
    studio.task(TEXT).data["text"] = "A TP53X causes it."
    assert pull()["held_back"] == 1 and "text is not the one" in reasons()


def test_work_in_the_editor_is_never_overwritten(studio, gold_set, curator, colleague):
    rate(curator, gold_set, DISEASE)
    studio.annotate(TEXT, 1, [span(*GENE)])
    studio.annotate(TEXT, 2, [span(*GENE)])
    assert pull()["held_back"] == 1 and "other work" in reasons()
    rating = editing.reopen(colleague, Rating.objects.get(rater__user=colleague).key)
    editing.finish(colleague, rating.key, change(rating, add=[mark(*DISEASE)]).revision)
    studio.task(TEXT).annotations.clear()
    pull()
    assert finished_spans() == [("colleague", [GENE, DISEASE]), ("curator", [DISEASE])]


def test_what_has_been_ruled_on_stays(studio, gold_set, admin):
    studio.annotate(TEXT, 1, [span(*GENE)])
    studio.annotate(TEXT, 2, [])
    pull()
    rulings.rule(admin, Dispute.objects.get(), [], "token")
    studio.task(TEXT).annotations.pop(0)
    assert pull()["held_back"] == 1 and "adjudicated" in reasons()
    assert len(finished_spans()) == 2


def test_only_annotators_who_are_still_blind_count(studio, gold_set, admin, curator):
    link("bob", admin)
    studio.annotate(TEXT, 2, [span(*GENE)])
    assert pull()["held_back"] == 1 and "not an annotator" in reasons()
    blindness.reveal(admin, Document.objects.all())
    sets.save(admin, gold_set, [curator, admin])
    assert pull()["held_back"] == 1 and "has seen" in reasons() and not Rating.objects.exists()


def test_only_the_chosen_machines_marks_go_out_and_they_stay_current(studio, gold_set, curator):
    rate(curator, gold_set, DISEASE)
    predict(gold_set, GENE)
    push(gold_set)
    assert studio.task(TEXT)[2:] == (1, [], [], [])
    gold_set.suggestions = "tagger"
    gold_set.save()
    assert push(gold_set)["updated"] == 1 and push(gold_set)["updated"] == 0
    [prediction] = studio.task(TEXT).predictions
    assert [each["value"]["text"] for each in prediction["result"]] == ["BRCA1"]
    studio.annotate(TEXT, 2, prediction["result"])
    Prediction.objects.all().delete()  # As when a tagger has trained on the text since.
    assert push(gold_set)["updated"] == 1 and studio.task(TEXT).predictions == []
    pull()
    assert Rating.objects.get(rater__name="colleague").marks[0].origin == "tagger"


def test_labels_and_guidelines_stay_text(studio, gold_set):
    name = '"/><Image value="$text"/> & co'
    gold_set.labels, gold_set.guidelines = labels.extended([], [name]), "<script>"
    gold_set.save()
    push(gold_set)
    config = etree.fromstring(studio.projects[1]["label_config"])
    assert [tag.tag for tag in config.iter()] == ["View", "Labels", "Label", "Text"]
    assert studio.projects[1]["expert_instruction"] == "<p>&lt;script&gt;</p>"
    shown = config.find(".//Label").get("value")
    assert "$" not in shown
    studio.annotate(TEXT, 1, [span(2, 7, shown)])
    assert pull() == {"new": 1} and finished_spans() == [("curator", [(2, 7, name)])]


def test_a_label_removed_meanwhile_holds_its_answers_until_it_is_back(studio, gold_set):
    studio.annotate(TEXT, 1, [span(*GENE)])
    every, gold_set.labels = gold_set.labels, gold_set.labels[2:]
    gold_set.save()
    push(gold_set)
    config = etree.fromstring(studio.projects[1]["label_config"])
    assert config.xpath("//Label/@value") == ["disease", "gene"] and pull()["held_back"] == 1
    gold_set.labels = every
    gold_set.save()
    assert pull() == {"new": 1}


def test_passages_keep_their_place_in_the_document(studio, admin, curator):
    first, second = "Gout is one thing. " * 3, "BRCA1\r\nis a gene. It is long known to be so."
    push(make_set(admin, [curator], [first + second], passage_length=60))
    link("ann", curator)
    studio.annotate(second, 1, [span(0, 5)])
    assert pull() == {"new": 1}
    assert finished_spans() == [("curator", [(len(first), len(first) + 5, "gene")])]


@pytest.mark.parametrize("call", ["create_project", "add_tasks", "set_overlap"])
def test_a_push_that_is_cut_off_is_finished_by_the_next(call, studio, admin, monkeypatch):
    gold_set = make_set(admin, [], ["One.", "Two.", "Three.", "Four."], shared_percent=50)
    monkeypatch.setattr(pushing, "TASKS_PER_CALL", 3)

    def lose_the_reply(*arguments, **options):
        delattr(studio, call)
        getattr(studio, call)(*arguments, **options)
        raise UserError("Label Studio did not answer.")

    setattr(studio, call, lose_the_reply)
    with pytest.raises(UserError):
        push(gold_set)
    assert push(gold_set)["tasks"] == 4 and len(studio.projects) == 1
    assert [task.overlap for task in studio.all_tasks] == [2, 1, 2, 1]


def test_a_later_push_adds_the_documents_that_are_new(studio, admin):
    make_set(admin, [], ["One.", "Two."], name="more")
    gold_set = make_set(admin, [], [TEXT])
    push(gold_set)
    sets.sample(admin, gold_set, Source.objects.get(name="more"), 2, seed=0)
    assert push(gold_set, limit=2)["added"] == 1 and push(gold_set)["tasks"] == 3


def test_a_set_can_be_deleted_until_it_holds_pulled_work(studio, gold_set, admin):
    push(unused := make_set(admin, [], ["One."], name="unused"))
    sets.delete(admin, unused)
    studio.annotate(TEXT, 1, [span(*GENE)])
    assert pull() == {"new": 1}
    with pytest.raises(UserError, match="People have annotated"):
        sets.delete(admin, gold_set)
