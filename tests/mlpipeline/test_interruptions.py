import signal

import pytest

from kg import jobs
from kg.graph import store
from kg.models import GraphVersion, Membership, Occurrence
from mlpipeline import lineage
from mlpipeline.choices import Choices
from mlpipeline.runs import create_run
from tests.doomed_worker import work_until_killed
from tests.graphs import answer, concept, concepts, run_of

# In the order that publishing reaches them. The last is inside the transaction that switches.
PUBLISHING = [
    "INSERT INTO kg_occurrence",
    "INSERT INTO kg_membership",
    "INSERT INTO curation_reviewitem",
    "UPDATE kg_graph SET previous_id",
]


def live_graph():
    version = store.live_version()
    members = Membership.objects.filter(version=version).order_by("term")
    found = Occurrence.objects.filter(tagging=version.tagging).order_by("term", "document")
    items = version.reviewitem_set.order_by("subject")
    return (
        concepts(),
        list(members.values_list("term", "machine_group", "count", "type_votes")),
        list(found.values_list("term", "document", "spans")),
        list(items.values_list("subject", "state")),
        list(items.filter(state="open").values_list("chance")),
    )


def weights(job):
    made = lineage.artifacts_of(job)
    return [
        (made[n].folder / "model/model.safetensors").read_bytes() for n in ("tagger", "encoder")
    ]


@pytest.mark.once
def test_a_run_survives_sigkill_everywhere_and_gives_the_same_graph_as_an_unbroken_one(
    committing_db, run, tiny_settings, admin, signed_in, home
):
    run()
    run(redo="publish")
    answer(admin, "renal failure", "same", "chronic renal failure")
    client, before, unbroken = signed_in(admin), live_graph(), run_of("live")
    job = jobs.enqueue(create_run(overrides=tiny_settings, redo="sentences"))
    finished = {}

    def kill_and_resume(unfinished, **moment):
        assert work_until_killed(**moment) == -signal.SIGKILL, moment
        assert 'class="tag interrupted"' in client.get(job.get_absolute_url()).text
        for now, then in zip(live_graph(), before, strict=True):
            assert now == then
        assert [stage.name for stage in job.stages.filter(seconds=None)] == [unfinished]
        done = dict(job.stages.exclude(seconds=None).values_list("name", "started_at"))
        assert finished.items() <= done.items()
        finished.update(done)
        client.post(f"/runs/{job.pk}/resume/")

    for stage in Choices.of(job).stages[:-1]:
        kill_and_resume(stage, stage=stage)
    for sql in PUBLISHING:
        kill_and_resume("publish", sql=sql)
        assert run_of("live") == unbroken
    kill_and_resume("publish", sql="DELETE FROM kg_membership")  # Sweeping the last attempt.
    kill_and_resume("publish", sql="SELECT open FROM curation_queuecount")  # After the switch.
    assert run_of("live") == job.pk
    assert work_until_killed() == 0

    job.refresh_from_db()
    assert (job.status, job.result["outcome"], run_of("live")) == ("finished", "published", job.pk)
    assert not job.stages.filter(reused=True).exists()
    assert live_graph() == before and weights(job.pk) == weights(unbroken)
    assert concept("renal failure") == concept("chronic renal failure")
    assert GraphVersion.objects.count() == 2 and not any((home / "artifacts/.work").iterdir())
