"""Each kind of model as `benchmarks.gpu` tries it: how it learns the samples, and what it says."""

import json
import re
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from kg.relations.scheme import Relation
from kg.text.spans import Span
from mlpipeline.config import for_gold, resolve
from mlpipeline.ner.examples import Example, filled
from mlpipeline.ner.lexicon import Lexicon, Marker
from mlpipeline.ner.model import Model
from mlpipeline.ner.networks import ARITHMETICS, open_tagger
from mlpipeline.ner.supervised import Document, Learner
from mlpipeline.ner.training import train_tagger
from mlpipeline.progress import silent
from mlpipeline.relations import bags, passages, training
from mlpipeline.relations.model import Model as RelationModel
from mlpipeline.relations.outputs import Outputs
from mlpipeline.synonyms.candidates import find_candidates
from mlpipeline.synonyms.encoder import Encoder
from mlpipeline.synonyms.features import PairFeatures
from mlpipeline.synonyms.scorer import Scorer
from mlpipeline.synonyms.substitutions import learn_substitutions
from mlpipeline.synonyms.training import Examples, Trainer
from mlpipeline.translation.translator import Translator
from tests import chinese_samples, samples

STEPS, TINY_RATE = 100, 3e-3
NAMES = {
    name: (type_, code)
    for type_, concepts in (("Disease", samples.DISEASES), ("Drug", samples.DRUGS))
    for code, names in concepts.items()
    for name in names
}
QUALIFIERS = ("acute", "chronic", "mild", "stopped", "given", "risk of", "dose of", "women with")
TERMS = {f"{word} {name}": (word, NAMES[name]) for word, name in product(QUALIFIERS, NAMES)}


class Base(NamedTuple):
    english: str
    chinese: str
    rate: float  # for the English one


class Kind(NamedTuple):
    train: Callable  # (base, folder)
    predict: Callable  # (folder), giving arrays by name


def _document(text, spans):
    return Document(text, [Span(0, len(text))], spans)


def _documents(language):
    if language == "zh":
        return [
            _document(each["text"], [Span(**span) for span in each["spans"]])
            for each in chinese_samples.documents()
        ]
    names = re.compile("|".join(sorted(NAMES, key=len, reverse=True)))
    return [
        _document(text, [Span(*m.span(), NAMES[m[0]][0]) for m in names.finditer(text)])
        for text in (json.loads(line)["text"] for line in samples.corpus().splitlines())
    ]


def _overrides(section, base, **more):
    values = {"model": base.english, "learning_rate": base.rate, "steps": STEPS, "max_epochs": 100}
    return {f"{section}.{name}": value for name, value in (values | more).items()}


def _train_distantly(base, folder, *, types_only=False):
    """Two rounds with a reading between them, as self-training has."""
    documents, settings = _documents("en"), resolve(overrides=_overrides("tagger", base)).tagger
    examples = [
        Example(text, filled(spans, whole) if types_only else spans)
        for text, whole, spans, _ in documents
    ]
    model, names = Model(base.english, ["Disease", "Drug"]), {"Drug": ["aspirin", "heparin"]}
    for _ in range(2):
        train_tagger(model, examples, names, settings, seed=0)
        model.tagger().read([each.text for each in documents], [e.sentences for e in documents])
    model.save(folder)


def _train_on_gold(language, method, base, folder):
    documents = _documents(language)
    own = {"model": base.chinese, "learning_rate": TINY_RATE} if language == "zh" else {}
    overrides = _overrides("tagger", base, **own)
    settings = for_gold(language, overrides | {"method": method}).tagger
    learner, texts = Learner(settings, language, 0, silent), [each.text for each in documents]
    learner.open(sorted({span.label for each in documents for span in each.spans}), texts)
    learner.train(documents, {}, {})
    list(learner.mentions(documents))  # Cross-validation reads without saving.
    learner.save(folder)


def _tag(language, folder):
    documents, marker, found = _documents(language), Marker(Lexicon.of(folder)), {}
    for arithmetic in ARITHMETICS:
        tagger = open_tagger(folder, arithmetic)
        words = tagger.read([each.text for each in documents], [e.sentences for e in documents])
        found[arithmetic] = np.concatenate([each.chances for each in words])
        found[f"{arithmetic} mentions"] = [
            repr(marker.mentions(each.text, each.sentences, own, tagger.types))
            for each, own in zip(documents, words, strict=True)
        ]
    return found


