"""The graph's own mentions against gold, for each threshold on matches over predictions.

It reads no test text: the gold of the training and development sets is its development data.
"""

from benchmarks import bc5cdr, harness
from kg.text.spans import Span
from tests.installation import Installation

RATIOS = (1, 1.5, 2, 3, 5, 1000)


def marked(run):
    """The run's mentions by document id, without their types."""
    from kg.models import Document
    from mlpipeline import lineage

    made = lineage.artifacts_of(run)
    names = dict(Document.objects.values_list("pk", "identifier"))
    found = {name: [] for name in names.values()}
    for _, document, spans in made["discovery"].table("occurrences").iter_rows():
        found[names[document]] += [Span(start, end) for start, end, *_ in spans]
    return found


def main():
    options = bc5cdr.parser(__doc__).parse_args()
    texts = bc5cdr.split(options.development).text
    gold = {
        name: (text, [Span(*span[:2]) for span in spans])
        for name, (text, spans) in bc5cdr.annotated(*texts).items()
    }
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        bc5cdr.prepare(installation, texts)
        harness.use_in_this_process(installation)
        figures = {}
        for ratio in RATIOS:
            chosen = *bc5cdr.settings(options), f"--set=discovery.max_match_ratio={ratio}"
            run = installation.run("run", "--until=discovery", *chosen)["run"]
            figures[ratio] = bc5cdr.scores(marked(run), gold)
    harness.report(by_ratio=figures)


if __name__ == "__main__":
    main()
