"""A curator who answers from a corpus's gold spans, looking only at what a card shows."""

import random
from collections import Counter

from curation import queue
from curation.answering import Details
from curation.kinds import KINDS
from curation.terms import boundaries, candidates, overlay
from kg.graph import store
from kg.models import Document
from kg.text.keys import IN_A_WORD, term_key, tidy
from kg.text.spans import Span
from termloom.accounts.models import User


class Curator:
    def __init__(self, documents):
        """`documents` are texts with their gold spans, by id."""
        self.user = User.objects.create(username="simulated", role="curator")
        stored = Document.objects.values_list("pk", "identifier")
        self.documents = {pk: documents[identifier] for pk, identifier in stored}

    def _gold(self, document, place):
        return [span for span in self.documents[document][1] if span.overlaps(place)]

    def _boundary(self, card):
        votes = []
        for context in card.contexts:
            long = Span(context.start, context.start + len(context.mention))
            short = boundaries.inner(card.term.text, context.mention) or Span(0, 0)
            short = short.shifted(context.start)
            gold = self._gold(context.document, long)
            details = Details(document=context.document, start=context.start)
            if not gold:
                votes.append((boundaries.NEITHER, details))
                continue
            best = max(gold, key=lambda span: (span.overlaps(short), span.end - span.start))
            text = self.documents[context.document][0]
            answer = {short[:2]: boundaries.SHORT, long[:2]: boundaries.LONG}.get(best[:2])
            if answer or not any(IN_A_WORD.match(text, end) for end in best[:2]):
                moved = details._replace(moved_start=best.start, moved_end=best.end)
                votes.append((answer or boundaries.MOVED, moved._replace(type_name=best.label)))
        return _majority(votes)

    def _term(self, card):
        votes = []
        for context in card.contexts:
            place = Span(context.start, context.start + len(context.mention))
            gold = self._gold(context.document, place)
            if exact := [span for span in gold if span[:2] == place[:2]]:
                votes.append((candidates.YES, Details(exact[0].label)))
            elif not any(span.start <= place.start and place.end <= span.end for span in gold):
                votes.append(("not_a_term", Details()))
        # Inside a longer name every time, it is a fragment.
        return _majority(votes or [("not_a_term", Details())] * bool(card.contexts))

    def answer_next(self, name):
        """The best card of a queue. An unsure answer counts as a decision too."""
        version, [item] = queue.deal(name, self.user.pk, 1, queue.Filters())
        card = KINDS[name].build_card(self.user, version, item.subject, item)
        answer, details = (self._boundary if name == boundaries.QUEUE else self._term)(card)
        KINDS[name].answer(self.user, item.subject, answer, details)

    def from_the_queues(self):
        """The two queues in turn."""
        while True:
            for name in (boundaries.QUEUE, candidates.QUEUE):
                yield self.answer_next(name)

    def at_random(self, seed=0):
        """Mentions of the machine or of the gold. Each answer holds everywhere, like a card's."""
        mentions = set()
        for pk, (_, gold) in self.documents.items():
            marked = overlay.corrected(store.live_version_id(), [pk])[pk]
            mentions |= {(pk, *span[:2]) for spans in (gold, *marked.values()) for span in spans}
        asked = set()
        for pk, start, end in random.Random(seed).sample(sorted(mentions), len(mentions)):
            gold = self._gold(pk, Span(start, end))
            span = next((s for s in gold if s[:2] == (start, end)), [*gold, Span(start, end)][0])
            written = tidy(self.documents[pk][0][span.start : span.end])
            if term_key(written) not in asked:
                asked.add(term_key(written))
                subject = candidates.subject_of(*store.ensure_terms([(written, "")]))
                answer = candidates.YES if gold else "not_a_term"
                yield candidates.answer_term(self.user, subject, answer, Details(span.label))


def _majority(votes):
    if not votes:
        return "unsure", Details()
    [(answer, _)] = Counter(answer for answer, _ in votes).most_common(1)
    return next(vote for vote in votes if vote[0] == answer)
