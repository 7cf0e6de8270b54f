"""The speed of encoding, searching, grouping and matching terms."""

from benchmarks import harness
from benchmarks.terms import encoding, grouping, matching, neighbours
from benchmarks.terms.prepared import Prepared

PARTS = {"grouping": grouping, "neighbours": neighbours, "encoding": encoding, "matching": matching}


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--grouped", type=int, default=1_000_000, help="terms for grouping")
    parser.add_argument("--searched", type=int, default=150_000, help="terms for neighbours")
    parser.add_argument("--encoded", type=int, default=20_000, help="terms for encoding")
    parser.add_argument(
        "--exact-share", type=float, default=1, help="time exact search on a share, and scale it"
    )
    parser.add_argument(
        "--prepare", action="store_true", help="only make the models and vectors, for --keep"
    )
    options = parser.parse_args()
    with harness.workplace(options.keep) as folder:
        prepared = Prepared(folder)
        if options.prepare:
            prepared.vectors(prepared.embedded(options.grouped))
            prepared.vectors(prepared.real_names(options.searched))
            return
        for name in options.parts:
            harness.report(part=name, **PARTS[name].measure(prepared, options))


if __name__ == "__main__":
    main()
