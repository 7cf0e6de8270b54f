import pytest

from kg import jobs
from kg.models import Job


@pytest.fixture
def worker():
    """Carries out what pages have queued, and returns the last result."""

    def work():
        queued = Job.objects.filter(status="queued").order_by("pk")
        return [jobs.execute(job) for job in queued][-1]

    return work
