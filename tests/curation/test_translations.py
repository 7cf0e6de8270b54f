import json

import pytest
from django.core.management import call_command

from curation import log, queue
from curation.answering import Details
from curation.models import Queue, ReviewItem
from curation.synonyms import edits
from curation.terminology import editing
from curation.translations import answers
from kg.errors import UserError
from kg.graph import search, store
from kg.models import ConceptState, Term
from mlpipeline import sources
from mlpipeline.stages import tables
from mlpipeline.versions import objections_to
from tests import graphs
from tests.api.calls import Caller
from tests.curation.gold.test_agreement import command

pytestmark = pytest.mark.django_db

GROUPS = [["gout", "podagra"], ["fever"], ["asthma"], ["哮喘"]]
TRANSLATED = {"gout": "痛风", "podagra": "足痛", "fever": "发烧", "asthma": "哮喘"}


def publish(translated=TRANSLATED, groups=GROUPS, language="zh"):
    texts = [text for group in groups for text in group]
    rows = [
        (texts.index(source), text, language, source, 0.9, "found" if text in texts else "new")
        for source, text in translated.items()
    ]
    made = graphs.artifact_of("translation", translations=tables.table(tables.TRANSLATIONS, rows))
    graphs.publish_graph(groups, more={"translation": made})


def subject(source):
    return ReviewItem.objects.get(version=store.live_version_id(), left__text=source).subject


def answer(user, source, verdict, correction=""):
    details = Details(correction=correction)
    return answers.answer_translation(user, subject(source), verdict, details)


def group_of(text):
    return graphs.concepts()[graphs.concept(text)]


def still_open():
    items = ReviewItem.objects.filter(version=store.live_version_id(), state="open")
    assert queue.open_count(answers.QUEUE, store.live_version_id()) == items.count()
    return sorted(items.values_list("left__text", flat=True))


def test_a_new_translation_joins_its_source_and_one_from_the_documents_waits(curator):
    publish()
    assert graphs.groups() == [
        ["asthma"], ["fever", "发烧"], ["gout", "podagra", "痛风", "足痛"], ["哮喘"],
    ]  # fmt: skip
    version, [first] = queue.deal(answers.QUEUE, curator.pk, 1, queue.Filters())
    assert first.subject == subject("asthma")
    for query in ("发烧", "发", "fever"):
        assert [hit.state.preferred.text for hit in search.search(version, query, 5)] == ["fever"]
    answer(curator, "asthma", "accept")
    assert group_of("哮喘") == ["asthma", "哮喘"]


@pytest.mark.parametrize("again", [TRANSLATED, {}], ids=["translated again", "switched off"])
def test_each_answer_holds_through_a_rerun(again, curator):
    publish()
    answer(curator, "gout", "accept")
    answer(curator, "podagra", "reject")
    answer(curator, "fever", "correct", " 发热 ")
    answer(curator, "asthma", "reject")
    decided = graphs.concepts()
    assert graphs.groups() == [["asthma"], ["fever", "发热"], ["gout", "podagra", "痛风"], ["哮喘"]]
    publish(again)
    assert graphs.concepts() == decided and still_open() == []


def test_a_rejected_translation_does_not_return_through_a_synonym(curator):
    publish({"podagra": "足痛"})
    answer(curator, "podagra", "reject")
    publish({"gout": "足痛"})
    assert group_of("gout") == ["gout", "podagra"] and still_open() == []


def test_undoing_brings_back_the_translation_and_its_question(curator):
    publish()
    before = graphs.concepts()
    judgement = answer(curator, "fever", "correct", "发热")
    assert "fever" not in still_open()
    log.undo(curator, judgement)
    assert graphs.concepts() == before and "fever" in still_open()


def test_a_translation_follows_its_source_through_a_split_and_a_rejection(curator):
    publish()
    graphs.answer(curator, "gout", "different", "podagra")
    assert (group_of("gout"), group_of("podagra")) == (["gout", "痛风"], ["podagra", "足痛"])
    edits.reject(curator, graphs.concept("fever"), [graphs.term("fever")])
    assert graphs.concept("发烧") is None and "fever" not in still_open()


def test_an_approved_concept_has_a_translation_only_once_it_is_accepted(curator):
    publish({"gout": "痛风"})
    for text in ("gout", "fever"):
        editing.set_status(curator, graphs.concept(text), "approved")
    assert group_of("gout") == ["gout", "podagra"]
    publish({"gout": "痛风", "fever": "发烧"})
    assert group_of("fever") == ["fever"] and still_open() == ["fever", "gout"]
    answer(curator, "fever", "accept")
    assert graphs.groups() == [["asthma"], ["fever", "发烧"], ["gout", "podagra"], ["哮喘"]]


def test_merging_into_an_approved_concept_accepts_no_translation(curator):
    publish()
    editing.set_status(curator, graphs.concept("gout"), "approved")
    edits.merge(curator, graphs.concept("fever"), graphs.concept("gout"))
    assert group_of("gout") == ["fever", "gout", "podagra"] and "fever" in still_open()


