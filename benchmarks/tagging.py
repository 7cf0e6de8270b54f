"""The tagger's F1, exact span and type, from a dictionary alone and from gold labels."""

from benchmarks import bc5cdr, harness
from kg.readers.vocabularies import read_vocabulary
from kg.text.dictionary import Dictionary
from kg.text.keys import term_key
from kg.types.scheme import Scheme
from tests.installation import Installation

BIORED_TYPES = {"ChemicalEntity": "Chemical", "DiseaseOrPhenotypicFeature": "Disease"}
GROUP_TYPES = {"substance": "Chemical", "disorder": "Disease"}


def as_bc5cdr(predicted):
    """Chemicals and diseases under BC5CDR's names; other types are left out."""
    scheme = Scheme()
    return {
        name: [
            span._replace(label=GROUP_TYPES[group])
            for span in spans
            if (group := scheme.group(span.label)) in GROUP_TYPES
        ]
        for name, spans in predicted.items()
    }


def distant(folder, options, vocabulary, file, documents, recipes):
    entries = list(read_vocabulary([harness.public_data() / "vocabularies" / vocabulary]))
    type_of = {term_key(entry.text): entry.semantic_type for entry in reversed(entries)}
    listed, dictionary = {key.lower() for key in type_of}, Dictionary(type_of)
    unlisted = {
        name: (text, [s for s in spans if term_key(text[s.start : s.end]).lower() not in listed])
        for name, (text, spans) in documents.items()
    }

    def figures(predicted):
        mapped = as_bc5cdr(predicted)
        return bc5cdr.scores(mapped, documents) | {
            "recall_of_unlisted": bc5cdr.scores(mapped, unlisted)["recall"]
        }

    matches = {
        name: [span._replace(label=type_of[span.label]) for span in dictionary.match(text)]
        for name, (text, _) in documents.items()
    }
    result = {"documents": len(documents), "dictionary": figures(matches)}
    with Installation(folder / "home") as installation:
        bc5cdr.prepare(installation, bc5cdr.split(options.development).text, vocabulary)
        for recipe in recipes:
            command = "run", f"--recipe={recipe}", "--until=tagger", *bc5cdr.settings(options)
            seconds, _ = harness.timed(installation.run, *command)
            result[recipe] = figures(bc5cdr.tag(installation, file, folder))
            result[recipe]["seconds"] = round(seconds)
    return result


def dictionary(folder, options):
    file = bc5cdr.split(options.development).scored
    return distant(folder, options, "dict_core.txt", file, bc5cdr.annotated(file), options.recipes)


def biored(folder, options):
    files = harness.public_data() / "biored"
    seen = bc5cdr.annotated(*bc5cdr.split(options.development).text)
    documents = {
        name: (
            text,
            [s._replace(label=BIORED_TYPES[s.label]) for s in spans if s.label in BIORED_TYPES],
        )
        for name, (text, spans) in bc5cdr.annotated(*files.glob("*.PubTator")).items()
        if name not in seen
    }
    together = folder / "biored.pubtator"
    together.write_bytes(b"\n".join(file.read_bytes() for file in files.glob("*.PubTator")))
    return distant(folder, options, "mesh.tsv", together, documents, options.recipes)


def supervised(folder, options):
    [training, *_], file = bc5cdr.split(options.development)
    with Installation(folder / "home") as installation:
        installation.run("import_gold", training, "--name=training")
        seconds, _ = harness.timed(
            installation.run, "train_tagger", "--gold=training", "--all", *bc5cdr.settings(options)
        )
        predicted = bc5cdr.tag(installation, file, folder)
    return bc5cdr.scores(predicted, bc5cdr.annotated(file)) | {"seconds": round(seconds)}


def main():
    settings = {each.__name__: each for each in (dictionary, biored, supervised)}
    parser = bc5cdr.parser(__doc__)
    parser.add_argument("settings", nargs="+", choices=settings)
    parser.add_argument("--recipes", nargs="+", default=["published", "default"])
    options = parser.parse_args()
    for name in options.settings:
        with harness.workplace(options.keep and options.keep / name) as folder:
            harness.report(**{name: settings[name](folder, options)})


if __name__ == "__main__":
    main()
