from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from curation import adjudication, history, log, queue
from curation.agreement import cohens_kappa, krippendorffs_alpha, positive_f1, wilson_interval
from curation.models import Judgement, ReviewItem
from curation.synonyms import edits
from curation.synonyms.answers import answer_pair, statements_for
from curation.synonyms.cards import build_card, highlight
from curation.synonyms.quality import audited_precision, curator_agreement
from kg.graph import store
from kg.models import Term
from termloom.accounts.models import User
from tests.graphs import answer, concept, groups, publish_graph, subject, term


def singles(*texts):
    return [[text] for text in texts]


def hand(user, count=10, **filters):
    _, items = queue.deal("synonym", user.pk, count, queue.Filters(**filters))
    return ["/".join(sorted(Term.objects.get(pk=t).text for t in (i.left, i.right))) for i in items]


def open_count():
    return queue.open_count("synonym", store.live_version_id())


def test_likely_frequent_and_large_merges_come_first(curator):
    pairs = [("a1", "a2", 0.1), ("b1", "b2", 0.5), ("c1", "c2", 0.5), ("d1", "d2", 0.5)]
    machine = [*singles("a1", "a2", "b1", "b2", "c1", "c2", "d2"), ["d1", "d3"]]
    publish_graph(machine, pairs, counts={"c1": 5000})
    assert hand(curator) == ["c1/c2", "d1/d2", "b1/b2", "a1/a2"]


@pytest.mark.parametrize("second", ["same", "different"])
def test_what_earlier_answers_imply_is_not_asked_until_they_are_undone(curator, second):
    publish_graph(singles("a", "b", "c"), [("a", "b"), ("b", "c"), ("c", "a")])
    answer(curator, "a", "same", "b")
    judgement = answer(curator, "c", second, "b")
    assert (hand(curator), open_count()) == ([], 0)
    publish_graph(singles("c", "b", "a"), [("a", "c"), ("b", "a")])
    assert (hand(curator), open_count()) == ([], 0)
    log.undo(curator, judgement)
    assert hand(curator) == ["a/c"]


def test_a_hand_holds_no_two_pairs_about_one_concept(curator):
    publish_graph(singles(*"abcde"), [("a", "b", 0.9), ("b", "c", 0.8), ("d", "e", 0.1)])
    assert hand(curator) == ["a/b", "d/e"]


def test_a_concept_with_many_likely_pairs_does_not_starve_the_hand(curator):
    spokes = [f"spoke {n}" for n in range(100)]
    pairs = [("hub", spoke, 0.9 - n / 1000) for n, spoke in enumerate(spokes)]
    publish_graph(singles("hub", *spokes, "x", "y"), [*pairs, ("x", "y", 0.1)])
    assert hand(curator) == ["hub/spoke 0", "x/y"]


def test_an_answer_reorders_the_pairs_that_differ_in_the_same_words(curator):
    pairs = [
        ("renal pain", "kidney pain", 0.3),
        ("renal cyst", "kidney cyst", 0.3),
        ("x", "y", 0.4),
    ]
    publish_graph(singles(*(text for pair in pairs for text in pair[:2])), pairs)
    assert hand(curator, 1) == ["x/y"]
    answer(curator, "renal pain", "same", "kidney pain")
    assert hand(curator, 1) == ["kidney cyst/renal cyst"]


def test_filters(curator):
    pairs = [("a", "b", 0.5, "above"), ("c", "d"), ("肾衰竭", "肾功能衰竭")]
    publish_graph(singles("a", "b", "c", "d", *pairs[2]), pairs, types={"c": "Gene"})
    assert hand(curator, band="above") == ["a/b"]
    assert hand(curator, type="Gene") == ["c/d"]
    assert hand(curator, language="zh") == ["肾功能衰竭/肾衰竭"]
    assert hand(curator, corpus=12345) == []


def test_a_pair_is_leased_to_one_curator_until_the_lease_ends(curator, colleague, monkeypatch):
    publish_graph(singles("a", "b"), [("a", "b")])
    assert (hand(curator), hand(colleague)) == (["a/b"], [])
    monkeypatch.setattr(queue, "LEASE_SECONDS", -1)
    hand(curator)
    assert hand(colleague) == ["a/b"]


