"""The address of each page that test_routes lists, and of each kind of review card."""

from django.urls import reverse

from curation import asking
from curation.kinds import KINDS
from curation.mapping.queueing import offer
from curation.models import Suggestion
from curation.translations import answers as translations
from curation.triples import answers as triples
from kg.graph import store
from kg.models import RelationType
from tests.api.test_routes import pages_of
from tests.graphs import term


def fill_queues(world):
    """The world has no question about a mapping, a relation or a translation."""
    podagra, heparin, gout, chinese = map(term, ("podagra", "heparin", "gout", "痛风"))
    entries = [["MESH:D006073", "gout", "gouty arthritis", 0.8]]
    offer([Suggestion(vocabulary_id=world.names, term_id=podagra, entries=entries)], [podagra])
    causes = RelationType.objects.get(name="may cause").pk
    questions = [
        (triples.QUEUE, triples.subject_of(heparin, causes, podagra), heparin, podagra),
        (translations.QUEUE, translations.subject_of(gout, chinese), gout, chinese),
    ]
    items = [
        asking.question(0.5, queue_id=queue, subject=subject, left_id=a, right_id=b, reason="gout")
        for queue, subject, a, b in questions
    ]
    with store.graph_lock() as version:
        asking.ask(version, items)


def addresses(world, examples):
    """Yields each address that can be read, with the lowest role that may."""
    for name, page in pages_of(world, examples).items():
        if page.reads:
            yield reverse(name, args=page.ids), page.reads
    for name in ("next", *KINDS):
        yield reverse("queue", args=[name]), "curator"
