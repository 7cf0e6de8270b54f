"""Judgements lost or doubled when faults strike while 20 simulated curators decide."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import harness
from tests.faults import postgres, scenarios
from tests.faults.lab import Lab
from tests.installation import Installation

PEOPLE, BETWEEN, REPEATS = 20, 40, 3


def endure(installation, faults):
    with Lab(installation, PEOPLE) as lab:
        for fault in [*faults * REPEATS, scenarios.run_two_workers]:
            fault(lab, BETWEEN)
        return {"faults": len(faults) * REPEATS + 1} | lab.reckon()


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--small-disk", type=Path, help="a folder whose whole disk may be filled")
    options = parser.parse_args()
    common = [scenarios.kill_the_server, scenarios.publish]
    full = scenarios.fill_the_disk if options.small_disk else scenarios.forbid_writing
    with TemporaryDirectory(dir=options.small_disk) as folder:
        harness.report(sqlite=endure(Installation(Path(folder), url=""), [*common, full]))
    with harness.workplace(None) as folder, postgres.cluster() as cluster:
        restart = partial(scenarios.restart_postgres, cluster=cluster)
        restarts = [partial(restart, mode=mode) for mode in ("fast", "immediate")]
        harness.report(postgres=endure(Installation(folder, url=cluster.url), common + restarts))


if __name__ == "__main__":
    main()
