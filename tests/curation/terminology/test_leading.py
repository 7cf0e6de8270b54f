"""The stream, the dashboard, the feed, and repair."""

from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from curation.leading import activity, dashboard, stream
from curation.models import Judgement, Reversion
from curation.repair import reverting, withdrawing
from curation.scope import WHOLE, Scope
from curation.terminology import bulk, editing, subsets
from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.importing import create_import
from kg.models import Source
from mlpipeline import sources
from mlpipeline.mapping import create_suggesting
from tests import marked_graphs
from tests.curation.terminology.clinic import DRUG, asked, facts, import_icd, status
from tests.curation.test_replay import Lab, check
from tests.graphs import answer, concept, concepts, groups

pytestmark = pytest.mark.usefixtures("graph")


def revert(admin, person, since=None):
    since, now = since or timezone.now() - timedelta(days=1), timezone.now()
    return jobs.execute(reverting.create_reversion(admin, person, since, now))


def restore(admin):
    return jobs.execute(reverting.create_restoring(admin, Reversion.objects.latest("pk")))


def test_the_stream_follows_the_leads_priorities(curator, colleague, admin, tmp_path, signed_in):
    marked_graphs.add_texts(tmp_path)
    marked_graphs.publish_marked()

    def dealt(user):
        return [(item.queue, item.type) for item in stream.deal(user, 3)[1]]

    stream.assign(admin, 2, curator.pk, "boundary")
    stream.assign(admin, 1, curator.pk, type_name=DRUG)
    stream.set_guidelines(admin, "boundary", "Keep <modifiers>.")
    assert dealt(curator) == [("term", DRUG), ("boundary", marked_graphs.DISEASE)]
    assert dealt(colleague) == [("term", marked_graphs.DISEASE)]
    client = signed_in(curator)
    page = client.get("/review/next/")
    assert "Keep &lt;modifiers&gt;." in page.text and "Keep" not in client.get("/review/term/").text
    form = {"subject": page.context["cards"][0][1].subject, "answer": "not_a_term", "stream": ""}
    assert "Where does the term end?" in client.post("/review/answer/", form).text
    assert "zorbex" in client.post("/review/next/undo/", {"stream": ""}).text
    with pytest.raises(PermissionDenied):
        stream.assign(curator, 1)


def test_the_dashboard_counts_coverage_and_what_is_left(curator):
    def board(target, scope=WHOLE):
        return dashboard.dashboard(store.live_version_id(), scope, target)

    editing.set_status(curator, concept("flu"), "approved")
    editing.set_status(curator, concept("arthritis"), "deprecated")
    assert board(0.8).coverage == 0.3
    assert [board(share).approvals_needed for share in (0.3, 0.8, 0.81, 1)] == [0, 1, 2, None]
    subset = subsets.create_subset(curator, "some", concepts=[concept("flu"), concept("mumps")])
    assert board(0.8, Scope(subset.pk)).coverage == 30 / 45


def test_the_pace_leaves_out_breaks_and_counts_a_bulk_action_once(curator):
    bulk.act(curator, "approved", "", list(concepts()))
    notes = [editing.add_note(curator, concept("flu"), "Seen.") for _ in range(7)]
    for note, minutes in zip(notes, (1, 2, 3, 4, 60, 61, 62), strict=True):
        at = Judgement.objects.first().created_at + timedelta(minutes=minutes)
        Judgement.objects.filter(pk=note.pk).update(created_at=at)
    [pace] = dashboard.dashboard(store.live_version_id(), WHOLE, 1).paces
    assert (pace.decisions, pace.per_hour) == (8, pytest.approx(60))
    assert "set the status of 5 concepts" in [event.what for event in activity.latest(9)]


def test_reverting_takes_one_persons_period_and_can_be_reversed(
    curator, colleague, admin, signed_in
):
    editing.set_status(colleague, concept("mumps"), "approved")
    editing.define(curator, concept("flu"), "Earlier.")
    since = timezone.now()
    answer(curator, "gout", "same", "arthritis")
    editing.set_status(curator, concept("mumps"), "candidate")
    editing.set_status(curator, concept("mumps"), "deprecated")
    editing.define(curator, concept("flu"), "Later.")

    def state():
        return len(groups()), status("mumps"), facts("flu").definition

    period = {"person": curator.pk, "since": since.isoformat()}
    assert "Revert 4 judgements" in signed_in(admin).get("/team/repair/", period).text
    assert revert(admin, curator, since) == {"reverted": 4} and state() == (
        5,
        "approved",
        "Earlier.",
    )
    assert restore(admin) == {"restored": 4} and state() == (4, "deprecated", "Later.")
    with pytest.raises(UserError, match="left to restore"):
        restore(admin)
    revert(admin, curator, since)
    assert state() == (5, "approved", "Earlier.")


@pytest.mark.parametrize("seed", range(5))
def test_restoring_a_reversion_gives_the_graph_back(seed, curator, admin):
    lab = Lab(seed, [curator], admin)
    for _ in range(15):
        lab.attempt(lab.draw.choice([lab.answer, lab.edit, lab.steward]))
    before = [(terms, status(terms[0])) for terms in groups()]
    revert(admin, curator)
    assert groups() == sorted(lab.groups)
    restore(admin)
    assert [(terms, status(terms[0])) for terms in groups()] == before
    check()


def test_a_withdrawn_source_leaves_the_runs_until_it_is_put_back(admin, write, tmp_path, signed_in):
    marked_graphs.add_texts(tmp_path)
    marked_graphs.publish_marked()
    jobs.execute(create_import("corpus", "copies", [str(tmp_path / "0.txt")]))
    jobs.execute(create_suggesting(import_icd(write), [concept("heparin")], admin))
    corpus, icd = (Source.objects.get(name=name) for name in ("corpus", "ICD"))
    assert list(withdrawing.preview(corpus).values()) == [2, 1, 0, 3, 0]
    assert list(withdrawing.preview(icd).values()) == [5, 0, 0, 0]

    def read():
        return (
            sum(map(len, sources.documents())),
            len(sources.vocabulary()),
            len(asked(queue="mapping")),
        )

    for source in (corpus, icd):
        signed_in(admin).post(f"/team/repair/sources/{source.pk}/", {"withdraw": ""})
    assert read() == (1, 0, 0) and activity.latest(1)[0].what == "withdrew the vocabulary ICD"
    with pytest.raises(UserError, match="ICD is withdrawn"):
        import_icd(write)
    for source in (corpus, icd):
        withdrawing.set_withdrawn(admin, source, False)
    assert read() == (3, 5, 1)