def test_eight_curators_at_once_never_share_a_pair(committing_db):
    pairs = [(f"left {n}", f"right {n}") for n in range(60)]
    publish_graph(singles(*(text for pair in pairs for text in pair)), pairs)

    def work(user):
        done = []
        while items := queue.deal("synonym", user.pk, 1, queue.Filters())[1]:
            answer_pair(user, items[0].subject, "same")
            done.append(items[0].subject)
        connection.close()
        return done

    users = [User.objects.create(username=f"curator{n}", role="curator") for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        done = [each for own in pool.map(work, users) for each in own]
    assert len(done) == len(set(done)) == len(groups()) == 60


def test_with_overlap_curators_judge_blind_and_agreement_takes_effect(curator, colleague, admin):
    publish_graph(singles("a", "b"), [("a", "b")])
    log.set_raters(admin, "synonym", 2)
    answer(curator, "a", "same", "b")
    assert groups() == [["a"], ["b"]]
    assert not history.visible_to(colleague).exists()
    assert (hand(curator), hand(colleague)) == ([], ["a/b"])
    answer(colleague, "a", "same", "b")
    assert groups() == [["a", "b"]]
    assert history.visible_to(colleague).count() == 2


def test_a_conflict_waits_for_someone_who_took_no_part(curator, colleague, admin):
    publish_graph(singles("a", "b"), [("a", "b")])
    log.set_raters(admin, "synonym", 2)
    answer(curator, "a", "same", "b")
    answer(colleague, "a", "different", "b")
    [pk] = adjudication.one_for_each_dispute()
    judgement = Judgement.objects.get(pk=pk)
    assert not adjudication.describe(store.live_version_id(), judgement).may_be_ruled_by(curator)
    assert groups() == [["a"], ["b"]]
    adjudication.rule(admin, judgement, "same", statements_for)
    assert (groups(), adjudication.one_for_each_dispute()) == ([["a", "b"]], [])


def test_a_verdict_that_contradicts_a_chain_goes_to_an_adjudicator(curator, colleague, admin):
    publish_graph(singles("a", "b", "c"))
    chain = [answer(curator, "a", "same", "b"), answer(curator, "b", "same", "c")]
    judgement = Judgement.objects.get(pk=answer(colleague, "a", "different", "c"))
    assert groups() == [["a", "b", "c"]]
    assert adjudication.describe(store.live_version_id(), judgement).obstacles == chain
    ruling = adjudication.rule(admin, judgement, "different", statements_for)
    assert groups() == [["a", "b"], ["c"]]
    log.undo(admin, ruling.pk)
    assert (groups(), adjudication.one_for_each_dispute()) == ([["a", "b", "c"]], [judgement.pk])


def test_answers_that_waited_take_effect_when_overlap_is_lowered(curator, admin):
    publish_graph(singles("a", "b"), [("a", "b")])
    log.set_raters(admin, "synonym", 2)
    answer(curator, "a", "same", "b")
    log.set_raters(admin, "synonym", 1)
    assert groups() == [["a", "b"]]


def test_sampled_merges_give_the_precision(curator):
    machine = [[f"a{n}", f"b{n}"] for n in range(4)]
    publish_graph(machine, [(*group, 0, "audit") for group in machine])
    for (a, b), verdict in zip(machine, ["same", "same", "different", "unsure"], strict=True):
        answer(curator, a, verdict, b)
    precision = audited_precision(store.live_version_id())
    assert (precision.checked, precision.correct) == (3, 2)
    assert (precision.low, precision.high) == pytest.approx((0.2077, 0.9385), abs=1e-4)
    assert ["a2"] in groups()


def test_agreement_counts_only_pairs_that_both_judged(curator, colleague, admin):
    publish_graph(singles(*"abcdefgh"))
    log.set_raters(admin, "synonym", 2)
    for a, b, first, second in [
        ("a", "b", "same", "same"),
        ("c", "d", "same", "different"),
        ("e", "f", "different", "different"),
    ]:
        answer(curator, a, first, b)
        answer(colleague, a, second, b)
    answer(curator, "g", "same", "h")
    [row], alpha = curator_agreement()
    assert (row.pairs, row.kappa, row.f1, alpha) == pytest.approx((3, 0.4, 2 / 3, 4 / 9))


def test_agreement_formulas_match_reference_values():
    from scipy.stats import binomtest
    from sklearn.metrics import cohen_kappa_score, f1_score

    first, second = "ssdudsddsu", "sdduusdsss"
    pairs = list(zip(first, second, strict=True))
    assert cohens_kappa(pairs) == pytest.approx(cohen_kappa_score(list(first), list(second)))
    assert positive_f1(pairs, "s") == pytest.approx(
        f1_score(*zip(*((a == "s", b == "s") for a, b in pairs), strict=True))
    )
    assert wilson_interval(47, 50) == pytest.approx(
        tuple(binomtest(47, 50).proportion_ci(method="wilson")), abs=1e-4
    )
    # Krippendorff's worked example of four raters with missing answers.
    units = [
        "111",
        "2232",
        "3333",
        "3333",
        "2222",
        "1234",
        "4444",
        "1121",
        "2222",
        "555",
        "11",
        "3",
    ]
    assert krippendorffs_alpha(units) == pytest.approx(0.743, abs=1e-3)


def test_a_card_warns_of_clashing_types_and_an_earlier_different(curator):
    publish_graph([["a", "b"], ["c"]], types={"c": "Gene"})
    answer(curator, "b", "different", "c")
    card = build_card(curator, store.live_version_id(), subject("a", "c"))
    assert [other.text for other in card.left.others] == ["b"]
    assert "types clash" in card.warnings[0]
    assert "“b” and “c”" in card.warnings[1]


def test_only_the_words_that_differ_are_highlighted():
    pieces = highlight("Acute Renal Failures, type 2", "renal failure type 1")
    assert [text for text, differs in pieces if differs] == ["Acute", "2"]


def test_a_merge_moves_the_grown_concepts_other_pairs_up(curator):
    groups = [
        ["gout"],
        ["podagra", "podagras", "gouty foot"],
        ["gouty toe"],
        ["mumps"],
        ["parotitis"],
    ]
    pairs = [("gout", "podagra", 0.9), ("mumps", "parotitis", 0.6), ("gout", "gouty toe", 0.5)]
    publish_graph(groups, pairs)

    def best():
        return ReviewItem.objects.filter(state="open").exclude(prior=0.9).latest("priority").subject

    judgement = answer(curator, "gout", "same", "podagra")
    assert best() == subject("gout", "gouty toe")
    log.undo(curator, judgement)
    assert best() == subject("mumps", "parotitis")


def test_an_answer_changed_after_reading_the_others_does_not_raise_agreement(
    admin, curator, colleague
):
    publish_graph([["a"], ["b"]], [("a", "b")])
    log.set_raters(admin, "synonym", 2)
    answer(curator, "a", "different", "b")
    log.undo(colleague, answer(colleague, "a", "same", "b"))
    answer(colleague, "a", "different", "b")
    assert [pair.agreed for pair in curator_agreement()[0]] == [0]


def dealt_to(user):
    return [item.subject for item in queue.deal("synonym", user.pk, 5, queue.Filters())[1]]


def test_a_waiting_answer_gets_its_second_rater_even_if_a_rerun_merges_the_pair(
    admin, curator, colleague
):
    publish_graph([["a"], ["b"]], [("a", "b")])
    log.set_raters(admin, "synonym", 2)
    answer(curator, "a", "different", "b")
    publish_graph([["a", "b"]])
    assert dealt_to(colleague) == [subject("a", "b")]
    answer(colleague, "a", "different", "b")
    assert groups() == [["a"], ["b"]] and queue.open_count("synonym", store.live_version_id()) == 0


def test_a_pair_on_screen_stays_its_curators_through_a_rerun(curator, colleague):
    publish_graph([["a"], ["b"]], [("a", "b")])
    assert dealt_to(curator)
    publish_graph([["a"], ["b"]], [("a", "b")])
    assert dealt_to(colleague) == [] and dealt_to(curator) == [subject("a", "b")]


def test_a_sampled_merge_that_was_split_elsewhere_counts_as_wrong(curator):
    publish_graph([["a", "b"], ["c", "d"]], [("a", "b", 0, "audit"), ("c", "d", 0, "audit")])
    edits.split(curator, concept("a"), [term("b")])
    answer(curator, "c", "same", "d")
    assert audited_precision(store.live_version_id())[:2] == (2, 1)
