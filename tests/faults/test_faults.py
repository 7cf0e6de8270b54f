import pytest

from tests.faults import postgres, scenarios
from tests.faults.lab import Lab
from tests.installation import Installation

PEOPLE, BETWEEN = 20, 25
ADVICE = "What was saved before is safe. Try again when it is mended."


@pytest.fixture
def cluster():
    if not postgres.programs():
        pytest.skip("install PostgreSQL")
    with postgres.cluster() as running:
        yield running


def is_whole(found):
    assert found["acknowledged"] > BETWEEN
    assert (found["lost"], found["doubled"], found["not_in_the_graph"]) == (0, 0, 0)
    return True


def test_a_killed_server_a_publication_and_two_workers_cost_nothing(installation):
    with Lab(installation, PEOPLE) as lab:
        for fault in (scenarios.kill_the_server, scenarios.publish, scenarios.run_two_workers):
            fault(lab, BETWEEN)
        found = lab.reckon()
    assert is_whole(found) and found["said"] == {}
    assert found["exports"] == [["Finished."]] * scenarios.EXPORTS


@pytest.mark.once
def test_a_full_disk_a_backup_a_move_to_postgres_and_its_restarts_cost_nothing(tmp_path, cluster):
    on_postgres = Installation(tmp_path / "moved", url=cluster.url)
    with Lab(Installation(tmp_path / "first", url=""), PEOPLE) as lab:
        scenarios.forbid_writing(lab, BETWEEN)
        before = dict(lab.acknowledged)
        lab.installation.run("backup", tmp_path / "backup.zip")
        found = lab.reckon()
        assert is_whole(found)
        assert list(found["said"]) == [f"503 The server's disk is full or failing. {ADVICE}"]
        on_postgres.run("restore", tmp_path / "backup.zip")
        assert is_whole(lab.reckon(on_postgres, before))
    with Lab(on_postgres, tokens=lab.tokens) as lab:
        for mode in ("fast", "immediate"):
            scenarios.restart_postgres(lab, BETWEEN, cluster, mode)
        found = lab.reckon()
    assert is_whole(found)
    assert list(found["said"]) == [f"503 The database cannot be reached. {ADVICE}"]
