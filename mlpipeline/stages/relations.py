"""The stage that trains the relation model."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import polars as pl

from kg.readers.texts import Text
from kg.relations.scheme import Relation
from mlpipeline.artifacts import Report
from mlpipeline.relations import bags, training
from mlpipeline.relations.bags import Known
from mlpipeline.relations.model import Model
from mlpipeline.relations.outputs import Outputs
from mlpipeline.stages import Context, tables
from mlpipeline.stages.relation_inputs import (
    Concepts,
    grouped_terms,
    known_triples,
    passages_in,
    term_encoder,
)
from mlpipeline.stages.shards import each_shard, for_training


def _sample(context: Context, concepts: Concepts, known: Sequence[Known]) -> Context:
    """A random sample of a large corpus would miss most known pairs, so theirs are added."""
    settings, is_training = context.settings.relations, pl.col("side") == "train"
    most, favoured = settings.documents, list[int]()
    if 0 < most < context.inputs["documents"].report["rows"]:
        room = {(min(k.head, k.tail), max(k.head, k.tail)): settings.bag_size for k in known}
        decided = {(min(k.head, k.tail), max(k.head, k.tail)) for k in known if k.is_decided}
        ends = {concept for pair in room for concept in pair}
        for shard in each_shard(context):
            fit = shard.scan("documents").filter(is_training).select(document="id")
            places = shard.scan("discovery", "occurrences").join(fit, on="document", how="semi")
            terms = places.group_by("document").agg("term").sort("document").collect()
            for document, own in terms.iter_rows():
                met = sorted(ends.intersection(map(concepts.group_of.get, own)))
                pairs = [pair for pair in combinations(met, 2) if room.get(pair)]
                if pairs and (len(favoured) < most or not decided.isdisjoint(pairs)):
                    favoured.append(document)
                    room |= {pair: room[pair] - 1 for pair in pairs}
        most = max(most - len(favoured), 1)
    return for_training(context, is_training, most, favoured)


def _with_examples(found: Sequence[bags.Bag], outputs: Outputs, least: int) -> list[Relation]:
    counts = Counter(
        outputs.each[output].relation
        for bag in found
        if bag.side == bags.TRAIN
        for output in bag.labels.nonzero()[0]
    )
    return [relation for name, relation in outputs.relations.items() if counts[name] >= least]


def relations(context: Context) -> Report:
    settings, seed, terms = (
        context.settings.relations,
        context.settings.seed,
        grouped_terms(context),
    )
    concepts, (known, report) = Concepts.among(terms), known_triples(context, terms)
    corpus = concepts.corpus(sample := _sample(context, concepts, known))

    def bags_for(outputs: Outputs) -> list[bags.Bag]:
        passages = passages_in(sample, corpus, outputs, settings)
        pairs = bags.by_pair(passages, settings.bag_size, seed)
        return bags.make_bags(pairs, known, corpus, outputs, settings)

    stated = Counter(each.relation for each in known if each.holds)
    types = map(Relation._make, context.read("relation_types").iter_rows())
    outputs = Outputs([each for each in types if stated[each.name] >= settings.min_triples])
    found = bags_for(outputs) if outputs else []
    if len(learnt := _with_examples(found, outputs, settings.min_triples)) < len(outputs.relations):
        found = bags_for(outputs := Outputs(learnt))
    if not found or not settings.steps:
        why = f"No relation has {settings.min_triples} known triples whose ends share a sentence"
        return report | {
            "note": f"{why if settings.steps else 'Training is off'}, so none is predicted."
        }

    model = Model(settings.model, outputs, settings, term_encoder(context))
    losses = training.train(model, found, corpus, seed, context.progress)
    if settings.calibrate:
        training.calibrate(model, found, corpus)
    model.save(context.output / tables.MODEL_FOLDER)
    trained = [bag for bag in found if bag.side == bags.TRAIN]
    read = sorted({passage.document for bag in trained for passage in bag.passages})
    hashes = ([Text("", corpus.texts[document]).hash] for document in read)
    context.write("trained_on", tables.table(tables.TRAINED_ON, hashes))
    return report | {
        "bags": len(found),
        "positive": sum(bag.is_positive for bag in found),
        "decided": sum(bag.is_decided for bag in found),
        "steps": len(losses),
        "losses": losses,
        "relation_scores": training.held_out_scores(model, found, corpus),
    }
