"""The stages that train the tagger on gold: to keep it, for one fold, and for a run's Chinese."""

import json
import random
from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from kg.errors import UserError
from kg.text.sentences import split_sentences
from kg.text.spans import Span, count_spans, scores_by_label
from kg.types.scheme import BUILT_IN
from mlpipeline.artifacts import Report
from mlpipeline.config import MOST_UNLABELLED, GoldTaggerSettings
from mlpipeline.ner.silver import DISEASE, Names, Silver, names_from
from mlpipeline.ner.supervised import Document, Learner
from mlpipeline.stages import Context, tables
from mlpipeline.stages.labelling import types_of
from mlpipeline.stages.shards import for_training
from mlpipeline.stages.tagger import note_texts
from mlpipeline.stages.text import scheme_of

# The thesis found silver labels below this too poor to train on.
LEAST_SILVER_F1 = 0.1


def _documents(table: pl.DataFrame) -> Iterator[Document]:
    for text, sentences, spans, labels in table.select(
        "text", "sentences", "spans", "labels"
    ).rows():
        labelled = [Span(a, b, label) for (a, b), label in zip(spans, labels, strict=True)]
        yield Document(text, [Span(*ends) for ends in sentences], labelled)


def _names(context: Context) -> Names:
    scheme, seeds = scheme_of(context), context.read("seeds").select("text", "types")
    listed = [(text, list(map(scheme.broad, own))) for text, own in seeds.iter_rows()]
    lent = context.read("entities").rows() if "entities" in context.inputs else []
    return names_from([*listed, *lent])


def _with_silver(
    learner: Learner,
    gold: list[Document],
    unlabelled: Sequence[str],
    names: Names,
    label_of: Mapping[str, str],
    language: str,
) -> tuple[list[Document], Report]:
    """Silver labels are scored against the gold before anything is trained on them."""
    if not (wanted := learner.settings.silver_documents):
        return gold, {}
    silver = Silver(names)

    def labels(text: str) -> list[Span]:
        spans = silver.labels(text)
        return [
            span._replace(label=label_of[span.label]) for span in spans if span.label in label_of
        ]

    found = {each.text: labels(each.text) for each in gold}
    if (f1 := count_spans(found, {each.text: each.spans for each in gold}).f1) < LEAST_SILVER_F1:
        raise UserError(f"The silver labels have an F1 of {f1:.2f}, too low to train on.")
    others = [text for text in unlabelled if text not in found]
    chosen = random.Random(learner.seed).sample(others, min(wanted, len(others)))
    added = [Document(t, list(split_sentences(t, language)), labels(t), False) for t in chosen]
    return gold + added, {"silver documents": len(added), "silver F1": round(f1, 4)}


def _learn(
    context: Context,
    learner: Learner,
    training: list[Document],
    unlabelled: Sequence[str],
    label_of: Mapping[str, str],
    language: str,
) -> tuple[Report, list[str]]:
    """Also returns the texts that it learned from."""
    types, own = sorted({span.label for each in training for span in each.spans}), learner.settings
    if not types:
        raise UserError("The documents to train on have no spans.")
    names = _names(context) if own.head or own.silver_documents else {}
    label_of = {type_: label for type_, label in label_of.items() if label in types}
    documents, report = _with_silver(learner, training, unlabelled, names, label_of, language)
    learner.open(types, unlabelled)
    losses = learner.train(documents, names, label_of)
    report |= {"language": language, "training documents": len(training), "types": len(types)}
    report |= {"sentences": learner.sentences, "steps": len(losses), "losses": losses}
    report |= {"language model steps": learner.lm_steps} if learner.lm_steps else {}
    return report, [each.text for each in documents]


def _learner(context: Context) -> Learner:
    settings, [language] = context.settings.tagger, context.read("texts")["language"].unique()
    assert isinstance(settings, GoldTaggerSettings)
    kept = context.inputs["vectors"].folder if "vectors" in context.inputs else None
    return Learner(settings, language, context.settings.seed, context.progress, kept)


