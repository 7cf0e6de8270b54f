import pytest
from django.core.management import call_command

from curation.gold import editing, handout, sets
from curation.models import Dispute, ReviewItem
from kg import jobs
from kg.errors import UserError
from kg.models import Document, Job, Occurrence, Tagging
from tests.gold_sets import make_set, rate
from tests.graphs import concept, publish_graph, term

TEXT = "BRCA1 and BRCA2 in breast cancer."
MARK = "<mark"


@pytest.fixture
def disputed(admin, curator, colleague):
    """Two raters have finished and differ. The admin is the third, and has not begun."""
    gold_set = make_set(admin, [admin, curator, colleague], [TEXT], raters_per_document=3)
    rate(curator, gold_set, (0, 5))
    rate(colleague, gold_set, (10, 15))
    return gold_set


def export(client, gold_set):
    client.post(f"/gold/{gold_set.pk}/export/", {"what": "rater:curator", "format": "jsonl"})
    job = Job.objects.latest("pk")
    jobs.execute(job)
    return f"/jobs/{job.pk}/download/"


@pytest.mark.parametrize("has_begun", [False, True])
def test_even_an_admin_sees_nothing_of_a_document_they_have_yet_to_finish(
    has_begun, disputed, admin, curator, signed_in
):
    if has_begun:
        handout.next_rating(admin, disputed)
    client, base = signed_in(admin), f"/gold/{disputed.pk}"
    assert MARK in signed_in(curator).get(f"{base}/disagreements/").text
    assert MARK not in client.get(f"{base}/disagreements/").text
    assert "report" not in client.get(f"{base}/agreement/?csv").context
    with pytest.raises(UserError, match="yet to rate"):
        export(client, disputed)
    assert client.get(export(signed_in(curator), disputed)).status_code == 403
    rate(admin, disputed)
    assert MARK in client.get(f"{base}/disagreements/").text
    assert client.get(export(client, disputed)).status_code == 200


def test_blindness_follows_the_text_into_other_sets(admin, curator, colleague, signed_in):
    done = make_set(admin, [curator, colleague], ["Other.", TEXT], name="done")
    for user, marks in ((curator, [(0, 5)]), (colleague, [])):
        rate(user, done, *marks)
        rate(user, done)
    text = Dispute.objects.get().passage.gold_document.document.text
    make_set(admin, [admin], ["Third.", "Fourth.", text], name="again")
    client, url = signed_in(admin), f"/gold/{done.pk}/adjudicate/"
    assert "dispute" not in client.get(url).context
    client.post(f"{url}{Dispute.objects.get().pk}/", {"choice": "0", "token": "t"})
    assert Dispute.objects.get().ruling is None


def test_whoever_has_seen_marks_is_never_handed_that_text_and_cannot_change_their_own(
    admin, curator, colleague, signed_in
):
    gold_set = make_set(admin, [curator, colleague], [TEXT], raters_per_document=3)
    first, second = rate(curator, gold_set, (0, 5)), rate(colleague, gold_set)
    for user in (admin, curator):
        assert MARK in signed_in(user).get(f"/gold/{gold_set.pk}/disagreements/").text
    sets.save(admin, gold_set, [admin, curator, colleague])
    assert handout.next_rating(admin, gold_set) is None
    with pytest.raises(UserError, match="can no longer change"):
        editing.reopen(curator, first.key)
    assert editing.reopen(colleague, second.key).finished_at is None


def test_the_graphs_own_marks_are_hidden_too(disputed, admin, curator, signed_in):
    publish_graph([["BRCA1"], ["BRCA2"]], [("BRCA1", "BRCA2")])
    document = Document.objects.get()
    Occurrence.objects.create(
        tagging=Tagging.objects.get(),
        term_id=term("BRCA1"),
        document=document,
        spans=[[0, 5, 0, 33]],
    )
    pages = ["/review/", f"/terms/{term('BRCA1')}/", f"/concepts/TL:{concept('BRCA1')}/"]
    for user, sees in ((admin, False), (curator, True)):
        client = signed_in(user)
        assert ('id="at-0"' in client.get(document.get_absolute_url()).text) == sees
        assert [MARK in client.get(url).text for url in pages] == [sees] * 3
        ReviewItem.objects.update(holder=None)


def test_the_command_line_is_not_blind(disputed, tmp_path):
    call_command("export_gold", "set", "--each-annotator", "-o", tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "colleague.jsonl",
        "curator.jsonl",
    ]


def test_leaving_a_set_to_look_and_coming_back_gains_nothing(admin, curator, colleague, signed_in):
    gold_set = make_set(admin, [admin, curator, colleague], [TEXT])
    begun, client = handout.next_rating(admin, gold_set), signed_in(admin)
    sets.save(admin, gold_set, [curator, colleague])
    rate(curator, gold_set, (0, 5))
    with pytest.raises(UserError, match="yet to rate"):
        export(client, gold_set)
    rate(colleague, gold_set)
    export(client, gold_set)
    sets.save(admin, gold_set, [admin, curator, colleague])
    assert handout.next_rating(admin, gold_set) is None
    with pytest.raises(UserError, match="cannot count"):
        editing.finish(admin, begun.key, 0, no_entities=True)


def test_reading_ones_own_agreement_closes_the_rating(disputed, curator, signed_in):
    rating = disputed.raters.get(user=curator).ratings.get()
    assert editing.may_reopen(rating)
    signed_in(curator).get(f"/gold/{disputed.pk}/agreement/?csv")
    assert not editing.may_reopen(rating)
