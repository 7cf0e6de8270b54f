import pytest
from django.urls import reverse

from curation.gold import editing, marked, rulings, versions
from curation.models import Dispute, Ruling
from kg.errors import UserError
from kg.text.spans import Mark
from tests.gold_sets import make_set, rate

TEXT = "BRCA1 gene, HER2, breast cancer, TP53, IL-6."


def settled(gold_set):
    return [[mark.span for mark in marks] for marks in marked.adjudicated(gold_set).values()]


@pytest.fixture
def gold_set(admin, curator, colleague):
    found = make_set(admin, [curator, colleague], [TEXT])
    rate(
        curator,
        found,
        (0, 10),
        (12, 16),
        (18, 31, "disease"),
        (33, 37),
        (39, 43, "protein", "or gene?"),
    )
    rate(colleague, found, (0, 5), (12, 16, "protein"), (33, 37), (39, 43, "protein"))
    return found


def test_agreed_spans_pass_and_each_dispute_is_picked_drawn_or_dropped(gold_set, admin, signed_in):
    found, client = list(rulings.disputes_for(admin, gold_set)), signed_in(admin)
    assert [dispute.kind for dispute in found] == ["boundary", "label", "missed", "flagged"]
    url = f"/gold/{gold_set.pk}/adjudicate/"
    choices = [
        {"choice": "0"},
        {"choice": "drop"},
        {"choice": "drawn", "drawn": '[[25, 31, "disease"]]'},
        {"choice": "0"},
    ]
    for dispute, choice in zip(found, choices, strict=True):
        assert settled(gold_set) == [] and client.get(url).context["dispute"] == dispute
        for _ in range(2):
            assert (
                client.post(f"{url}{dispute.pk}/", choice | {"token": dispute.pk}).status_code
                == 302
            )
    assert Ruling.objects.count() == 4
    assert settled(gold_set) == [
        [(0, 5, "gene"), (25, 31, "disease"), (33, 37, "gene"), (39, 43, "protein")]
    ]


def test_a_drawn_span_may_not_run_into_its_neighbours(gold_set, admin):
    missed = Dispute.objects.get(kind="missed")
    for start, end in ((18, 35), (14, 31)):
        with pytest.raises(UserError, match="overlaps"):
            rulings.rule(admin, missed, [Mark(start, end, "disease")], "token")


def test_a_ruling_applies_to_identical_disputes_and_is_undone_as_one(admin, curator, colleague):
    gold_set = make_set(admin, [curator, colleague], ["HER2 gene; HER2 gene; HER2 test; TP53 gene"])
    rate(curator, gold_set, (0, 4), (22, 26), (33, 37))
    rate(colleague, gold_set, (11, 15))
    first = Dispute.objects.get(start=0)
    assert rulings.rule(admin, first, [Mark(0, 9, "gene")], "token", identical=True) == 2
    ruled = Dispute.objects.exclude(ruling=None).order_by("start")
    assert [dispute.ruling.spans for dispute in ruled] == [[(0, 9, "gene")], [(11, 20, "gene")]]
    with pytest.raises(UserError, match="by its author"):
        rulings.undo(curator, gold_set, "token")
    assert rulings.undo(admin, gold_set, "token") == first
    assert not ruled.all() and Ruling.objects.count() == 4


def test_reopening_withdraws_the_disputes_until_someone_has_ruled(gold_set, admin, curator):
    rating = gold_set.raters.get(user=curator).ratings.get()
    editing.reopen(curator, rating.key)
    assert not Dispute.objects.exists()
    editing.finish(curator, rating.key, rating.revision)
    rulings.rule(admin, Dispute.objects.get(kind="label"), [], "token")
    with pytest.raises(UserError, match="adjudicated"):
        editing.reopen(curator, rating.key)


def test_a_version_never_changes_and_has_the_statistics(gold_set, admin, signed_in):
    with pytest.raises(UserError, match="settled yet"):
        versions.freeze(admin, gold_set)
    for dispute in Dispute.objects.all():
        rulings.rule(admin, dispute, rulings.versions_of(dispute)[0][1], dispute.kind)
    first = versions.freeze(admin, gold_set)
    before = marked.frozen(first)
    assert versions.freeze(admin, gold_set) == first
    assert first.statistics["labels"] == [["gene", 2, 2], ["protein", 2, 2], ["disease", 0, 0]]
    rulings.rule(admin, rulings.undo(admin, gold_set, "label"), [], "again")
    assert versions.freeze(admin, gold_set).number == 2 and marked.frozen(first) == before
    assert "Characters a sentence" in signed_in(admin).get(first.get_absolute_url()).text


def test_a_pick_may_not_overlap_what_was_drawn_over_its_place_meanwhile(gold_set, admin):
    boundary, label = (Dispute.objects.get(kind=kind) for kind in ("boundary", "label"))
    rulings.rule(admin, boundary, [], "dropped")
    rulings.rule(admin, label, [Mark(0, 16, "gene")], "drawn")
    with pytest.raises(UserError, match="overlaps"):
        rulings.rule(admin, rulings.undo(admin, gold_set, "dropped"), [Mark(0, 5, "gene")], "again")


def test_undo_returns_to_the_disputes_place(gold_set, admin, signed_in):
    third = rulings.disputes_for(admin, gold_set)[2]
    rulings.rule(admin, third, [], "token")
    url = reverse("gold_undo_ruling", args=[gold_set.pk])
    shown = signed_in(admin).post(url, {"token": "token"}, follow=True).context
    assert (shown["dispute"], shown["place"]) == (third, 2)