def vectors(context: Context) -> Report:
    """What a head reads is the same in every fold, unless the language model learns first."""
    learner = _learner(context)
    if learner.settings.head and not learner.settings.lm_epochs:
        learner.open(["any"])
        texts = context.read("texts").select("text", "sentences").iter_rows()
        documents = [Document(text, [Span(*ends) for ends in own], []) for text, own in texts]
        learner.keep_vectors(documents, context.output)
    return {}


def _on_gold(context: Context) -> tuple[Learner, Report, list[str], list[list[Span]]]:
    gold = context.read("gold").join(context.read("texts"), on="document", maintain_order="left")
    training, unseen = (list(_documents(gold.filter(held_out=side))) for side in (False, True))
    unlabelled = context.read("unlabelled")["text"].to_list()
    learner, label_of = _learner(context), dict(context.read("labels").iter_rows())
    report, texts = _learn(context, learner, training, unlabelled, label_of, gold["language"][0])
    predicted = list(learner.mentions(unseen))
    report["held-out documents"] = len(unseen)
    if unseen:
        wanted = {n: each.spans for n, each in enumerate(unseen)}
        report["scores"] = scores_by_label(dict(enumerate(predicted)), wanted)
    return learner, report, texts, predicted


def tagger(context: Context) -> Report:
    learner, report, texts, _ = _on_gold(context)
    learner.save(context.output / tables.MODEL_FOLDER)
    note_texts(context, texts)
    return report


def fold(context: Context) -> Report:
    """Its model is not kept."""
    _, report, _, predicted = _on_gold(context)
    held_out = context.read("gold").filter("held_out")["document"]
    return report | {"predicted": dict(zip(map(str, held_out), predicted, strict=True))}


def chinese_tagger(context: Context) -> Report:
    """On all the Chinese documents of the frozen gold sets."""
    settings, in_gold = context.settings.chinese_tagger, context.read("gold")["document"].to_list()
    unlabelled = MOST_UNLABELLED if settings.lm_epochs or settings.silver_documents else 1
    context = for_training(context, pl.col("language") == "zh", unlabelled, in_gold)
    texts = dict(context.read("documents").select("id", "text").iter_rows())
    sentences, scheme = tables.spans_by_document(context.read("sentences")), scheme_of(context)
    known, marked = [DISEASE, *BUILT_IN], {}
    for pk, ends, labels, meanings in context.read("gold").iter_rows():
        type_of = {
            n: types_of(n, meant, known, scheme)[0] for n, meant in json.loads(meanings).items()
        }
        if pk in texts:
            marked[pk] = [
                Span(a, b, type_of[name]) for (a, b), name in zip(ends, labels, strict=True)
            ]
    if not settings.steps or not any(marked.values()):
        cause = "none of the run's Chinese documents is in a frozen gold set"
        cause = cause if settings.steps else "its steps are 0"
        note = f"No Chinese tagger was trained, since {cause}. Only seeds are found in Chinese."
        return {"note": note} if texts else {}
    learner = Learner(settings, "zh", context.settings.seed, context.progress)
    training = [Document(texts[pk], sentences[pk], spans) for pk, spans in marked.items()]
    taught = sorted({span.label for spans in marked.values() for span in spans})
    label_of = {
        type_: own
        for type_ in [*BUILT_IN, *taught]
        for own in sorted(taught, key=type_.__eq__)
        if scheme.group(own) == scheme.group(type_) == "disorder" or own == type_
    }
    report, learned = _learn(context, learner, training, list(texts.values()), label_of, "zh")
    learner.save(context.output / tables.MODEL_FOLDER)
    note_texts(context, learned)
    rows = ((pk, *span, 1.0) for pk, spans in marked.items() for span in spans)
    context.write("gold", tables.table(tables.PREDICTIONS, rows))
    context.write("marked", pl.DataFrame({"document": list(marked)}))
    return report
