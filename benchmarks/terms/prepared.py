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
from mlpipeline.making import Maker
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


def _with_embedded(table):
    """Acronyms, ambiguous names and variants of another name get no vector."""
    terms = [Term(*row) for row in table.select("text", "sense", "codes").iter_rows()]
    rows = representatives(terms, certain_groups(terms))
    return table.with_columns(embedded=pl.row_index().is_in(rows))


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
            made[name], _ = Maker(self.store, self.settings).obtain(STAGES[name], made, silent, {})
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
        """Every listed term, with its ids."""

        def make():
            seeds = self._through(self.vocabulary, "seeds")["seeds"].table("seeds")
            return _with_embedded(seeds.select("text", "sense", "codes"))

        return self._kept("real", make)

    def _real_share(self, share):
        """Whole concepts, so that a term keeps its synonyms."""
        codes = self.real["codes"].list.first().list.last().fill_null("")
        return self.real.filter([zlib.crc32(c[::-1].encode()) < share * 2**32 for c in codes])

    def real_names(self, count):
        drawn = self._real_share(1.05 * count / self.real["embedded"].sum()).filter("embedded")
        return drawn["text"].sample(min(count, len(drawn)), seed=0, shuffle=True).to_list()

    def terms(self, count):
        """Real terms, in the share that they have of a million, and generated ones with no ids."""

        def make():
            real = _with_embedded(self._real_share(count / 1_000_000))
            names = spliced(real["text"].to_list(), count - real["embedded"].sum())
            made = pl.DataFrame({"text": names}).with_columns(
                sense=pl.lit(""), codes=pl.lit([], real["codes"].dtype), embedded=True
            )
            both = real.with_columns(generated=False), made.with_columns(generated=True)
            return _with_embedded(pl.concat(both))

        return self._kept(f"terms-{count}", make)

    def embedded(self, count):
        return self.terms(count).filter("embedded")["text"].to_list()

    def vectors(self, texts):
        """A file of the texts' vectors. Hashing the names takes a moment, encoding them minutes."""
        names = zlib.crc32("\n".join(texts).encode())
        path = self.folder / f"vectors-{self.models['encoder'].key}-{len(texts)}-{names}.npy"
        if not path.exists():
            from mlpipeline.synonyms.encoder import Encoder

            np.save(path.with_name("unfinished.npy"), Encoder(self.encoder_folder).encode(texts))
            path.with_name("unfinished.npy").rename(path)
        return path
