"""Chemical-induced disease on BC5CDR, from gold entities and distant labels alone.

CTD labels the training pairs. Every chemical and disease that share a scored document are left out
of training, as positive and as negative, and prediction reads nothing but the text.
"""

import time
from collections import Counter
from itertools import product
from typing import NamedTuple

from benchmarks import bc5cdr, harness
from kg.annotated.reading import read_annotated
from kg.relations.scheme import Relation
from kg.text.sentences import with_sentences
from kg.text.spans import Counts
from mlpipeline import config
from mlpipeline.relations import training
from mlpipeline.relations.bags import Corpus, Known, by_pair, make_bags
from mlpipeline.relations.extraction import read_passages, to_ask
from mlpipeline.relations.model import Model
from mlpipeline.relations.outputs import Outputs
from mlpipeline.relations.passages import Mention, find_passages
from mlpipeline.synonyms.encoder import Encoder

CAUSES = "may cause"
OUTPUTS = Outputs([Relation(CAUSES, f"reverse {CAUSES}", ["Chemical"], ["Disease"])])
DECISIONS = 300
SYSTEMS = ("co-occurrence", "published", "default", "decisions")


class Abstracts(NamedTuple):
    mentions: dict  # by document, with the title's length
    gold: set  # (document, chemical, disease)


class Task:
    def __init__(self, development):
        self.corpus, self.concepts = Corpus({}, {}, {}), {}
        files = bc5cdr.split(development)
        self.text, self.scored = self.read(files.text), self.read([files.scored])
        self.left_out = {
            pair
            for _, mentions in self.scored.mentions.values()
            for pair in product({m.concept for m in mentions}, repeat=2)
        }
        lines = (
            (harness.public_data() / "triples/ctd_chemical_disease.tsv").read_text().splitlines()
        )
        codes = (line.replace("MESH:", "").split("\t")[::2] for line in lines[1:])
        pairs = {tuple(map(self.concepts.get, pair)) for pair in codes}
        self.ctd = {pair for pair in pairs if None not in pair} - self.left_out

    def concept(self, code, label):
        number = self.concepts.setdefault(code, len(self.concepts))
        self.corpus.types[number], self.corpus.names[number] = (label,), code
        return number

    def read(self, files):
        found = Abstracts({}, set())
        for record in read_annotated(files, Counter()):
            document, sentences = int(record.document.identifier), record.sentences()
            self.corpus.texts[document] = record.text
            mentions = [
                Mention(*with_sentences(mark.span, sentences), self.concept(code, mark.label))
                for mark in record.marks
                for code in mark.concept.split("|")
                if code not in ("", "-1")
            ]
            found.mentions[document] = record.document.title_length, mentions
        for cells in (line.split("\t") for file in files for line in file.read_text().splitlines()):
            if cells[1:2] == ["CID"]:
                ends = self.concept(cells[2], "Chemical"), self.concept(cells[3], "Disease")
                found.gold.add((int(cells[0]), *ends))
        return found

    def passages(self, abstracts, settings, without=()):
        corpus = self.corpus
        for document, (title_length, mentions) in abstracts.mentions.items():
            text, own = corpus.texts[document], settings.relations
            found = find_passages(
                document, text, title_length, mentions, corpus.types, OUTPUTS, own
            )
            corpus.mentions[document] = mentions
            corpus.passages[document] = [each for each in found if each.pair not in without]
        return [each for document in abstracts.mentions for each in corpus.passages[document]]

    def trainable(self, settings):
        return self.passages(self.text, settings, without=self.left_out)

    def scores(self, said):
        gold = self.scored.gold
        counts = Counts(len(said & gold), len(said - gold), len(gold - said))
        return {name: round(value, 3) for name, value in counts.scores.items()}


def learn(task, settings, encode, decided=()):
    pairs = by_pair(task.trainable(settings), settings.relations.bag_size, settings.seed)
    known = [*(Known(head, CAUSES, tail) for head, tail in task.ctd), *decided]
    bags = make_bags(pairs, known, task.corpus, OUTPUTS, settings.relations)
    model = Model(settings.relations.model, OUTPUTS, settings.relations, encode)
    training.train(model, bags, task.corpus, settings.seed)
    if settings.relations.calibrate:
        training.calibrate(model, bags, task.corpus)
    return model


def measure(task, model, settings):
    passages = task.passages(task.scored, settings)
    readings = read_passages(model, passages, task.corpus, settings.extraction)
    said = {(r.document, r.head.concept, r.tail.concept) for r in readings if r.is_asserted}
    return task.scores(said) | {"threshold": model.thresholds[CAUSES]}


def simulated_decisions(task, model, settings):
    """The triples that the queue would ask first, answered from the training text's gold."""
    unknown = [passage for passage in task.trainable(settings) if passage.pair not in task.ctd]
    asked = to_ask(read_passages(model, unknown, task.corpus, settings.extraction), DECISIONS)
    true = {(head, CAUSES, tail) for _, head, tail in task.text.gold}
    return [Known(*each.best.triple, each.best.triple in true, True) for each in asked]


def main():
    parser = bc5cdr.parser(__doc__)
    parser.add_argument("--only", action="append", choices=SYSTEMS)
    options = parser.parse_args()
    wanted, overrides = options.only or SYSTEMS, config.parse_assignments(options.set)
    task, encode = Task(options.development), Encoder(config.COMPACT_MODEL).encode
    published, default = (config.resolve(name, overrides) for name in ("published", "default"))

    def run(name, settings, decided=(), **more):
        started = time.process_time()
        model = learn(task, settings, encode, decided)
        figures = measure(task, model, settings) | more
        harness.report(**{name: figures}, cpu_seconds=round(time.process_time() - started))
        return model

    if "co-occurrence" in wanted:
        together = {(p.document, *p.pair) for p in task.passages(task.scored, published)}
        harness.report(**{"co-occurrence": task.scores(together)})
    if "published" in wanted:
        run("published", published)
    if {"default", "decisions"} & set(wanted):
        model = run("default", default)
    if "decisions" in wanted:
        decided = simulated_decisions(task, model, default)
        run("decisions", default, decided, asked=len(decided), held=sum(k.holds for k in decided))


if __name__ == "__main__":
    main()
