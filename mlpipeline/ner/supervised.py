"""The tagger, trained on whole labelled documents by any of the learning methods."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from kg.readers.texts import Text
from kg.text.spans import Span
from mlpipeline.config import GoldTaggerSettings
from mlpipeline.ner import language_model
from mlpipeline.ner.examples import Example, examples_in, some_empty
from mlpipeline.ner.head import DocumentHead
from mlpipeline.ner.head_training import train_head
from mlpipeline.ner.lexicon import Lexicon, Marker
from mlpipeline.ner.model import Model
from mlpipeline.ner.pieces import CODE_MIXED
from mlpipeline.ner.silver import Names
from mlpipeline.ner.tagger import HAS_HEAD, States, Tagger, joined, parts_of, words_from
from mlpipeline.ner.training import train_tagger
from mlpipeline.progress import Progress


class Document(NamedTuple):
    text: str
    sentences: list[Span]
    spans: list[Span]
    is_trusted: bool = True  # people labelled it


class Learner:
    def __init__(
        self,
        settings: GoldTaggerSettings,
        language: str,
        seed: int,
        progress: Progress,
        vectors: Path | None = None,
    ) -> None:
        """`vectors` is a folder that `keep_vectors` has filled."""
        self.settings, self.seed, self.progress, self.vectors = settings, seed, progress, vectors
        self.is_code_mixed = language == "zh"
        self.head: DocumentHead | None = None
        ruling = settings.model_dump(include={"threshold", "consistency", "abbreviations"})
        self.lexicon = Lexicon(code_mixed=self.is_code_mixed, **ruling)
        self.lm_steps = self.sentences = 0

    def open(self, types: Sequence[str], unlabelled: Sequence[str] = ()) -> None:
        own, keys = self.settings, {CODE_MIXED: self.is_code_mixed, HAS_HEAD: self.settings.head}
        with TemporaryDirectory() as adapted:
            if own.lm_epochs:
                self.lm_steps = language_model.adapt(
                    unlabelled, own, self.seed, Path(adapted), self.progress
                )
            base = adapted if own.lm_epochs else own.model
            self.types = types
            self.model = Model(base, types, own.layers, self.seed, **keys)

    @cached_property
    def _reader(self) -> Tagger:
        return self.model.tagger("auto" if self.model.transformer.device.type == "cuda" else "int8")

    def _states(self, document: Document) -> Iterator[tuple[str, States]]:
        for number, part in enumerate(parts_of(document.sentences)):
            name = f"{Text('', document.text).hash}-{number}.npz"
            if self.vectors and (self.vectors / name).is_file():
                with np.load(self.vectors / name) as arrays:
                    yield name, States(**arrays)
            else:
                yield name, self._reader.states([document.text], [part])[0]

    def _each(self, documents: Sequence[Document]) -> Iterator[Document]:
        done, total = 0, sum(len(each.text) for each in documents)
        for document in documents:
            self.progress(done, total)
            yield document
            done += len(document.text)

    def keep_vectors(self, documents: Sequence[Document], folder: Path) -> None:
        for document in self._each(documents):
            for name, states in self._states(document):
                np.savez(folder / name, **states._asdict())

    def train(
        self, documents: Sequence[Document], names: Names, label_of: Mapping[str, str]
    ) -> list[float]:
        """Returns the loss of each step. Only a head reads the vocabularies' `names`."""
        own = self.settings
        self.sentences = sum(len(each.sentences) for each in documents)
        if own.head:
            parts = [
                (Example(each.text, each.spans, each.is_trusted), states)
                for each in self._each(documents)
                for _, states in self._states(each)
            ]
            self.head, losses = train_head(
                parts, self.types, names, label_of, own, self.seed, self.progress
            )
            return losses
        examples = [example for each in documents for example in examples_in(*each)]
        written: dict[str, set[str]] = defaultdict(set)
        for text, spans, _ in examples:
            for span in spans:
                written[span.label].add(text[span.start : span.end])
        marked = [example for example in examples if example.spans]
        examples = marked + some_empty(examples, marked, self.seed)
        self.sentences, swapped = len(examples), {t: sorted(own) for t, own in written.items()}
        return train_tagger(self.model, examples, swapped, own, self.seed, self.progress)

    def mentions(self, documents: Sequence[Document]) -> Iterator[list[Span]]:
        marker, config = Marker(self.lexicon), self.model.transformer.config.to_dict()
        for each in self._each(documents):
            parts = [states for _, states in self._states(each)]
            if self.head:
                parts = [part._replace(values=self.head.score(each.text, part)) for part in parts]
            yield marker.mentions(
                each.text, each.sentences, words_from(joined(parts), config), list(self.types)
            )

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        self.lexicon.save(folder)
        if self.head:
            self.head.save(folder)
