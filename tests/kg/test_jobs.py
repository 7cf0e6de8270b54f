import pytest
from django_tasks_db.models import DBTaskResult

from kg import jobs
from kg.errors import UserError
from kg.importing import create_import
from kg.models import Job

pytestmark = pytest.mark.django_db


def cancels_itself(reporter):
    jobs.cancel(reporter.job)
    reporter.step("Next")
    return {}


def fails(reporter):
    raise UserError("No such thing.")


def looks_for_interruptions(reporter):
    jobs.notice_interruptions()
    return {"status": Job.objects.get().status}


def writes(reporter):
    reporter.job.outputs.mkdir(parents=True)
    (reporter.job.outputs / "result.txt").write_text("mine")
    return {}


@pytest.mark.parametrize(
    ("function", "ending"),
    [(cancels_itself, ("cancelled", "")), (fails, ("failed", "No such thing."))],
)
def test_a_job_records_how_it_ended(function, ending):
    with pytest.raises(UserError):
        jobs.execute(jobs.create("export", "Job", function))
    assert Job.objects.values_list("status", "error").get() == ending


def test_a_job_cancelled_in_the_queue_never_starts():
    job = jobs.create("export", "Job", writes)
    jobs.cancel(job)
    with pytest.raises(jobs.Cancelled):
        jobs.execute(job)
    assert not job.outputs.exists()


def test_only_a_job_whose_process_is_gone_counts_as_interrupted():
    assert jobs.execute(jobs.create("run", "Job", looks_for_interruptions)) == {"status": "running"}
    Job.objects.update(status="running")
    jobs.notice_interruptions()
    assert Job.objects.get().status == "interrupted"


def test_a_queued_jobs_page_says_when_no_worker_runs(viewer, signed_in):
    url = jobs.create("export", "Job", writes).get_absolute_url()
    assert "No worker is running" in signed_in(viewer).get(url).text
    with jobs.announce_worker():
        assert "No worker is running" not in signed_in(viewer).get(url).text


def test_a_download_belongs_to_its_author(curator, colleague, signed_in):
    job = jobs.create("export", "Job", writes, curator)
    jobs.execute(job)
    assert signed_in(colleague).get(f"/jobs/{job.pk}/download/").status_code == 403
    assert list(signed_in(curator).get(f"/jobs/{job.pk}/download/").streaming_content) == [b"mine"]


def breaks(reporter):
    return {}["secret"]


def test_a_bugs_traceback_is_kept_for_admins(admin, viewer, signed_in):
    job = jobs.create("export", "Job", breaks)
    with pytest.raises(KeyError):
        jobs.execute(job)
    assert "test_jobs.py" in signed_in(admin).get(job.get_absolute_url()).text
    assert "test_jobs.py" not in signed_in(viewer).get(job.get_absolute_url()).text


def test_time_left_follows_the_count_in_hand(monkeypatch):
    reporter = jobs.Reporter(jobs.create("export", "Job", writes))

    def left(second, done, total):
        with monkeypatch.context() as patch:
            patch.setattr(jobs.time, "monotonic", lambda: second)
            reporter.progress(done, total)
        return Job.objects.get().seconds_left

    assert [left(100, 0, 50), left(110, 10, 50), left(200, 0, 50), left(201, 25, 50)] == [
        *(None, 40),
        *(None, 1),
    ]


def test_a_job_that_a_dying_worker_took_but_never_started_is_handed_out_again(write):
    lost, waiting = (
        jobs.enqueue(create_import("corpus", name, [write("a.txt", "Gout.")])) for name in "ab"
    )
    DBTaskResult.objects.filter(args_kwargs__args__0=lost.pk).update(status="RUNNING")
    jobs.hand_out_again("files")
    ready = DBTaskResult.objects.filter(status="READY").order_by("enqueued_at")
    assert [task.args_kwargs["args"] for task in ready] == [[waiting.pk], [lost.pk]]
