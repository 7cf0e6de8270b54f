"""Pairwise precision and recall of `termloom cluster` on concepts that it never saw."""

from collections import Counter

from benchmarks import harness, held_out
from tests.installation import Installation


def measure(name, folder, options):
    split = held_out.Split(name, options.development)
    figures = {"vocabulary": name, "held_out_terms": len(split.truth)}
    with Installation(folder / "home") as installation:
        split.install(installation, folder)
        # The first command trains the encoder, which the second then reuses.
        for recipe in ("default", "published"):
            seconds, groups = harness.timed(
                split.cluster, installation, folder, options.set, recipe
            )
            figures[recipe] = {
                "seconds": round(seconds),
                "largest_group": max(Counter(groups.values()).values()),
                "all_pairs": split.score(groups),
                "without_variants": split.score(groups, without_variants=True),
            }
    return figures


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("vocabularies", nargs="+", choices=held_out.VOCABULARIES)
    held_out.add_options(parser)
    options = parser.parse_args()
    for name in options.vocabularies:
        with harness.workplace(options.keep and options.keep / name) as folder:
            harness.report(**measure(name, folder, options))


if __name__ == "__main__":
    main()
