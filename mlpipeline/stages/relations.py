"""The stages that train the relation model and read the documents with it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from kg.graph.members import Member, summarise
from kg.readers.texts import Text
from kg.relations.matching import Listed, Matcher
from kg.relations.scheme import Relation
from kg.text.keys import term_key
from mlpipeline.artifacts import Report
from mlpipeline.config import RelationSettings
from mlpipeline.relations import bags, training
from mlpipeline.relations.bags import Corpus, Known
from mlpipeline.relations.extraction import gathered, read_passages, to_ask
from mlpipeline.relations.model import Encode, Model
from mlpipeline.relations.outputs import Outputs
from mlpipeline.relations.passages import Mention, Passage, find_passages
from mlpipeline.stages import Context, relation_tables, tables
from mlpipeline.synonyms.encoder import Encoder

EVIDENCE_KEPT = 5


def _terms(context: Context) -> pl.DataFrame:
    """Those that are in a concept, each with its `row` and its `group`."""
    terms = context.read("discovery", "terms").with_columns(context.read("grouping", "groups"))
    return terms.with_row_index("row").filter(pl.col("origin") != "ambiguous")


def _corpus(context: Context, terms: pl.DataFrame, documents: pl.DataFrame) -> Corpus:
    mentioned = terms.filter(pl.col("count").sum().over("group") > 0)
    members: dict[int, list[Member]] = defaultdict(list)
    for term in mentioned.iter_rows(named=True):
        member = Member(term["row"], term["text"], term["group"], term["origin"], term["count"])
        member.type_votes = json.loads(term["type_votes"])
        member.listed_types = json.loads(term["listed_types"])
        members[term["group"]].append(member)
    corpus = Corpus(
        dict(documents.select("id", "text").iter_rows()),
        {group: tuple(summarise(own).types) for group, own in members.items()},
        {group: min(term_key(member.text) for member in own) for group, own in members.items()},
    )
    group_of = dict(mentioned.select("row", "group").iter_rows())
    for term, document, spans in context.read("discovery", "occurrences").iter_rows():
        if term in group_of and document in corpus.texts:
            own = corpus.mentions.setdefault(document, [])
            own += [Mention._make([*span, group_of[term], term]) for span in spans]
    return corpus


def _passages(
    context: Context,
    documents: pl.DataFrame,
    corpus: Corpus,
    outputs: Outputs,
    settings: RelationSettings,
) -> Iterator[Passage]:
    for done, (pk, title_length) in enumerate(documents.select("id", "title_length").iter_rows()):
        context.progress(done, len(documents))
        text, mentions = corpus.texts[pk], corpus.mentions.get(pk, ())
        found = find_passages(pk, text, title_length, mentions, corpus.types, outputs, settings)
        corpus.passages[pk] = list(found)
        yield from corpus.passages[pk]


def _known(context: Context, terms: pl.DataFrame) -> tuple[list[Known], Report]:
    listed = terms.select("row", "text", "sense", "codes", "is_heading").iter_rows()
    matcher, triples = Matcher(map(Listed._make, listed)), context.read("triples")
    group_of = dict(terms.select("row", "group").iter_rows())
    imported = [
        (matcher.match(*row[:2]), row[2], matcher.match(*row[3:]), True, False)
        for row in triples.iter_rows()
    ]
    decided = [
        (matcher.term(*row[:2]), row[2], matcher.term(*row[3:5]), row[5], True)
        for row in context.read("relation_decisions").iter_rows()
    ]
    known = [
        Known(group_of[head], relation, group_of[tail], *rest)
        for head, relation, tail, *rest in imported + decided
        if head is not None and tail is not None
    ]
    matched = sum(not each.is_decided for each in known)
    return known, {"triples matched": matched, "unmatched": len(triples) - matched}


def _encode(context: Context) -> Encode:
    return Encoder(context.inputs["encoder"].folder / tables.MODEL_FOLDER).encode


def _with_examples(found: Sequence[bags.Bag], outputs: Outputs, least: int) -> list[Relation]:
    counts = Counter(
        outputs.each[output].relation
        for bag in found
        if bag.side == bags.TRAIN
        for output in bag.labels.nonzero()[0]
    )
    return [relation for name, relation in outputs.relations.items() if counts[name] >= least]


def relations(context: Context) -> Report:
    settings, seed, terms = context.settings.relations, context.settings.seed, _terms(context)
    documents = context.read("documents").filter(side="train")
    corpus, (known, report) = _corpus(context, terms, documents), _known(context, terms)

    def bags_for(outputs: Outputs) -> list[bags.Bag]:
        passages = _passages(context, documents, corpus, outputs, settings)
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

    model = Model(settings.model, outputs, settings, _encode(context))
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


def extraction(context: Context) -> Report:
    settings, folder = context.settings.extraction, context.inputs["relations"].folder
    readings, known, passages = [], set(), []
    if (folder / tables.MODEL_FOLDER).is_dir():
        model, terms = Model.load(folder / tables.MODEL_FOLDER, _encode(context)), _terms(context)
        corpus = _corpus(context, terms, documents := context.read("documents"))
        found = _passages(context, documents, corpus, model.outputs, model.settings)
        pairs = bags.by_pair(found, settings.sentences, context.settings.seed)
        passages = sorted(passage for own in pairs.values() for passage in own)
        readings = list(read_passages(model, passages, corpus, settings, context.progress))
        for head, name, tail, _, is_decided in _known(context, terms)[0]:
            if not is_decided and (relation := model.outputs.relations.get(name)):
                known |= {(head, name, tail), *[(tail, name, head)] * relation.is_symmetric}
    new = [reading for reading in readings if reading.triple not in known]
    asked = to_ask(new, settings.questions)
    wanted = {prediction.best.triple for prediction in asked}
    predictions = [
        (
            *each.best.stated,
            sum(reading.is_asserted for reading in each.readings),
            json.dumps([reading.place for reading in each.readings[:EVIDENCE_KEPT]]),
        )
        for each in gathered(readings, lambda reading: reading.stated[:3])
        if each.best.is_asserted or each.best.triple in wanted
    ]
    questions = ((*each.best.stated, each.priority) for each in asked)
    context.write("predictions", tables.table(relation_tables.PREDICTIONS, predictions))
    context.write("questions", tables.table(relation_tables.QUESTIONS, questions))
    asserted = {reading.triple for reading in new if reading.is_asserted}
    return {
        "passages": len(passages),
        "new triples": dict(Counter(relation for _, relation, _ in asserted)),
        "for review": len(asked),
    }