@pytest.mark.parametrize("ticked", [["podagra"], ["podagra", "足痛"]])
def test_a_split_on_the_concepts_page_says_nothing_of_translations(ticked, curator):
    publish()
    concept = graphs.concept("gout")
    edits.split(curator, concept, list(map(graphs.term, ticked)))
    assert (graphs.concepts()[concept], group_of("podagra")) == (
        ["gout", "痛风"],
        ["podagra", "足痛"],
    )
    publish({})
    assert graphs.groups() == [["asthma"], ["fever"], ["gout"], ["podagra"], ["哮喘"]]


def test_a_preferred_translation_stays_with_its_concept(curator):
    publish()
    concept = graphs.concept("fever")
    edits.prefer(curator, concept, [graphs.term("发烧")])
    publish({"fever": "发热"})
    assert graphs.concepts()[concept] == ["fever", "发烧", "发热"]


def test_a_translation_does_not_swallow_a_curators_concept(curator):
    publish({})
    editing.create_concept(curator, "足痛", ["Disease or Syndrome"])
    publish()
    assert group_of("足痛") == ["足痛"]
    answer(curator, "podagra", "reject")
    assert group_of("足痛") == ["足痛"]


def test_an_id_does_not_leave_with_a_translation():
    publish({"fever": "发烧"}, [["fever"]])
    concept = graphs.concept("fever")
    publish({"chills": "发烧", "fever": "发热"}, [["chills"], ["fever", "fevers"]])
    assert graphs.concept("fever") == concept


def test_two_concepts_with_one_translation_are_both_asked(curator):
    publish({"gout": "痛风", "fever": "痛风"})
    assert still_open() == ["fever", "gout"] and group_of("fever") == ["fever"]
    answer(curator, "gout", "reject")
    answer(curator, "fever", "accept")
    assert group_of("fever") == ["fever", "痛风"]


def test_losing_translations_does_not_hold_a_run():
    publish()
    graphs.publish_graph(GROUPS, gate=objections_to)
    assert graphs.run_of("held") is None and group_of("fever") == ["fever"]


def test_a_format_without_origins_has_only_accepted_translations(curator, tmp_path, capsys):
    publish()
    answer(curator, "gout", "accept")
    result = command(capsys, "export_graph", "--format=obo", "-o", tmp_path / "graph.obo")
    written = (tmp_path / "graph.obo").read_text("utf-8")
    assert "痛风" in written and "发烧" not in written
    assert result["left_out"]["machine translations that nobody has accepted"] == 2


def test_a_translation_is_never_the_preferred_term():
    publish()
    preferred = ConceptState.objects.values_list("preferred__text", flat=True)
    assert set(preferred) == {"gout", "fever", "asthma", "哮喘"}


def test_raters_agree_on_a_correction_only_if_it_is_the_same(curator, colleague):
    Queue.objects.filter(name=answers.QUEUE).update(raters=2)
    publish()
    for user, other in ((curator, "痛风病"), (colleague, "痛风症")):
        answer(user, "fever", "correct", "发热")
        answer(user, "gout", "correct", other)
    assert group_of("fever") == ["fever", "发热"] and "痛风" in group_of("gout")


@pytest.mark.parametrize(
    ("correction", "message"),
    [("", "Write the right"), ("pyrexia", "in Chinese"), ("痛风", "already a term of")],
)
def test_a_bad_correction_is_refused(correction, message, curator):
    publish()
    before = graphs.concepts()
    with pytest.raises(UserError, match=message):
        answer(curator, "fever", "correct", correction)
    assert graphs.concepts() == before and log.position() == 0


def test_a_third_language_is_recorded_as_such(curator):
    publish({"fever": "Fieber"}, language="de")
    answer(curator, "fever", "correct", "Pyrexie")
    assert set(Term.objects.filter(language="de").values_list("text", flat=True)) == {
        "Fieber",
        "Pyrexie",
    }
    assert sources.decisions(sources.Selection(position=log.position())).is_empty()


def test_the_page_the_api_and_the_export_agree(curator, signed_in, tmp_path):
    publish()
    assert "Accepting it joins" in signed_in(curator).get("/review/translation/").text
    caller = Caller(curator)
    cards = caller.send("deal", "translation", count=4).json()["cards"]
    assert {card["round_trip"] for card in cards} == TRANSLATED.keys()
    said = {"subject": subject("fever"), "answer": "correct", "correction": "发热"}
    assert caller.send("answer", **said).status_code < 300
    answer(curator, "podagra", "reject")
    assert "is not translated as" in signed_in(curator).get("/history/").text
    call_command("export_feedback", output=str(tmp_path / "out"))
    lines = (tmp_path / "out/translations.jsonl").read_text("utf-8").splitlines()
    assert [(r["term"], r["translation"], r["label"]) for r in map(json.loads, lines)] == [
        ("fever", "发热", 1),
        ("podagra", "足痛", 0),
    ]
