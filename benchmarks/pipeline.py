"""Time and memory of `termloom run` on the 1,500 BC5CDR abstracts with MeSH. Linux only."""

import resource

from benchmarks import harness
from tests.installation import Installation


def main():
    options, data = harness.parser(__doc__).parse_args(), harness.public_data()
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        abstracts = sorted(data.glob("bc5cdr/*.PubTator.txt"))
        steps = {
            "import_corpus": ["import_corpus", *abstracts, "--name", "BC5CDR"],
            "import_vocabulary": [
                "import_vocabulary",
                data / "vocabularies/mesh.tsv",
                "--name=MeSH",
            ],
            "run": ["run"],
            "unchanged_rerun": ["run"],
            "export_graph": ["export_graph", "-o", folder / "graph"],
        }
        figures = {}
        for name, arguments in steps.items():
            seconds, result = harness.timed(installation.run, *arguments)
            figures[name] = {"seconds": round(seconds, 1), **result}
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    harness.report(**figures, largest_process_mb=peak // 1024)


if __name__ == "__main__":
    main()
