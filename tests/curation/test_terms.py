import json
import random

import pytest
from django.core.exceptions import PermissionDenied

from curation import adjudication, kinds, log, queue, refreshing
from curation.models import Judgement, Queue
from curation.terms import candidates
from kg import jobs
from kg.errors import UserError
from kg.graph import census, mentions, store
from kg.models import ConceptState, Graph, Job
from kg.models import Term as TermRow
from mlpipeline import sources
from mlpipeline.marking import LONGEST_TEXT, mark_text
from tests.graphs import concept, term
from tests.marked_graphs import (
    DISEASE,
    DRUG,
    LONG,
    SHORT,
    TEXTS,
    add_texts,
    counts,
    decide_boundary,
    decide_term,
    document,
    marks,
    publish_marked,
)

START = {SHORT: 4, "heparin": 2, "apoptosis": 1}


@pytest.fixture(autouse=True)
def graph(db, tmp_path):
    add_texts(tmp_path)
    publish_marked()


def waiting(name):
    return queue.open_count(name, store.live_version_id())


def undo(user, judgement):
    with log.deciding(user):
        log.undo(user, judgement)


def types_of(text):
    return ConceptState.objects.get(version=store.live_version_id(), concept=concept(text)).types


@pytest.mark.parametrize(
    ("answer", "second_text", "changes"),
    [
        ("short", [SHORT, SHORT], {}),
        ("long", ["Chronic  " + SHORT, SHORT], {SHORT: 1, LONG: 3}),
        ("both", ["Chronic  " + SHORT, SHORT, SHORT], {LONG: 3}),
        ("neither", [], {SHORT: None}),
        ("unsure", [SHORT, SHORT], {}),
    ],
)
def test_a_boundary_answer_holds_at_once_and_through_a_rerun_until_it_is_undone(
    curator, answer, second_text, changes
):
    judgement = decide_boundary(curator, answer)
    expected = {text: count for text, count in (START | changes).items() if count}
    assert (marks(1), counts(), waiting("boundary")) == (second_text, expected, 0)
    publish_marked()
    assert (marks(1), counts(), waiting("boundary")) == (second_text, expected, 0)
    undo(curator, judgement)
    assert (marks(1), counts(), waiting("boundary")) == ([SHORT, SHORT], START, 1)


def test_an_answer_about_one_place_leaves_the_others_and_outranks_the_general_one(curator):
    decide_boundary(curator, "long", at=0, only_here=True)
    assert (marks(0)[0], marks(2)[0], waiting("boundary")) == (LONG, SHORT, 1)
    decide_boundary(curator, "short", at=2, only_here=True)
    decide_boundary(curator, "long")
    assert (marks(2)[0], counts()[LONG], counts()[SHORT]) == (SHORT, 2, 2)
    shown = mentions.contexts(store.live_version_id(), term(LONG), 10)
    assert [context.document for context in shown] == [document(0).pk, document(1).pk]


def test_a_boundary_moves_by_code_points_and_makes_a_term_of_the_chosen_type(curator):
    decide_boundary(curator, "moved", at=0, moved=f"severe {LONG}", type_name=DRUG)
    assert (marks(0)[0], marks(2)[0]) == (f"Severe {LONG}", SHORT)
    assert types_of(f"Severe {LONG}") == [DRUG]


@pytest.mark.parametrize(
    ("moved", "message"), [("heparin", "share some words"), ("ronic sclerosing", "whole word")]
)
def test_a_boundary_cannot_move_away_or_into_a_word(curator, moved, message):
    known = TermRow.objects.count()
    with pytest.raises(UserError, match=message):
        decide_boundary(curator, "moved", at=0, moved=moved)
    assert not Judgement.objects.exists() and TermRow.objects.count() == known


def test_raters_who_disagree_on_a_boundary_change_nothing_until_a_ruling(curator, colleague, admin):
    Queue.objects.update(raters=2)
    first = decide_boundary(curator, "long")
    decide_boundary(colleague, "neither")
    assert counts() == START
    adjudication.rule(admin, Judgement.objects.get(pk=first), "long", kinds.statements_for)
    assert counts() == START | {SHORT: 1, LONG: 3}


def test_a_term_is_accepted_with_its_type_or_rejected(curator):
    decide_term(curator, "zorbex", "yes", DISEASE)
    decide_term(curator, "apoptosis", "not_a_term")
    assert marks(2) == [SHORT, "zorbex", "heparin"]
    assert (types_of("zorbex"), waiting("term")) == ([DISEASE], 0)
    with pytest.raises(UserError, match="listed types"):
        decide_term(curator, "heparin", "yes", "No such type")


