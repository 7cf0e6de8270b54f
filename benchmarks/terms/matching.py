"""The dictionary beside spaCy's PhraseMatcher: MeSH's names in real abstracts, on one core."""

import time

from benchmarks import harness
from kg.readers.corpora import read_corpus
from kg.readers.vocabularies import read_vocabulary
from kg.text.dictionary import Dictionary

CORPORA = {
    "ohsumed": ["ohsumed-first-20000-docs.tar.gz"],
    "chemdisgene": ["chemdisgene_dev_abstracts.txt.gz", "chemdisgene_test_abstracts.txt.gz"],
}


def ours(names):
    dictionary = Dictionary(names)
    return lambda texts: sum(map(len, dictionary.match_each(texts)))


def spacys(names):
    """The tokeniser alone, and no removing of overlaps."""
    import spacy
    from spacy.matcher import PhraseMatcher

    language = spacy.blank("en")
    matcher = PhraseMatcher(language.vocab, attr="LOWER")
    matcher.add("term", list(language.tokenizer.pipe(names)))
    return lambda texts: sum(len(matcher(each)) for each in language.tokenizer.pipe(texts))


def _measure(build, names, texts):
    """One pass, so that neither side has seen the texts before."""
    started = time.process_time()
    count_matches = build(names)
    built = time.process_time()
    matches = count_matches(texts)
    seconds = time.process_time() - built
    return {
        "build_seconds": round(built - started, 2),
        "seconds": round(seconds, 3),
        "matches": matches,
    }


def measure(prepared, options):
    import spacy

    data = harness.public_data()
    names = sorted({entry.text for entry in read_vocabulary([data / "vocabularies/mesh.tsv"])})
    figures = {"names": len(names), "spacy_version": spacy.__version__}
    for corpus, files in CORPORA.items():
        read = read_corpus([data / "abstracts" / file for file in files])
        texts = list(dict.fromkeys(document.text for document in read))
        own, theirs = _measure(ours, names, texts), _measure(spacys, names, texts)
        figures[corpus] = {
            "abstracts": len(texts),
            "termloom": own,
            "spacy": theirs,
            "times_as_fast": round(theirs["seconds"] / own["seconds"], 1),
        }
    return figures
