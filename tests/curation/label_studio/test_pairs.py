import pytest

from curation import log
from curation.label_studio import pairs
from curation.models import Decision, Judgement
from kg.errors import UserError
from kg.graph import mentions
from kg.models import Document
from tests import graphs
from tests.curation.label_studio.studio import link, pull, push, reasons, verdict
from tests.gold_sets import make_set

APART = [["gout"], ["kidney"], ["podagra"], ["ren"]]
PAIRS = [("gout", "podagra", 0.9), ("kidney", "ren", 0.2)]
MERGED = [["gout", "podagra"], ["kidney"], ["ren"]]


@pytest.fixture(autouse=True)
def pushed(studio, curator, colleague):
    graphs.publish_graph(APART, PAIRS)
    push()
    link("ann", curator)
    link("bob", colleague)


def suggested(task):
    return [p["result"][0]["value"]["choices"][0] for p in task.predictions]


def test_an_answer_is_its_authors_decision_and_follows_changes(studio, curator):
    comment = {"from_name": "comment", "value": {"text": ["Of the toe."]}}
    annotation = studio.annotate("gout", 1, [*verdict("same"), comment])
    assert pull() == {"new": 1} and pull() == {} and graphs.groups() == MERGED
    assert Judgement.objects.values_list("author", "comment").get() == (curator.pk, "Of the toe.")
    annotation["result"] = verdict("left is broader")
    assert pull() == {"changed": 1} and graphs.groups() == APART
    standing = Decision.objects.filter(status="standing")
    assert standing.values_list("verdict", "left__text").get() == ("broader", "gout")
    studio.task("gout").annotations.clear()
    assert pull() == {"withdrawn": 1} and not standing.exists()


def test_an_undo_in_termloom_is_not_pulled_back(studio, admin):
    annotation = studio.annotate("gout", 1, verdict("same"))
    pull()
    log.undo(admin, Judgement.objects.get().pk)
    annotation["lead_time"] = 9
    assert pull() == {} and graphs.groups() == APART


def test_answers_given_in_termloom_are_left_alone(studio, curator):
    graphs.answer(curator, "gout", "same", "podagra")
    annotation = studio.annotate("gout", 1, verdict("different"))
    assert pull()["held_back"] == 1 and "answered otherwise" in reasons()
    annotation["result"] = verdict("same")
    assert pull() == {"new": 1}
    studio.task("gout").annotations.clear()
    pull()
    assert graphs.groups() == MERGED and Judgement.objects.count() == 1


def test_a_pair_waits_for_all_its_raters(studio, admin):
    log.set_raters(admin, "synonym", 2)
    studio.annotate("gout", 1, verdict("same"))
    pull()
    push()
    assert graphs.groups() == APART and studio.task("gout").overlap == 2
    studio.annotate("gout", 2, verdict("same"))
    assert pull() == {"new": 1} and graphs.groups() == MERGED


def test_answers_hold_across_a_rerun_even_for_terms_that_it_lost(studio):
    graphs.publish_graph([["podagra"], ["lung"], ["gout"], ["pulmo"]], [("lung", "pulmo")])
    studio.annotate("gout", 1, verdict("same"))
    studio.annotate("kidney", 1, verdict("same"))
    assert pull() == {"new": 2} and ["gout", "podagra"] in graphs.groups()
    assert push()["added"] == 1
    graphs.publish_graph(APART)
    assert graphs.groups() == [["gout", "podagra"], ["kidney", "ren"]]


def test_a_pull_that_is_cut_off_is_finished_by_the_next(studio, monkeypatch):
    studio.annotate("gout", 1, verdict("same"))
    studio.annotate("kidney", 1, verdict("different"))
    take = pairs.Pairs.take

    def stop_in_the_second(*arguments):
        take(*arguments)
        if Judgement.objects.count() == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pairs.Pairs, "take", stop_in_the_second)
        pull()
    assert Judgement.objects.count() == 1
    assert pull() == {"new": 1} and Judgement.objects.count() == 2


def test_a_listing_that_breaks_off_withdraws_nothing(studio):
    studio.annotate("kidney", 1, verdict("same"))
    pull()

    def break_off(project):
        yield studio.task("gout")
        raise UserError("Label Studio did not answer.")

    studio.tasks = break_off
    with pytest.raises(UserError):
        pull()
    assert ["kidney", "ren"] in graphs.groups()


def test_only_a_curators_plain_answer_to_the_pushed_pair_counts(studio, colleague):
    colleague.role = "annotator"
    colleague.save()
    studio.annotate("gout", 1, verdict("maybe"))
    studio.annotate("gout", 2, verdict("same"))
    studio.annotate("kidney", 1, verdict("same"))
    studio.task("kidney").data["right"] = "nephros"
    assert pull()["held_back"] == 3 and not Judgement.objects.exists()
    assert all(why in reasons() for why in ("exactly one", "not a curator", "text is not"))


def test_a_sampled_merge_goes_out_without_the_machines_opinion(studio):
    assert list(map(suggested, studio.all_tasks)) == [["same"], ["different"]]
    graphs.publish_graph(MERGED, [("gout", "podagra", 0.9, "audit")])
    push()
    assert suggested(studio.task("gout")) == []


def test_tasks_quote_no_text_that_a_rater_has_yet_to_finish(studio, admin, monkeypatch):
    make_set(admin, [], ["Being rated."])
    places = [(Document.objects.get().pk, "Being rated."), (0, "Free to read.")]
    contexts = [mentions.Context(pk, "", 0, "", text, "") for pk, text in places]
    monkeypatch.setattr(mentions, "contexts", lambda *_: contexts)
    studio.projects.clear()
    push()
    details = studio.all_tasks[-1].data["left_details"]
    assert "Free to read." in details and "Being rated." not in details
