"""Public vocabularies, split by concept into what the models see and what they are scored on."""

import zlib
from collections import Counter, defaultdict

from benchmarks.harness import public_data
from kg.exporting import write_tsv
from kg.readers.vocabularies import read_vocabulary
from kg.text.keys import MAX_TERM_LENGTH, bag_key
from termloom.demo import ontology_path

FOLDS = 5
TEST_FOLD, DEVELOPMENT_FOLD = 0, 1


def _mesh_chemicals():
    entries = read_vocabulary([public_data() / "vocabularies/mesh.tsv"])
    return (entry for entry in entries if entry.semantic_type == "Chemical or Drug")


VOCABULARIES = {
    "hpo": lambda: read_vocabulary([ontology_path()]),
    "medic": lambda: read_vocabulary([public_data() / "vocabularies/CTD_diseases.tsv.gz"]),
    "mesh-chemicals": _mesh_chemicals,
}


def add_options(parser):
    parser.add_argument(
        "--development",
        action="store_true",
        help="score on a fold of the training concepts, and leave the test concepts out altogether",
    )
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")


class Split:
    """`truth` gives each held-out term, as a bare lower-cased string, its concept."""

    def __init__(self, name, development):
        entries = [e for e in VOCABULARIES[name]() if len(e.text) <= MAX_TERM_LENGTH]
        codes = defaultdict(set)
        for entry in entries:
            codes[entry.text.lower()].add(entry.code)
        scored = DEVELOPMENT_FOLD if development else TEST_FOLD
        self.training, self.truth = [], {}
        for entry in entries:
            fold = zlib.crc32(entry.code.encode()) % FOLDS
            # A string that names two concepts has no one right group.
            if fold == scored and len(codes[entry.text.lower()]) == 1:
                self.truth[entry.text.lower()] = entry.code
            elif fold not in (scored, TEST_FOLD):
                self.training.append(entry)

    def install(self, installation, folder):
        write_tsv(folder / "training.tsv", ["id", "term", "type"], self.training)
        (folder / "terms.txt").write_text("\n".join(sorted(self.truth)) + "\n", "utf-8")
        installation.run("import_vocabulary", folder / "training.tsv", "--name", "training")

    def cluster(self, installation, folder, settings, recipe="default"):
        """Each held-out term's group, from `termloom cluster`."""
        output = folder / f"{recipe}.tsv"
        options = ["--recipe", recipe, *(f"--set={assignment}" for assignment in settings)]
        installation.run("cluster", folder / "terms.txt", "-o", output, *options)
        lines = output.read_text("utf-8").splitlines()
        return dict(zip(sorted(self.truth), (line.split("\t")[-1] for line in lines), strict=True))

    def pairs(self, *keys):
        """How many pairs of held-out terms agree on every one of the keys."""
        sizes = Counter(tuple(key(term) for key in keys) for term in self.truth)
        return sum(size * (size - 1) // 2 for size in sizes.values())

    def score(self, groups, *, without_variants=False):
        """Pairwise figures. Variants differ only in word order, punctuation or plural."""

        def count(*keys):
            return self.pairs(*keys) - (self.pairs(*keys, bag_key) if without_variants else 0)

        right, true = count(groups.get, self.truth.get), count(self.truth.get)
        return {
            "true_pairs": true,
            "precision": round(right / max(count(groups.get), 1), 3),
            "recall": round(right / true, 3),
        }
