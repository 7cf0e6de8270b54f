"""The stages that train the tagger and run it over the corpus."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence

from kg.readers.corpora import Text
from kg.text.spans import count_spans
from mlpipeline.artifacts import Report
from mlpipeline.config import TaggerSettings
from mlpipeline.ner.decoding import LIKELY, Prediction, decode
from mlpipeline.ner.examples import Example
from mlpipeline.ner.lexicon import Lexicon, Marker
from mlpipeline.ner.model import Model
from mlpipeline.ner.networks import open_tagger
from mlpipeline.ner.tagger import Words
from mlpipeline.ner.training import train_tagger
from mlpipeline.stages import Context, tables
from mlpipeline.stages.labelling import Labeller
from mlpipeline.stages.text import english_documents

# Predictions from here up are not terms, but may be worth a curator's look.
FAINT = 0.15
# Self-training relabels enough documents for its steps, reckoned at this many sentences each.
SENTENCES_PER_DOCUMENT = 5


def new_model(context: Context, examples: Sequence[Example]) -> Model:
    settings = context.settings.tagger
    types = sorted({span.label for example in examples for span in example.mentions})
    return Model(settings.model, types, settings.layers, context.settings.seed)


def train(
    context: Context,
    model: Model,
    examples: Sequence[Example],
    names: Mapping[str, Sequence[str]],
    settings: TaggerSettings | None = None,
) -> list[float]:
    own = settings or context.settings.tagger
    return train_tagger(model, examples, names, own, context.settings.seed, context.progress)


def save(context: Context, model: Model, lexicon: Lexicon, texts: Iterable[str]) -> None:
    """`texts` are the documents that its examples may come from."""
    model.save(context.output / tables.MODEL_FOLDER)
    lexicon.save(context.output / tables.MODEL_FOLDER)
    hashes = ([Text("", text).hash] for text in texts)
    context.write("trained_on", tables.table(tables.TRAINED_ON, hashes))


def tagger(context: Context) -> Report:
    settings, labeller = context.settings.tagger, Labeller(context)
    labelled = {pk: list(labeller.examples(pk)) for pk in labeller.texts}
    examples = labeller.sample(labelled)
    if not examples or not settings.steps:
        cause = (
            "tagger.steps is 0" if examples else "no English training document holds a seed term"
        )
        return {"note": f"No tagger was trained and only seeds are found: {cause}."}
    model, names = new_model(context, examples), labeller.names()
    losses = train(context, model, examples, names)
    room = settings.steps * settings.batch_size // SENTENCES_PER_DOCUMENT
    distant = [pk for pk in labelled if pk not in labeller.gold]
    chosen = sorted(random.Random(context.settings.seed).sample(distant, min(room, len(distant))))
    for _ in range(settings.self_training):
        teacher = model.tagger()
        texts = {pk: labeller.texts[pk] for pk in chosen}
        relabelled = {
            pk: list(labeller.examples(pk, words, teacher.types))
            for pk, words in teacher.read_each(texts, labeller.sentences, context.progress)
        }
        examples = labeller.sample({pk: labelled[pk] for pk in labeller.gold} | relabelled)
        losses += train(context, model, examples, names)
    save(context, model, labeller.marker.lexicon, labeller.texts.values())
    return {
        "sentences": len(examples),
        "gold documents": len(labeller.gold),
        "decisions": len(labeller.marker.lexicon.rules),
        "types": len(model.tags) // 2,
        "steps": len(losses),
        "losses": losses,
    }


def _predictions(words: Words, types: list[str]) -> Iterator[Prediction]:
    likely = decode(words, types)
    yield from likely
    yield from (
        p for p in decode(words, types, FAINT) if not any(p.span.overlaps(q.span) for q in likely)
    )


def tagging(context: Context) -> Report:
    folder = context.inputs["tagger"].folder / tables.MODEL_FOLDER
    if not folder.is_dir():
        context.write("tagging", tables.table(tables.PREDICTIONS, []))
        return {"predictions": 0}
    texts = dict(english_documents(context).select("id", "text").iter_rows())
    sentences = tables.spans_by_document(context.read("sentences"))
    reader, marker = (
        open_tagger(folder, context.settings.tagging.arithmetic),
        Marker(Lexicon.of(folder)),
    )
    rows = (
        (pk, *prediction)
        for pk, words in reader.read_each(texts, sentences, context.progress)
        for prediction in sorted(_predictions(marker.smoothed(texts[pk], words), reader.types))
    )
    found = tables.table(tables.PREDICTIONS, rows)
    context.write("tagging", found)
    likely = found.filter(found["confidence"] > LIKELY)
    matches = tables.spans_by_document(context.read("matching"))
    unseen = {document: matches[document] for document in english_documents(context, "dev")["id"]}
    scores = count_spans(tables.spans_by_document(likely), unseen).scores
    return {
        "predictions": len(likely),
        "against the matches in unseen documents": scores if unseen else {},
    }
