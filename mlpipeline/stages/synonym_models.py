"""The stages that train the term encoder and calibrate the pair scorer."""

import random
from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from kg.text.keys import bag_key, language_of
from mlpipeline.artifacts import Report
from mlpipeline.stages import Context, tables
from mlpipeline.synonyms.calibration import Sample, calibrate
from mlpipeline.synonyms.certain import Term
from mlpipeline.synonyms.encoder import Encoder
from mlpipeline.synonyms.examples import Decided, Example, label_terms
from mlpipeline.synonyms.substitutions import learn_substitutions
from mlpipeline.synonyms.training import Examples, Trainer, planned_steps

# A model that has lost layers needs about this much training to be as good as it was.
STEPS_TO_RECOVER = 60
# The encoder as it was before it saw the held-out concepts, which the scorer is calibrated with.
CALIBRATION_FOLDER = "calibration-model"
# The held-out concepts come last, with more steps each than the rest and a lower rate.
LAST_STEPS_FACTOR, LAST_RATE_FACTOR = 1.5, 0.6


def _for_training(examples: Sequence[Example], keep: Collection[str] = ()) -> list[Example]:
    """One term for each wording: plurals and permutations would teach nothing."""
    chosen: dict[tuple[int, str], Example] = {}
    for example in sorted(examples, key=lambda e: ", " in e.text):
        wording = example.text if example.text in keep else bag_key(example.text)
        chosen.setdefault((example.label, wording), example)
    return sorted(chosen.values(), key=lambda example: example.held_out)


def _examples(terms: Sequence[Example], judged: Sequence[tuple[str, str]]) -> Examples:
    position = {example.text: index for index, example in enumerate(terms)}
    return Examples(
        [example.text for example in terms],
        [example.label for example in terms],
        [(position[a], position[b]) for a, b in judged],
    )


def _labelled(context: Context, *languages: str) -> tuple[list[Example], list[tuple[str, str]]]:
    rows = context.read("seeds").select("text", "sense", "codes").iter_rows()
    decided = map(Decided._make, context.read("decisions").iter_rows())
    return label_terms([Term(*row) for row in rows], decided, languages)


def chinese_encoder(context: Context) -> Report:
    """From the concepts that have a Chinese name, with their English ones."""
    settings, tables_read = context.settings.chinese_encoder, ("seeds", "decisions")
    texts = pl.concat(
        [context.read(name).select(pl.col(pl.String)).unpivot()["value"] for name in tables_read]
    )
    if not texts.str.contains(r"\p{Han}").any():
        return {"base model": settings.model}
    labelled, judged = _labelled(context, "en", "zh")
    chinese = {example.label for example in labelled if language_of(example.text) == "zh"}
    kept = {text for pair in judged if "zh" in map(language_of, pair) for text in pair}
    every = _for_training([e for e in labelled if e.label in chinese or e.text in kept], kept)
    examples = _examples(every, [pair for pair in judged if kept.issuperset(pair)])
    if planned_steps(examples, settings) < min(STEPS_TO_RECOVER, max(settings.steps, 1)):
        return {"base model": settings.model}
    model = Encoder(settings.model, settings.layers)
    losses = Trainer(model, examples, settings, context.settings.seed).train(context.progress)
    model.save(context.output / tables.MODEL_FOLDER)
    context.write(
        "examples", tables.table(tables.EXAMPLES, (e._replace(held_out=False) for e in every))
    )
    return {"terms": len(every), "steps": len(losses), "losses": losses}


def encoder(context: Context) -> Report:
    settings, (labelled, judged) = context.settings.encoder, _labelled(context, "en")
    every = _for_training(labelled, {text for pair in judged for text in pair})
    trained, seed = [example for example in every if not example.held_out], context.settings.seed
    examples = _examples(trained, judged)
    recovers = planned_steps(examples, settings) >= STEPS_TO_RECOVER
    model = Encoder(settings.model, settings.layers if recovers else 0)
    losses = Trainer(model, examples, settings, seed).train(context.progress)
    model.save(context.output / CALIBRATION_FOLDER)
    share = (len(every) - len(trained)) / max(len(trained), 1)
    last = settings.model_copy(
        update={
            "steps": round(len(losses) * min(share * LAST_STEPS_FACTOR, 1)),
            "learning_rate": settings.learning_rate * LAST_RATE_FACTOR,
        }
    )
    losses += Trainer(model, _examples(every, judged), last, seed, len(trained)).train(
        context.progress
    )
    model.save(context.output / tables.MODEL_FOLDER)
    context.write(
        "examples", tables.table(tables.EXAMPLES, trained + [e for e in labelled if e.held_out])
    )
    report = {
        "terms": len(every),
        "judged pairs": len(judged),
        "steps": len(losses),
        "losses": losses,
    }
    return (
        report if losses else report | {"note": "No training was done; the base encoder is used."}
    )


def scorer(context: Context) -> Report:
    settings = context.settings.scorer
    model = Encoder(context.inputs["encoder"].folder / CALIBRATION_FOLDER)
    examples = context.read("encoder", "examples")
    held_out, trained = examples.filter("held_out"), examples.filter(~pl.col("held_out"))
    vectors = model.encode(examples["text"].to_list(), context.progress)
    row_of = {text: row for row, text in enumerate(examples["text"])}

    def encode(texts: Sequence[str]) -> np.ndarray:
        known = [row_of.get(text, -1) for text in texts]
        return model.encode(texts) if -1 in known else vectors[known]

    texts, labels = trained["text"].to_list(), trained["label"].to_list()
    substitutions = learn_substitutions(texts, labels, encode(texts))
    concepts = sorted(set(labels))
    share = (
        min(max(settings.crowd - len(held_out), 0) / max(len(trained), 1), 1)
        if settings.crowd
        else 1
    )
    drawn = random.Random(context.settings.seed).sample(concepts, round(share * len(concepts)))
    both = pl.concat([held_out, trained.filter(pl.col("label").is_in(drawn))])
    sample = Sample(
        both["text"].to_list(), both["label"].to_list(), len(held_out), 0.5 if settings.crowd else 1
    )
    fitted, curve = calibrate(sample, encode, substitutions, context.progress)
    every = _for_training(list(map(Example._make, examples.iter_rows())))
    texts = [example.text for example in every]
    fitted.substitutions = learn_substitutions(texts, [e.label for e in every], encode(texts))
    fitted.save(context.output)
    return {
        "held-out terms": len(held_out),
        "training pairs": len(fitted.truth),
        "curve": [point._asdict() for point in curve],
    }
