"""A run's training sentences: distant labels, outranked by decisions and by gold sets."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from kg.text.keys import language_of
from kg.text.rules import Rule
from kg.text.spans import Span
from kg.types.scheme import Scheme
from mlpipeline.ner import examples as sentences
from mlpipeline.ner.decoding import decode
from mlpipeline.ner.examples import NO_TERM, Example, filled
from mlpipeline.ner.lexicon import Lexicon, Marker
from mlpipeline.ner.phrases import enclosing, noun_phrases
from mlpipeline.ner.tagger import Words
from mlpipeline.stages import Context, tables
from mlpipeline.stages.shards import for_training
from mlpipeline.stages.text import english_documents, scheme_of

# An unmarked word that the last round gave more than this is not taught as outside.
UNKNOWN_FROM = 0.3


def lexicon_of(context: Context) -> Lexicon:
    settings, dictionary = context.settings.tagger, context.read("matching", "dictionary")
    seeds = dictionary.select("key", pl.col("types").list.first()) if settings.dictionary else None
    return Lexicon(
        seeds={} if seeds is None else dict(seeds.iter_rows()),
        rules=[Rule(*json.loads(rule)) for rule in context.read("rules")["rule"]],
        threshold=settings.threshold,
        consistency=settings.consistency,
        abbreviations=settings.abbreviations,
        compounds=settings.compounds,
    )


def english_sample(context: Context, always: Sequence[int] = ()) -> Context:
    fit = (pl.col("language") == "en") & (pl.col("side") == "train")
    return for_training(context, fit, context.settings.tagger.documents, always)


def types_of(label: str, meant: Sequence[str], known: Sequence[str], scheme: Scheme) -> list[str]:
    """The seeds' types that a gold label stands for, the most frequent first."""
    names = {name.casefold().replace("_", " ") for name in (label, *meant)}
    named = [t for t in known if {t.casefold(), scheme.broad(t).casefold()} & names]
    alike = [t for t in known if scheme.group(t) == scheme.known_group(label)]
    return named or alike or [*meant, label][:1]


class Labeller:
    def __init__(self, context: Context) -> None:
        self.settings, marked = context.settings.tagger, context.read("gold")["document"]
        self.context = context = english_sample(context, marked.to_list())
        self.marker = Marker(lexicon_of(context))
        self.texts = dict(english_documents(context, "train").select("id", "text").iter_rows())
        self.sentences = tables.spans_by_document(context.read("sentences"))
        self.labels = tables.spans_by_document(context.read("annotator"))
        self.gold = dict(self._gold())

    def _gold(self) -> Iterator[tuple[int, tuple[list[Span], set[str]]]]:
        """Each document's spans, and the types that its annotators were looking for."""
        known, scheme = (
            list(tables.tally(self.context.read("matching")["label"])),
            scheme_of(self.context),
        )
        for pk, ends, labels, meanings in self.context.read("gold").iter_rows():
            types = {
                label: types_of(label, meant, known, scheme)
                for label, meant in json.loads(meanings).items()
            }
            listed, spans = {span[:2]: span.label for span in self.labels[pk]}, []
            for (start, end), label in zip(ends, labels, strict=True):
                own = listed.get((start, end))
                spans.append(
                    Span(start, end, own if own and own in types[label] else types[label][0])
                )
            if pk in self.texts:
                yield pk, (spans, {type_ for own in types.values() for type_ in own})

    def names(self) -> dict[str, list[str]]:
        """The names to swap in, by type."""
        names = defaultdict(list)
        for key, types in (
            self.context.read("matching", "dictionary")
            .filter("is_listed")
            .select("key", "types")
            .iter_rows()
        ):
            if (
                ", " not in key
                and language_of(key) == "en"
                and key not in self.marker.rules.rejected
            ):
                names[types[0]].append(key)
        return names

    def decided(self) -> list[Example]:
        """Each passage that a decision speaks of everywhere, as it is marked now."""
        passages = {rule.passage for rule in self.marker.lexicon.rules if rule.document is None}
        found = []
        for text in sorted(passage for passage in passages if language_of(passage) == "en"):
            whole = [Span(0, len(text))]
            marks = self.marker.combine(text, whole, self.marker.matches(text))
            found.append(Example(text, filled(marks, whole, NO_TERM)))
        return found

    def examples(
        self, pk: int, words: Words | None = None, types: Sequence[str] = ()
    ) -> Iterator[Example]:
        """With `words` and `types` from an earlier round, its predictions are labels too."""
        text, own = self.texts[pk], self.sentences[pk]
        words = words and self.marker.smoothed(text, words)
        predictions = decode(words, list(types)) if words else []
        labels = self._expanded(text, own, self.labels[pk])
        spans = self.marker.combine(text, own, labels, predictions, pk)
        if pk in self.gold:
            marked, covered = self.gold[pk]
            others = [
                s for s in spans if s.label not in covered and not any(map(s.overlaps, marked))
            ]
            return sentences.examples_in(text, own, marked + others, is_trusted=True)
        spans = filled(spans, self.marker.rules.decided(text, pk), NO_TERM)
        if words:
            spans = filled(spans, [p.span for p in decode(words, list(types), UNKNOWN_FROM)])
        return sentences.examples_in(text, own, spans)

    def _expanded(self, text: str, own: Sequence[Span], labels: list[Span]) -> list[Span]:
        if not self.settings.expand_labels:
            return labels
        phrases = [phrase for sentence in own for phrase in noun_phrases(text, sentence)]
        # A phrase takes the type of its last term, which is nearest to its head.
        grown = {(enclosing(span, phrases) or span)[:2]: span.label for span in labels}
        spans = [Span(*ends, label) for ends, label in grown.items()]
        return [s for n, s in enumerate(spans) if not any(map(s.overlaps, spans[:n]))]

    def sample(self, by_document: Mapping[int, Sequence[Example]]) -> list[Example]:
        every, seed = [e for own in by_document.values() for e in own], self.context.settings.seed
        chosen = sentences.sample_per_term(every, self.settings.sentences_per_term, seed)
        return chosen + (
            sentences.some_empty(every, chosen, seed) if self.settings.empty_sentences else []
        )
