"""The stage that turns matches into distant labels, as BIOS 3.1 does."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping

from kg.text.spans import Span
from kg.types.scheme import Scheme
from mlpipeline.artifacts import Report
from mlpipeline.ner import decoding
from mlpipeline.ner.examples import Example, examples_in, filled, sample_per_term
from mlpipeline.ner.tagger import Tagger
from mlpipeline.stages import Context, tables
from mlpipeline.stages.labelling import english_sample
from mlpipeline.stages.shards import each_shard
from mlpipeline.stages.text import english_documents, scheme_of

SHOWN_VETOES = 20

Types = Mapping[str, list[str]]  # by key


def _examples(context: Context, texts: Mapping[int, str], types: Types) -> Iterator[Example]:
    """Terms of several words seldom have an everyday meaning, so their types can be trusted."""
    draw, sentences = (
        random.Random(context.settings.seed),
        tables.spans_by_document(context.read("sentences")),
    )
    matches = tables.spans_by_document(context.read("matching"), label="key")
    for pk, text in texts.items():
        spans = [
            m._replace(label=draw.choice(types[m.label])) for m in matches[pk] if " " in m.label
        ]
        for each in examples_in(text, sentences[pk], spans):
            yield each._replace(spans=filled(each.spans, [Span(0, len(each.text))]))


def _trained(context: Context, types: Types) -> tuple[Tagger | None, Report]:
    settings, seed, sample = context.settings, context.settings.seed, english_sample(context)
    labelled = list(
        _examples(sample, dict(sample.read("documents").select("id", "text").rows()), types)
    )
    examples = sample_per_term(labelled, settings.tagger.sentences_per_term, seed)
    if len({span.label for example in examples for span in example.mentions}) < 2:
        return None, {"note": "Terms of several words show under two types, so no match is vetoed."}
    from mlpipeline.stages.tagger import new_model, train

    model = new_model(context, examples)
    own = settings.tagger.model_copy(update={"steps": settings.annotator.steps, "swap_share": 0})
    losses = train(context, model, examples, {}, own)
    return model.tagger(), {"sentences": len(examples), "steps": len(losses), "losses": losses}


def _predicted_types(shard: Context, tagger: Tagger) -> Iterator[tuple[tuple[int, int], str]]:
    """By document and start, for every match in an English document."""
    sentences, matches = (
        tables.spans_by_document(shard.read(name)) for name in ("sentences", "matching")
    )
    texts = dict(english_documents(shard).select("id", "text").iter_rows())
    cuts = {pk: [s for s in sentences[pk] if any(map(s.overlaps, matches[pk]))] for pk in texts}
    for pk, words in tagger.read_each(texts, cuts, shard.progress):
        for match in matches[pk]:
            chances = words.chances[decoding.within(words, match), 3:].sum(axis=0)
            yield (pk, match.start), tagger.types[int(chances.argmax())]


def _fitting(recorded: list[str], predicted: str, learned: set[str], scheme: Scheme) -> str | None:
    """The recorded type in the predicted group. A group that was never learned cannot be vetoed."""
    fitting = [name for name in recorded if scheme.group(name) == scheme.group(predicted)]
    fitting = fitting or [name for name in recorded if scheme.group(name) not in learned]
    return predicted if predicted in fitting else next(iter(fitting), None)


def _document_frequencies(context: Context) -> dict[str, float]:
    holding = Counter[str]()
    for shard in each_shard(context):
        holding.update(shard.read("matching").unique(["document", "key"])["key"])
    return {key: n / context.inputs["documents"].report["rows"] for key, n in holding.items()}


def annotator(context: Context) -> Report:
    settings, scheme = context.settings.annotator, scheme_of(context)
    known = context.read("matching", "dictionary").select("key", "types")
    types = dict(known.iter_rows()) if settings.steps else {}
    tagger, report = _trained(context, types) if settings.steps else (None, {})
    learned = set(map(scheme.group, tagger.types if tagger else ()))
    frequency = _document_frequencies(context) if settings.thin_frequent else None
    draw, vetoed, thinned = random.Random(context.settings.seed), Counter[str](), Counter[str]()

    def labels(shard: Context) -> Iterator[tuple]:
        predicted = dict(_predicted_types(shard, tagger)) if tagger else {}
        for pk, start, end, label, key in shard.read("matching").iter_rows():
            if (pk, start) in predicted:
                label = _fitting(types[key], predicted[pk, start], learned, scheme)
            if label is None:
                vetoed[key] += 1
            elif frequency and draw.random() < frequency[key]:
                thinned[key] += 1
            else:
                yield pk, start, end, label

    parts = (tables.table(tables.SPANS, labels(shard)) for shard in each_shard(context))
    return report | {
        "labels": context.write_parts("annotator", parts),
        "vetoed": vetoed.total(),
        "thinned out": thinned.total(),
        "most vetoed": vetoed.most_common(SHOWN_VETOES),
    }