def test_a_dropped_term_shows_its_reason_and_only_a_curator_restores_it(curator, viewer, signed_in):
    page = signed_in(viewer).get("/concepts/dropped/").text
    assert "low confidence" in page and "<mark>zorbex</mark>" in page and "Restore z" not in page
    with pytest.raises(PermissionDenied):
        candidates.restore(viewer, term("zorbex"))
    for _ in range(2):
        signed_in(curator).post(f"/concepts/dropped/{term('zorbex')}/restore/", {"token": "t"})
    publish_marked()
    assert (counts()["zorbex"], types_of("zorbex"), waiting("term")) == (1, [DRUG], 1)
    assert Judgement.objects.count() == 1


def test_a_job_recounts_what_is_too_much_to_wait_for(curator, monkeypatch):
    monkeypatch.setattr(refreshing, "DOCUMENTS_AT_ONCE", 1)
    decide_boundary(curator, "long")
    assert (marks(2)[0], counts()[LONG]) == (LONG, 1)
    jobs.execute(Job.objects.get(kind="recount"))
    assert counts() == START | {SHORT: 1, LONG: 3}


def test_the_tagger_learns_only_the_decisions_before_the_last_retrain(curator):
    decide_boundary(curator, "long")
    Graph.objects.update(training_position=log.position())
    decide_term(curator, "apoptosis", "not_a_term")
    assert [json.loads(rule) for rule in sources.rules()["rule"]] == [
        [LONG, [[0, len(LONG), DISEASE]], None, None]
    ]


@pytest.mark.parametrize("seed", range(6))
def test_the_counts_are_the_marks_and_a_rerun_gives_the_same(curator, seed):
    draw, made = random.Random(seed), []
    steps = [
        lambda: decide_boundary(curator, draw.choice(["short", "long", "both", "neither"])),
        lambda: decide_boundary(
            curator, draw.choice(["short", "long", "neither"]), at=draw.randrange(3), only_here=True
        ),
        lambda: decide_boundary(curator, "moved", at=0, moved=f"severe {LONG}"),
        lambda: decide_term(
            curator,
            draw.choice([SHORT, LONG, "zorbex"]),
            draw.choice(["yes", "not_a_term"]),
            DISEASE,
        ),
        lambda: made and undo(curator, made.pop(draw.randrange(len(made)))),
    ]
    for _ in range(14):
        try:
            made += filter(None, [draw.choice(steps)()])
        except UserError:
            continue
        for job in Job.objects.filter(kind="recount", status="queued"):
            jobs.execute(job)
        shown = [" ".join(mark.lower().split()) for n in range(3) for mark in marks(n)]
        assert {t: n for t, n in counts().items() if n} == {t: shown.count(t) for t in shown}
    before = counts(), [marks(n) for n in range(3)], waiting("boundary"), waiting("term")
    publish_marked()
    assert (counts(), [marks(n) for n in range(3)], waiting("boundary"), waiting("term")) == before


def test_a_pasted_text_is_marked_as_curators_decided_beside_the_seeds_alone(curator, signed_in):
    decide_boundary(curator, "long")
    decide_term(curator, "heparin", "not_a_term")
    text = f"𠮷 <b>Heparin</b> gave apoptosis and {LONG} (CSC). CSC\x00 is bad."
    graph, seeds = mark_text(text)
    assert [found.text for found in seeds] == ["Heparin", SHORT]
    assert [text[f.start : f.end] for f in graph] == ["apoptosis", LONG, "CSC", "CSC"]
    assert {(f.concept, *f.types) for f in graph[1:]} == {(concept(LONG), DISEASE)}
    page = signed_in(curator).post("/concepts/mark/", {"text": text}).text
    assert "4 mentions, 4 on this side only" in page and "<b>" not in page.partition("<main>")[2]


def test_too_long_a_text_is_refused_and_stays_in_its_box(viewer, signed_in):
    text = TEXTS[1] * (LONGEST_TEXT // len(TEXTS[1]) + 1)
    page = signed_in(viewer).post("/concepts/mark/", {"text": text}).text
    assert "the limit is 20,000" in page and text in page


def test_the_charts_count_types_sizes_and_coverage(viewer, signed_in):
    words = " ".join(TEXTS).lower().replace(",", "").replace(".", "").split()[1:]
    publish_marked(dict.fromkeys(words, DISEASE) | {"heparin": DRUG})
    found, kinds_of_word = census.census(store.live_version_id()), len(set(words))
    assert [row[:2] for row in found.types] == [(DISEASE, kinds_of_word - 1), (DRUG, 1)]
    assert [row.share for row in found.sizes] == [1, 0, 0, 0, 0, 0]
    top = sum(sorted(map(words.count, set(words)))[-10:])
    assert found.coverage == [
        ("10", top, top / len(words)),
        (f"all {kinds_of_word}", len(words), 1),
    ]
    assert f"{top / len(words):.1%}" in signed_in(viewer).get("/concepts/charts/").text
