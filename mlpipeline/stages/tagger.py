"""The stage that trains the tagger on distant labels, and what all tagger training shares."""

import random
from collections.abc import Iterable, Mapping, Sequence

from kg.readers.texts import Text
from mlpipeline.artifacts import Report
from mlpipeline.config import TaggerSettings
from mlpipeline.ner.examples import Example
from mlpipeline.ner.lexicon import Lexicon
from mlpipeline.ner.model import Model
from mlpipeline.ner.training import train_tagger
from mlpipeline.stages import Context, tables
from mlpipeline.stages.labelling import Labeller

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
    decided: Sequence[Example] = (),
) -> list[float]:
    own, seed = settings or context.settings.tagger, context.settings.seed
    return train_tagger(model, examples, names, own, seed, context.progress, decided)


def save(context: Context, model: Model, lexicon: Lexicon, texts: Iterable[str]) -> None:
    """`texts` are the documents that its examples may come from."""
    model.save(context.output / tables.MODEL_FOLDER)
    lexicon.save(context.output / tables.MODEL_FOLDER)
    note_texts(context, texts)


def note_texts(context: Context, texts: Iterable[str]) -> None:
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
    model, names, decided = new_model(context, examples), labeller.names(), labeller.decided()
    losses = train(context, model, examples, names, decided=decided)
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
        losses += train(context, model, examples, names, decided=decided)
    save(context, model, labeller.marker.lexicon, labeller.texts.values())
    return {
        "sentences": len(examples),
        "gold documents": len(labeller.gold),
        "decisions": len(labeller.marker.lexicon.rules),
        "types": len(model.tags) // 2,
        "steps": len(losses),
        "losses": losses,
    }
