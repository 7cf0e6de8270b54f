"""After any sequence of decisions, undos and reruns, the graph is a replay of the log."""

import random
from contextlib import suppress
from itertools import combinations

import pytest
from django.core.exceptions import PermissionDenied

from curation import adjudication, grouping, log, queue
from curation.models import Judgement, ReviewItem
from curation.regrouping import standing_at, statements
from curation.synonyms import edits
from curation.synonyms.answers import ANSWERS, answer_pair, statements_for
from curation.terminology import editing
from curation.verdicts import APART
from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.models import ConceptState, Membership, Term
from tests import graphs

TEXTS = [
    f"{organ} {trouble}"
    for organ in ("renal", "liver", "heart")
    for trouble in ("failure", "injury", "pain")
]
CODES = dict(zip(TEXTS[:4], "AABC", strict=True))
STEPS = 40


class Lab:
    def __init__(self, seed, curators, admin, groups=None):
        self.draw, self.curators, self.admin = random.Random(seed), curators, admin
        self.groups = groups or [[text] for text in TEXTS]
        self.publish()

    def publish(self, **options):
        pairs = [(a, b) for g, h in combinations(self.groups, 2) for a in g for b in h]
        graphs.publish_graph(self.groups, pairs, codes=CODES, **options)

    def regroup(self):
        found = {}
        for text in self.draw.sample(TEXTS, self.draw.randint(6, len(TEXTS))):
            found.setdefault(CODES.get(text) or self.draw.choice("ABCDEF"), []).append(text)
        self.groups = list(found.values())

    def rerun(self):
        self.regroup()
        lab = self

        class Busy(jobs.Reporter):
            def progress(self, done, total):
                lab.attempt(lab.draw.choice([lab.answer, lab.edit, lab.undo]))

        self.publish(reporter=Busy)

    def answer(self):
        verdict = self.draw.choice([*ANSWERS, *["same"] * 5, *["different"] * 3])
        answer_pair(
            self.draw.choice(self.curators), graphs.subject(*self.draw.sample(TEXTS, 2)), verdict
        )

    def edit(self):
        if len(concepts := graphs.concepts()) < 2:
            return
        user, (own, other) = self.draw.choice(self.curators), self.draw.sample(sorted(concepts), 2)
        terms = [graphs.term(self.draw.choice(concepts[own]))]
        self.draw.choice(
            [
                lambda: edits.merge(user, own, other),
                lambda: edits.split(user, own, terms),
                lambda: edits.move(user, own, terms, other),
                lambda: edits.prefer(user, own, terms),
            ]
        )()

    def steward(self):
        if concepts := sorted(graphs.concepts()):
            status = self.draw.choice(["approved", "approved", "deprecated", "candidate"])
            editing.set_status(self.draw.choice(self.curators), self.draw.choice(concepts), status)

    def undo(self):
        if made := list(Judgement.objects.filter(undoes=None, undone_by=None).order_by("pk")):
            log.undo(self.admin, self.draw.choice(made).pk)

    def rule(self):
        if disputes := list(adjudication.disputed()):
            dispute = self.draw.choice(disputes)
            choices = ["same", "different", "broader"] if dispute.subject else ["apply", "dismiss"]
            adjudication.rule(self.admin, dispute, self.draw.choice(choices), statements_for)

    def overlap(self):
        log.set_raters(self.admin, "synonym", self.draw.choice([1, 1, 2]))

    def attempt(self, action):
        with suppress(UserError, PermissionDenied):
            action()

    def step(self):
        actions = [self.answer, self.edit, self.undo, self.rule, self.rerun, self.overlap]
        self.attempt(self.draw.choices([*actions, self.steward], [10, 4, 4, 3, 2, 1, 3])[0])


def check():
    version = store.live_version()
    members = store.load_members(version.pk, terms=list(Term.objects.values_list("pk", flat=True)))
    replayed = standing_at(log.position())
    assert replayed == statements("d.status = 'standing'")

    stored = {
        state.concept_id: (
            sorted(t for t, m in members.items() if m.concept == state.concept_id),
            state,
        )
        for state in ConceptState.objects.filter(version=version)
    }
    assert sorted(grouping.concepts(members, replayed)) == sorted(
        (terms, (s.preferred_id, s.types, s.term_count, s.mention_count, s.finer_types, s.status))
        for terms, s in stored.values()
    )
    placed = Membership.objects.filter(version=version, concept__isnull=False)
    assert (version.term_count, version.concept_count) == (placed.count(), len(stored))

    apart = set()
    for statement in replayed:
        concepts = [members[term].concept for term in statement.terms]
        if statement.verdict == "not_a_term":
            assert concepts == [None]
        elif None not in concepts and statement.verdict == "same":
            assert concepts[0] == concepts[1]
        elif None not in concepts and statement.verdict in APART:
            assert concepts[0] != concepts[1]
            apart.add(frozenset(concepts))

    waiting = ReviewItem.objects.filter(version=version, state="open")
    assert queue.open_count("synonym", version.pk) == len(waiting)
    for item in waiting:
        concepts = frozenset(members[term].concept for term in (item.left_id, item.right_id))
        has_a_cause = log.votes_on(item.subject) or item.band == "leaving"
        assert (
            (len(concepts) == 2 or has_a_cause) and None not in concepts and concepts not in apart
        )


@pytest.mark.parametrize("seed", range(12))
def test_the_graph_is_a_replay_of_the_log_and_breaks_no_decision(seed, curator, colleague, admin):
    lab = Lab(seed, [curator, colleague], admin)
    for _ in range(STEPS):
        lab.step()
        check()
    before = graphs.concepts()
    lab.publish()
    assert graphs.concepts() == before
    check()


@pytest.mark.parametrize("seed", range(6))
def test_undoing_everything_in_any_order_restores_every_id(seed, curator, admin):
    lab = Lab(seed, [curator], admin, [TEXTS[:2], *([text] for text in TEXTS[2:6]), TEXTS[6:]])
    before = graphs.concepts()
    for _ in range(12):
        lab.attempt(lab.draw.choice([lab.answer, lab.edit]))
    while Judgement.objects.filter(undoes=None, undone_by=None).exists():
        lab.undo()
    assert graphs.concepts() == before


@pytest.mark.parametrize("seed", range(6))
def test_no_rerun_changes_the_terms_of_an_approved_concept(seed, curator, admin):
    lab = Lab(seed, [curator], admin, [TEXTS[:2], *([text] for text in TEXTS[2:6]), TEXTS[6:]])
    for _ in range(5):
        for _ in range(4):
            lab.attempt(lab.draw.choice([lab.answer, lab.edit, lab.undo]))
        lab.steward()
        states = ConceptState.objects.filter(version=store.live_version_id(), status="approved")
        approved = [graphs.concepts()[state.concept_id] for state in states]
        lab.regroup()
        lab.publish()
        assert [terms for terms in approved if terms not in graphs.groups()] == []
