"""Comparing versions, holding a worse one, and rolling back."""

import json
import random

import pytest
from django.core.management import call_command

from curation import log
from curation.gold import versions as gold_versions
from curation.models import GoldSet
from curation.synonyms import edits
from kg import jobs
from kg.errors import UserError
from kg.graph import ledger, store
from kg.models import Document, GraphVersion, Job
from mlpipeline import comparing, versions
from mlpipeline.models import Comparison
from tests import marked_graphs
from tests.curation.test_replay import Lab, check
from tests.graphs import answer, concept, concepts, groups, publish_graph, run_of, term

pytestmark = pytest.mark.django_db

GROUPS = [["gout", "podagra"], ["flu"], ["grippe"], ["mumps"], ["virus infection"], ["rash"]]
NAMES = ["gout", "podagra", "mumps", "parotitis"]


def gated(machine_groups, **options):
    publish_graph(machine_groups, gate=versions.objections_to, **options)
    return Comparison.objects.latest("pk")


def listed(comparison, kind):
    found = comparing.changes(comparison, kind, 0, 10)
    return [(change.subject.text, [part.text for part in change.parts]) for change in found]


def test_a_comparison_lists_every_kind_of_change(curator, viewer, signed_in):
    gated(GROUPS)
    answer(curator, "grippe", "narrower", "virus infection")
    found = gated(
        [["gout"], ["podagra"], ["flu", "grippe"], ["mumps"], ["virus infection"], ["<b>pox"]],
        counts={"flu": 5},
    )
    assert {kind: listed(found, kind) for kind in comparing.KINDS} == {
        "terms gained": [("<b>pox", [])],
        "terms lost": [("rash", [])],
        "merges": [("flu", ["flu", "grippe"])],
        "splits": [("gout", ["gout", "podagra"])],
        "relations gained": [("flu", ["virus infection"])],
        "relations lost": [("grippe", ["virus infection"])],
    }
    assert found.sizes["mentions"] == [7, 11] and run_of("live") == found.new_id
    client = signed_in(viewer)
    assert "&lt;b&gt;pox" in client.get(found.get_absolute_url()).text
    assert client.get(f"{found.get_absolute_url()}?show=other").status_code == 400


def test_comparing_afresh_applies_the_same_decisions_to_both(curator, viewer, signed_in):
    gated(GROUPS)
    first = gated([*GROUPS, ["pox"]])
    answer(curator, "flu", "same", "grippe")
    form = {"old": run_of("previous"), "new": run_of("live")}
    assert signed_in(viewer).post("/runs/versions/compare/", form).status_code == 403
    signed_in(curator).post("/runs/versions/compare/", form)
    result = jobs.execute(Job.objects.get(kind="version"))
    assert (result["terms_gained"], result["merges"]) == (1, 0)
    assert "Only the counts remain" in signed_in(viewer).get(first.get_absolute_url()).text


def test_a_held_version_goes_live_with_the_decisions_made_while_it_waited(
    admin, curator, signed_in
):
    gated(GROUPS)
    before, found = concepts(), gated(GROUPS[:3])
    assert "It loses 43% of the terms (3 of 7)." in found.objections and concepts() == before
    assert "waits for an admin" in signed_in(curator).get("/").text
    answer(curator, "flu", "same", "grippe")
    edits.split(curator, concept("gout"), [term("podagra")])
    ids = {name: concept(name) for name in ("flu", "gout", "podagra")}
    url = f"/runs/{found.new_id}/publish/"
    assert signed_in(curator).post(url).status_code == 403
    assert url in signed_in(admin).get("/runs/versions/").text
    for _ in range(2):
        signed_in(admin).post(url)
    first, second = Job.objects.filter(kind="version").order_by("pk")
    jobs.execute(first)
    with pytest.raises(UserError, match="no held version"):
        jobs.execute(second)
    assert groups() == [["flu", "grippe"], ["gout"], ["podagra"]]
    assert {name: concept(name) for name in ids} == ids


def test_a_held_version_is_discarded_or_gives_way_to_a_newer_run(admin):
    gated(GROUPS)
    before, lumped = concepts(), [[text for group in GROUPS for text in group]]
    assert gated(lumped).objections == ["It loses 83% of the concepts (5 of 6)."]
    stale, newer = run_of("held"), gated(GROUPS[:1]).new_id
    with pytest.raises(UserError, match=f"is that of run {newer}"):
        versions.create_discard(stale, admin)
    jobs.execute(versions.create_discard(newer, admin))
    assert concepts() == before and GraphVersion.objects.count() == 1
    gated(lumped)
    gated(GROUPS)
    assert run_of("held") is None and concepts() == before