def _train_encoder(pooling, base, folder):
    texts, concepts = list(TERMS), list(TERMS.values())
    labels, encoder = list(map(concepts.index, concepts)), Encoder(base.english)
    encoder.pooling = pooling
    settings = resolve(overrides=_overrides("encoder", base)).encoder
    Trainer(encoder, Examples(texts, labels, [(0, 1)]), settings, seed=0).train()
    encoder.save(folder)
    vectors = encoder.encode(texts)
    pairs, substitutions = find_candidates(vectors), learn_substitutions(texts, labels, vectors)
    truth = np.array([labels[a] == labels[b] for a, b in pairs.pairs()])
    blocks = PairFeatures(texts, pairs, encoder.encode, substitutions).blocks(np.arange(len(truth)))
    features = np.vstack(list(blocks))
    Scorer(substitutions, features, truth).save(folder)


def _score_pairs(folder):
    texts, encoder = list(TERMS), Encoder(folder)
    pairs = find_candidates(vectors := encoder.encode(texts))
    chances = np.zeros((len(texts), len(texts)))
    chances[pairs.left, pairs.right] = Scorer.load(folder).chances(texts, pairs, encoder.encode)
    return {"vectors": vectors, "pair chances": chances}


def _relation_corpus(outputs, settings):
    concepts, documents = sorted(set(NAMES.values())), _documents("en")
    corpus = bags.Corpus(
        dict(enumerate(each.text for each in documents)),
        {n: (type_,) for n, (type_, _) in enumerate(concepts)},
        {n: code for n, (_, code) in enumerate(concepts)},
    )
    for n, (text, _, spans, _) in enumerate(documents):
        corpus.mentions[n] = [
            passages.Mention(start, end, 0, len(text), concepts.index(NAMES[text[start:end]]))
            for start, end, _ in spans
        ]
        corpus.passages[n] = list(
            passages.find_passages(n, text, 0, corpus.mentions[n], corpus.types, outputs, settings)
        )
    return corpus, [passage for own in corpus.passages.values() for passage in own]


def _train_relations(base, folder):
    settings = resolve(overrides=_overrides("relations", base)).relations
    outputs = Outputs([Relation("may cause", "may be caused by", ["Drug"], ["Disease"])])
    corpus, found = _relation_corpus(outputs, settings)
    causing = [p for p in found if "developed" in corpus.texts[p.document]]
    known = [bags.Known(p.head.concept, "may cause", p.tail.concept) for p in causing]
    made = bags.make_bags(bags.by_pair(found, 0, 0), known, corpus, outputs, settings)
    (encoder := Encoder(base.english, layers=1)).save(folder / "encoder")
    model = RelationModel(base.english, outputs, settings, encoder.encode)
    training.train(model, made, corpus, seed=0)
    training.calibrate(model, made, corpus)
    training.held_out_scores(model, made, corpus)
    model.save(folder)


def _relate(folder):
    model = RelationModel.load(folder, Encoder(folder / "encoder").encode)
    corpus, found = _relation_corpus(model.outputs, model.settings)
    return {"chances": model.chances(found, corpus)}


def _train_translator(base, folder):
    chinese_samples.build_translator(folder, list(chinese_samples.GLOSSARY.items()))


def _translate(folder):
    translator, terms = Translator(folder), list(chinese_samples.GLOSSARY)
    return {f"{beams} beams": translator.translate(terms, beams) for beams in (1, 2)}


KINDS = {
    "tagger": Kind(_train_distantly, partial(_tag, "en")),
    "annotator": Kind(partial(_train_distantly, types_only=True), partial(_tag, "en")),
    **{
        f"gold {language} {method}": Kind(
            partial(_train_on_gold, language, method), partial(_tag, language)
        )
        for language, method in product(("en", "zh"), ("default", "language-model", "crf"))
    },
    **{
        f"encoder {pooling}": Kind(partial(_train_encoder, pooling), _score_pairs)
        for pooling in ("mean", "cls", "padded_mean")
    },
    "relations": Kind(_train_relations, _relate),
    "translator": Kind(_train_translator, _translate),
}
