import threading

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection

from curation.gold import editing, handout, marked, progress, sets, versions
from curation.models import Edit, Rating
from kg.errors import UserError
from kg.models import Source
from termloom.accounts.models import User
from tests.gold_sets import change, make_set, mark, rate, text_of

TEXT = "BRCA1 and BRCA2 in breast cancer."
TEXTS = [f"{TEXT} Case {n}." for n in range(10)]


def rate_all(user, gold_set):
    while handout.next_rating(user, gold_set):
        rate(user, gold_set)


def test_a_seed_gives_the_same_sample_and_more_of_it_adds_new_documents(admin):
    first, corpus = make_set(admin, [], TEXTS), Source.objects.get()
    second = sets.save(admin, type(first)(name="second"), [])
    for count in (3, 4):
        sets.sample(admin, second, corpus, count, seed=0)
    one, two = (
        list(s.documents.order_by("position").values_list("document")) for s in (first, second)
    )
    assert two == one[:7] != sorted(one)[:7]


def test_only_the_chosen_share_of_documents_gets_two_raters(admin, curator, colleague):
    gold_set = make_set(admin, [admin, curator, colleague], TEXTS, shared_percent=30)
    for user in (curator, colleague, admin):
        rate_all(user, gold_set)
    assert [rater.finished for rater, _ in progress.of_raters(gold_set)] == [0, 3, 10]
    assert progress.of_set(gold_set)["complete"] == 10


def test_annotators_at_once_never_get_more_of_a_passage_than_it_needs(committing_db):
    users = [User.objects.create(username=f"u{n}", role="curator") for n in range(5)]
    gold_set = make_set(users[0], users, TEXTS)

    def work(user):
        rate_all(user, gold_set)
        connection.close()

    threads = [threading.Thread(target=work, args=[user]) for user in users]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert [passage.ratings.count() for passage in sets.passages_of(gold_set)] == [2] * 10


def test_a_leavers_passage_goes_to_someone_else_and_their_work_stays(admin, curator, colleague):
    gold_set = make_set(admin, [curator, colleague], [TEXT], raters_per_document=1)
    begun = change(handout.next_rating(curator, gold_set), add=[mark(0, 5)])
    assert handout.next_rating(colleague, gold_set) is None
    sets.save(admin, gold_set, [colleague])
    assert handout.next_rating(colleague, gold_set).passage == begun.passage
    assert Rating.objects.get(pk=begun.pk).spans == [(0, 5, "gene")]


def test_a_long_document_goes_out_by_passage_and_counts_only_when_whole(admin, curator):
    text = "本发明涉及一种用于乳腺癌的试剂盒。" * 60
    gold_set = make_set(admin, [curator], [text], raters_per_document=1, passage_length=400)
    cuts = list(sets.passages_of(gold_set).order_by("start").values_list("start", "end"))
    assert len(cuts) == 3 and "".join(text[a:b] for a, b in cuts) == text
    assert all(text[end - 1] == "。" for _, end in cuts)
    with pytest.raises(UserError, match="stay inside"):
        rate(curator, gold_set, (500, 503))
    rate(curator, gold_set, (10, 13, "disease"))
    assert marked.adjudicated(gold_set) == {}
    rate_all(curator, gold_set)
    assert [len(marks) for marks in marked.adjudicated(gold_set).values()] == [1]


@pytest.fixture
def rating(admin, curator, colleague):
    return handout.next_rating(curator, make_set(admin, [curator, colleague], [TEXT]))


def test_an_edit_sent_twice_counts_once_even_after_a_later_one(rating):
    change(rating, token="first", add=[mark(0, 5)], seconds=4)
    change(rating, remove=[mark(0, 5)], place=10)
    after = change(rating, token="first", add=[mark(0, 5)], seconds=4)
    assert (after.marks, after.revision, after.seconds, after.place) == ([], 2, 4, 10)
    assert Edit.objects.count() == 2


def test_two_tabs_add_up_without_doubling_or_wiping(rating):
    change(rating, add=[mark(0, 5, comment="unsure")])
    after = change(rating, add=[mark(0, 5), mark(10, 15)])
    assert [(m.start, m.comment) for m in after.marks] == [(0, "unsure"), (10, "")]
    with pytest.raises(UserError, match="new comment"):
        change(rating, remove=[mark(0, 5)], add=[mark(0, 5, "protein")])
    with pytest.raises(UserError, match="another tab"):
        editing.finish(rating.rater.user, rating.key, revision=1)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (mark(3, 12), "overlaps"),
        (mark(20, 99), "stay inside"),
        (mark(-1, 0), "stay inside"),
        (mark(5, 6), "must hold some"),
        (mark(10, 15, "virus"), "no label"),
        ((10, 15, "gene", "hand", "TL:0000009", ""), "no concept"),
    ],
)
def test_a_bad_edit_changes_nothing(bad, message, rating):
    change(rating, add=[mark(0, 5)])
    with pytest.raises(UserError, match=message):
        change(rating, add=[mark(19, 32, "disease"), bad])
    assert Rating.objects.get().spans == [(0, 5, "gene")]


def test_no_entities_is_said_and_differs_from_not_done(rating, curator):
    gold_set = rating.rater.gold_set
    with pytest.raises(UserError, match="no entities"):
        editing.finish(curator, rating.key, 0)
    assert marked.by_rater(gold_set) == {}
    editing.finish(curator, rating.key, 0, no_entities=True)
    assert list(marked.by_rater(gold_set)["curator"].values()) == [[]]
    with pytest.raises(editing.Finished):
        change(rating, add=[mark(0, 5)])
    editing.reopen(curator, rating.key)
    assert change(rating, add=[mark(0, 5)]).spans and marked.by_rater(gold_set) == {}


def test_nobody_else_opens_or_edits_a_rating(rating, admin, colleague, signed_in):
    for user in (admin, colleague):
        assert signed_in(user).get(rating.get_absolute_url()).status_code == 403
        with pytest.raises(PermissionDenied):
            editing.edit(user, rating.key, editing.Changes(token="x"))


def test_a_label_in_use_cannot_be_removed(rating, admin):
    change(rating, add=[mark(0, 5)])
    gold_set = rating.rater.gold_set
    gold_set.labels = gold_set.labels[1:]
    with pytest.raises(UserError, match="'gene' is in use"):
        sets.save(admin, gold_set, [])


def test_a_newcomer_practises_first_and_is_scored_apart(admin, curator, colleague, signed_in):
    old = make_set(admin, [curator], [TEXT], name="old", raters_per_document=1)
    rate(curator, old, (0, 5), (10, 15), (19, 32, "disease"))
    new = make_set(admin, [colleague], TEXTS, practice=versions.freeze(admin, old))
    client = signed_in(colleague)
    page = client.get(handout.next_rating(colleague, new).get_absolute_url())
    assert page.context["data"]["marks"] == [] and "mistakes" not in page.context
    practice = rate(colleague, new, (0, 5))
    assert "F1 against the gold: 0.50" in client.get(practice.get_absolute_url()).text
    assert not editing.may_reopen(practice) and list(marked.by_rater(old)) == ["curator"]
    [(rater, score)] = progress.of_raters(new)
    assert (rater.finished, score.f1) == (0, 0.5)
    assert text_of(handout.next_rating(colleague, new)) in TEXTS
