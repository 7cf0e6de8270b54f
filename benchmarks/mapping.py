"""How often the right entry is first, or among five, for BC5CDR's mentions.

Each mention is looked up alone, as its long form if its abstract defines it as an abbreviation.
"""

from collections import Counter

import numpy as np

from benchmarks import bc5cdr, harness
from kg.annotated.reading import read_annotated
from kg.readers.vocabularies import read_vocabulary
from mlpipeline.ner.abbreviations import find_definitions
from mlpipeline.synonyms.encoder import Encoder
from mlpipeline.synonyms.nearest_entries import MEANING_WEIGHT, Entries
from tests.installation import Installation

VOCABULARIES = {"Disease": "CTD_diseases.tsv.gz", "Chemical": "mesh.tsv"}


def mentions(file, label):
    """Each as (name, its ids). A mention of several things is right with any of them."""
    for record in read_annotated([file], Counter()):
        text = record.text
        long_forms = {
            text[short.start : short.end]: text[long.start : long.end]
            for sentence in record.sentences()
            for short, long in find_definitions(text, sentence)
        }
        for mark in record.marks:
            ids = {f"MESH:{each}" for each in mark.concept.split("|") if each not in ("", "-1")}
            if mark.label == label and ids:
                written = text[mark.start : mark.end]
                yield " ".join(long_forms.get(word, word) for word in written.split()), ids


def accuracy(entries, asked, encoder, meaning):
    names = sorted({name for name, _ in asked})
    nearest = entries.nearest(names, encoder.encode(names), 5, meaning)
    found = dict(zip(names, nearest, strict=True))
    return {
        f"at_{count}": round(
            np.mean([any(near.code in ids for near in found[n][:count]) for n, ids in asked]), 4
        )
        for count in (1, 5)
    }


def figures(label, encoder, training, scored, weights):
    path = harness.public_data() / "vocabularies" / VOCABULARIES[label]
    listed = [(entry.code, entry.text) for entry in read_vocabulary([path])]
    codes, asked = {code for code, _ in listed}, list(mentions(scored, label))
    learned = [(*ids, name) for name, ids in mentions(training, label) if ids <= codes]
    learned = [row for row in learned if len(row) == 2]
    vectors = encoder.encode([name for _, name in listed + learned])
    result = {
        "mentions": len(asked),
        "in_the_vocabulary": round(np.mean([bool(ids & codes) for _, ids in asked]), 4),
    }
    for setting, synonyms in (("vocabulary_alone", []), ("with_training_mentions", learned)):
        entries = Entries(listed, synonyms, vectors[: len(listed) + len(synonyms)])
        result[setting] = {
            name: accuracy(entries, asked, encoder, weight) for name, weight in weights.items()
        }
    return result


def main():
    options = bc5cdr.parser(__doc__).parse_args()
    [training, *_], scored = bc5cdr.split(options.development)
    weights = {"tf_idf": 0, "termloom": MEANING_WEIGHT}
    if options.development:
        weights |= {f"meaning_{weight}": weight for weight in (0.3, 0.5, 0.7, 0.85, 1)}
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        for name in VOCABULARIES.values():
            path = harness.public_data() / "vocabularies" / name
            installation.run("import_vocabulary", path, f"--name={name}")
        run = installation.run("run", "--until=encoder", *bc5cdr.settings(options))["run"]
        harness.use_in_this_process(installation)
        from mlpipeline import lineage

        encoder = Encoder(lineage.artifacts_of(run)["encoder"].folder / "model")
        harness.report(
            **{label: figures(label, encoder, training, scored, weights) for label in VOCABULARIES}
        )


if __name__ == "__main__":
    main()
