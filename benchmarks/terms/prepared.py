"""What is not timed: names, trained models and vectors, each made once in the working folder."""

import random
import zlib
from collections import defaultdict
from functools import cached_property

import numpy as np
import polars as pl

from benchmarks.harness import public_data
from kg.readers.vocabularies import read_vocabulary
from kg.text.keys import MAX_TERM_LENGTH, bag_key
from mlpipeline import config
from mlpipeline.artifacts import Store
from mlpipeline.progress import silent
from mlpipeline.stages import STAGES, tables
from mlpipeline.synonyms.certain import Term, certain_groups, is_comparable, representatives
from termloom.demo import ontology_path

FILES = ("mesh.tsv", "CTD_diseases.tsv.gz", "hgnc_complete_set.txt.gz", "uniprot-human.tab")
# The models learn from one concept in ten, and from none that `held_out` scores on.
FOLDS, TRAINING_FOLD = 10, 2


def entries():
    for path in [*(public_data() / "vocabularies" / name for name in FILES), ontology_path()]:
        for entry in read_vocabulary([path]):
            if len(entry.text) <= MAX_TERM_LENGTH:
                yield path.name, entry.code, entry.text, entry.semantic_type


def spliced(names, count):
    """New names: one real name up to some word, and another from the same word on."""
    draw, split = random.Random(0), [name.split() for name in names if ", " not in name]
    split, tails = [words for words in split if len(words) > 1], defaultdict(list)
    for words in split:
        for place, word in enumerate(words):
            tails[word.lower()].append(words[place:])
    made, taken = [], set(map(bag_key, names))
    while len(made) < count:
        words = draw.choice(split)
        place = draw.randrange(1, len(words))
        name = " ".join(words[:place] + draw.choice(tails[words[place].lower()]))
        if bag_key(name) not in taken and is_comparable(Term(name)):
            taken.add(bag_key(name))
            made.append(name)
    return made


class Prepared:
    def __init__(self, folder):
        self.folder, self.store = folder, Store(folder / "artifacts")
        self.settings = config.resolve()

    def _kept(self, name, make):
        if not (path := self.folder / f"{name}.parquet").exists():
            make().write_parquet(path)
        return pl.read_parquet(path)

    def _through(self, vocabulary, *stages):
        sources = {
            "vocabulary": vocabulary,
            "types": tables.table(tables.TYPES, []),
            "decisions": tables.table(tables.DECISIONS, []),
        }
        made = {name: self.store.add_table(name, table) for name, table in sources.items()}
        for name in stages:
            made[name], _ = STAGES[name].obtain(self.store, made, self.settings, silent)
        return made

    @cached_property
    def vocabulary(self):
        return self._kept("vocabulary", lambda: tables.table(tables.VOCABULARY, entries()))

    @cached_property
    def models(self):
        codes = self.vocabulary["code"]
        drawn = [zlib.crc32(code.encode()) % FOLDS == TRAINING_FOLD for code in codes]
        return self._through(self.vocabulary.filter(drawn), "seeds", "encoder", "scorer")

    @property
    def encoder_folder(self):
        return self.models["encoder"].folder / tables.MODEL_FOLDER

    @cached_property
    def real(self):
        """Every listed term, with its ids, and whether it gets a vector."""

        def make():
            seeds = self._through(self.vocabulary, "seeds")["seeds"].table("seeds")
            seeds = seeds.select("text", "sense", "codes")
            terms = [Term(*row) for row in seeds.iter_rows()]
            embedded = representatives(terms, certain_groups(terms))
            return seeds.with_columns(embedded=pl.row_index().is_in(embedded))

        return self._kept("real", make)

    def generated(self, count):
        def make():
            return pl.DataFrame({"text": spliced(self.real["text"].to_list(), count)})

        return self._kept(f"generated-{count}", make)["text"]

    def vectors(self, texts):
        """A file of the texts' vectors. Hashing the names takes a moment, encoding them minutes."""
        names = zlib.crc32("\n".join(texts).encode())
        path = self.folder / f"vectors-{self.models['encoder'].key}-{len(texts)}-{names}.npy"
        if not path.exists():
            from mlpipeline.synonyms.encoder import Encoder

            np.save(path.with_name("unfinished.npy"), Encoder(self.encoder_folder).encode(texts))
            path.with_name("unfinished.npy").rename(path)
        return path
