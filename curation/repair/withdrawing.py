"""Taking a corpus or a vocabulary out of the runs, and putting it back. Nothing is deleted."""

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from curation.mapping import queueing
from curation.models import GoldDocument
from curation.terminology.facts import all_facts
from curation.terminology.table import meeting
from kg.graph import store
from kg.graph.members import APPROVED
from kg.models import (
    CorpusDocument,
    Document,
    ImportedTriple,
    Occurrence,
    Source,
    VocabularyEntry,
    Withdrawal,
)
from kg.relations import ends
from termloom.accounts.access import require
from termloom.accounts.models import Role, User


def _only_in(corpus: Source) -> QuerySet[Document]:
    listed = CorpusDocument.objects.current().filter(document=OuterRef("pk"))
    elsewhere = listed.filter(corpus__withdrawn=False).exclude(corpus=corpus)
    return Document.objects.filter(Exists(listed.filter(corpus=corpus)), ~Exists(elsewhere))


def preview(source: Source) -> dict[str, int]:
    """What the next run would go without, and what stays all the same."""
    version = store.live_version_id() or 0
    if source.kind == Source.Kind.TRIPLES:
        own = ImportedTriple.objects.filter(added_by__source=source, added_by__finished=True)
        return {
            _("of its triples that leave the graph at once"): ends.matched(version, own).count()
        }
    touched = meeting(version, {source.kind: source.pk})
    if source.kind == Source.Kind.CORPUS:
        documents = _only_in(source)
        marked = Occurrence.objects.filter(tagging__graphversion=version)
        here, outside = (
            marked.filter(document__in=documents),
            marked.exclude(document__in=documents),
        )
        alone = here.filter(~Exists(outside.filter(term=OuterRef("term"))))
        in_gold = GoldDocument.objects.filter(document__in=documents)
        counts = {
            _("documents that no other corpus has"): documents.count(),
            _("terms that are mentioned in those alone"): alone.values("term").distinct().count(),
            _("of those documents in gold sets, which keep them"): in_gold.count(),
        }
    else:
        entries = VocabularyEntry.objects.filter(
            added_by__finished=True, vocabulary__withdrawn=False
        )
        others = Source.objects.visible().filter(kind=source.kind).exclude(pk=source.pk)
        elsewhere = entries.filter(vocabulary__in=others, text=OuterRef("text"))
        alone_listed = entries.filter(~Exists(elsewhere), vocabulary=source).values("text")
        mappings = (m for facts in all_facts(version).values() for m in facts.mappings)
        counts = {
            _("names that no other vocabulary has"): alone_listed.distinct().count(),
            _("mappings to it, which stay"): sum(m.vocabulary == source.pk for m in mappings),
        }
    approved = touched.filter(status=APPROVED)
    return counts | {
        _("concepts that it contributes to"): touched.count(),
        _("approved ones among them, which keep their terms"): approved.count(),
    }


def set_withdrawn(admin: User, source: Source, withdrawn: bool) -> None:
    """The graph changes at the next run."""
    require(admin, Role.ADMIN)
    with store.graph_lock() as version:
        if Source.objects.filter(pk=source.pk, withdrawn=not withdrawn).update(withdrawn=withdrawn):
            Withdrawal.objects.create(source=source, withdrawn=withdrawn, author=admin)
    if source.kind == Source.Kind.VOCABULARY and version:
        queueing.withdraw_questions(source.pk) if withdrawn else queueing.ask_mappings(version)
