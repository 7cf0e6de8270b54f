"""The tagger and the silver labels on the thesis's 21 gold patents."""

import csv
import json
import re
from pathlib import Path

from benchmarks import harness
from benchmarks.tagging_speed import time_the_pipeline
from mlpipeline.recipes import METHODS
from tests.installation import Installation

SPLITS, DEVELOPMENT_FOLDS = range(5), 3


def split(number):
    """The patents' dates by number, for each of train, test and dev."""
    info = (harness.public_data() / f"patents/{number}/train_test_split.info").read_text()
    return {
        part.lower(): {n: day for day, n in re.findall(r"(\d{4}-\d\d-\d\d)-(CN\d+[AB])", names)}
        for part, names in re.findall(r"(\w+) files:\n([^=]*)", info)
    }


def tested():
    return sorted({name for number in SPLITS for name in split(number)["test"]})


def _column(name, column):
    with (harness.public_data() / "chinese_terms" / name).open(encoding="utf-8") as file:
        return [row[column] for row in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]


def prepare(installation, folder):
    data, parts = harness.public_data(), split(0)
    if (folder / "dates.csv").exists():
        return
    for name in ("hgnc_complete_set.txt.gz", "uniprot-human.tab"):
        installation.run("import_vocabulary", data / "vocabularies" / name, f"--name={name}")
    for name, type_, terms in (
        ("ICD-10", "Disease or Syndrome", _column("icd10_cn_disease.csv", 1)[1:]),
        ("HPO", "Disease or Syndrome", _column("hp-zh.babelon.tsv", 5)[1:]),
        ("THUOCL", "", _column("THUOCL_medical.txt", 0)),
    ):
        (folder / "terms.tsv").write_text("\n".join(["term", *terms]), "utf-8")
        given = f"--name={name}", f"--type={type_}"
        installation.run("import_vocabulary", folder / "terms.tsv", *given)
    dates = [f"{name},{day}" for own in parts.values() for name, day in own.items()]
    (folder / "dates.csv").write_text("\n".join(["id,date", *dates]))
    files = (data / f"patents/0/{part}.bio" for part in parts)
    options = "--first-sentence=Abstract", f"--documents={folder / 'dates.csv'}"
    installation.run("import_gold", *files, "--name=patents", *options)


def _validated(installation, folder, options, folds, *settings):
    lines = (f"{' '.join(scored)} | {' '.join(unused)}" for scored, unused in folds)
    (folder / "folds.txt").write_text("\n".join(lines))
    given = (f"--set={each}" for each in [*settings, *options.set])
    command = "cross_validate", "--gold=patents", f"--splits={folder / 'folds.txt'}", *given
    seconds, result = harness.timed(installation.run, *command)
    return result | {"seconds": round(seconds)}


def _thesis_folds():
    return [(split(number)["test"], split(number)["dev"]) for number in SPLITS]


def folds(installation, folder, options):
    """The thesis's five splits. The dev patent of each is not used."""
    return _validated(installation, folder, options, _thesis_folds())


def development(installation, folder, options):
    """For choosing settings: only the 12 patents that are in no test file."""
    others = sorted({name for own in split(0).values() for name in own} - {*tested()})
    parts = [(others[n::DEVELOPMENT_FOLDS], tested()) for n in range(DEVELOPMENT_FOLDS)]
    return _validated(installation, folder, options, parts)


def methods(installation, folder, options):
    """The thesis's three methods on its first split."""
    return {
        name: _validated(installation, folder, options, _thesis_folds()[:1], f"method={name}")
        for name in list(METHODS)[1:]
    }


def _exported(installation, folder):
    installation.run("export_gold", "patents", "--format=jsonl", "-o", folder / "all.jsonl")
    return list(map(json.loads, (folder / "all.jsonl").read_text("utf-8").splitlines()))


def _written(path, documents):
    path.write_text("\n".join(map(json.dumps, documents)))
    return path


def silver(installation, folder, options):
    """On the 9 patents that the rules were not developed on."""
    kept = [each for each in _exported(installation, folder) if each["id"] in tested()]
    installation.run("import_gold", _written(folder / "tested.jsonl", kept), "--name=tested")
    return installation.run("score_silver", "--gold=tested") | {"documents": len(kept)}


def speed(installation, folder, options):
    """Every fourth patent by length. The pipeline runs the same transformer, without the head."""
    trained = installation.run("train_tagger", "--gold=patents", "--all", "--set=tagger.steps=300")
    every = sorted(_exported(installation, folder), key=lambda each: len(each["text"]))
    file = _written(folder / "some.jsonl", chosen := every[2::4])
    trials, output = [(size, True) for size in (1, 4, 16)], folder / "tagged.jsonl"
    theirs, best = time_the_pipeline(Path(trained["model"]), file, output, trials, 1)
    ours, _ = harness.timed(installation.run, "tag", file, "-o", output)
    return {
        "patents": len(chosen),
        "characters": sum(len(each["text"]) for each in chosen),
        "characters_in_all_21": sum(len(each["text"]) for each in every),
        "pipeline": {"seconds": round(theirs, 1), "batch_size": best[0]},
        "seconds": round(ours, 1),
        "times_as_fast": round(theirs / ours, 1),
        "patents_per_hour": round(3600 * len(chosen) / ours),
    }


def main():
    parts = {each.__name__: each for each in (folds, development, methods, silver, speed)}
    parser = harness.parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        prepare(installation, folder)
        for name in options.parts:
            harness.report(**{name: parts[name](installation, folder, options)})


if __name__ == "__main__":
    main()