def test_rolling_back_restores_the_ids_and_keeps_the_decisions(admin, curator, signed_in):
    publish_graph(GROUPS)
    before = concepts()
    publish_graph([["gout"], ["podagra"], ["flu", "grippe", "mumps"], *GROUPS[4:]])
    passing = concept("podagra")
    for name in ("podagra", "flu", "mumps"):
        edits.prefer(curator, concept(name), [term(name)])
    decided = answer(curator, "rash", "same", "virus infection")
    url = f"/runs/{run_of('previous')}/restore/"
    assert signed_in(curator).post(url).status_code == 403
    signed_in(admin).post(url)
    jobs.execute(Job.objects.get(kind="version"))
    assert concept("rash") == concept("virus infection")
    assert ledger.successor(passing, store.live_version_id()) == concept("gout")
    log.undo(curator, decided)
    assert concepts() == before


def test_a_rollback_counts_the_mentions_that_later_decisions_changed(curator, tmp_path):
    marked_graphs.add_texts(tmp_path)
    marked_graphs.publish_marked()
    marked_graphs.publish_marked()
    marked_graphs.decide_boundary(curator, "long")
    counts = marked_graphs.counts()
    jobs.execute(versions.create_rollback())
    assert marked_graphs.counts() == counts and counts[marked_graphs.LONG] == 3


@pytest.mark.parametrize("seed", range(3))
def test_the_graph_is_a_replay_of_the_log_through_holds_and_rollbacks(
    seed, curator, colleague, admin
):
    lab, draw = Lab(seed, [curator, colleague], admin), random.Random(seed)

    def hold():
        lab.publish(gate=lambda reporter, version: ["Held."])

    switches = [versions.create_rollback, versions.create_approval]
    judging = [lab.undo, lab.answer, lab.edit]
    for _ in range(6):
        for action in [*draw.choices(judging, k=3), draw.choice([hold, lab.rerun]), *judging]:
            lab.attempt(action)
        lab.attempt(lambda: jobs.execute(draw.choice(switches)()))
        check()


@pytest.fixture
def gold_documents(write):
    """Each says 'gout podagra mumps parotitis', and the names are two by two the same thing."""
    lines = []
    for number in range(40):
        text, start = f"{' '.join(NAMES)} {number}", 0
        lines += [f"{number}|t|{text}", f"{number}|a|"]
        for name, code in zip(NAMES, "AABB", strict=True):
            lines.append(f"{number}\t{start}\t{start + len(name)}\t{name}\tDisease\t{code}")
            start += len(name) + 1
        lines.append("")
    call_command("import_gold", write("gold.pubtator", "\n".join(lines)), name="gold")
    gold_versions.freeze(None, GoldSet.objects.get())
    return list(Document.objects.all())


def found_in(documents, machine_groups=(NAMES[:2], NAMES[2:]), misplaced=()):
    """In the `misplaced` documents, 'gout' is marked a letter short."""
    occurrences = [
        (row, each.pk, [[start, start + len(name) - (each in misplaced and not row), 0, 28]])
        for each in documents
        for row, name in enumerate(NAMES)
        for start in [each.text.index(name)]
    ]
    return gated(machine_groups, occurrences=occurrences)


def test_a_worse_score_holds_a_run_and_only_unseen_documents_count(
    gold_documents, signed_in, admin
):
    seen = [each for each in gold_documents if each.side == "train"]
    unseen = [each for each in gold_documents if each not in seen]
    mentions, synonyms = found_in(gold_documents).scores
    assert (mentions["documents"], mentions["new"]["f1"]) == (len(unseen), 1) and len(unseen) > 4
    assert synonyms["new"]["f1"] == 1
    assert found_in(gold_documents, misplaced=seen).scores[0]["new"]["f1"] == 1
    # One document is no clear evidence, though it costs more F1 than a run may lose.
    unlucky = found_in(gold_documents, misplaced=unseen[:1])
    assert unlucky.scores[0]["new"]["f1"] < 1 - comparing.MOST_F1_LOST and not unlucky.objections
    found_in(gold_documents)
    worse = found_in(gold_documents, misplaced=unseen)
    assert worse.objections == ["On the gold set gold, F1 for mentions falls from 1.000 to 0.750."]
    assert run_of("held") == worse.new_id
    assert "0.750" in signed_in(admin).get(worse.get_absolute_url()).text
    [objection] = found_in(gold_documents, [[name] for name in NAMES]).objections
    assert "F1 for synonyms falls from 1.000 to 0.000" in objection


def test_the_command_lists_the_versions(capsys):
    publish_graph(GROUPS)
    call_command("versions", "--json")
    listing = json.loads(capsys.readouterr().out)
    assert listing == {"live": {"run": run_of("live"), "terms": 7, "concepts": 6}}
