"""Corpora, vocabularies and triples: the list, one of them, and importing by upload."""

from typing import Any

from django.db.models import F, Q, QuerySet, Sum
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from kg.graph import store
from kg.importing import create_import, previews
from kg.importing.corpora import sample_corpus
from kg.importing.pubmed import create_fetch
from kg.importing.triples import sample_triples
from kg.importing.vocabularies import sample_vocabulary
from kg.models import (
    CorpusDocument,
    ImportedTriple,
    Job,
    RelationType,
    SemanticType,
    Source,
    VocabularyEntry,
)
from kg.readers import corpora, triples, vocabularies
from kg.relations.ends import with_matches
from kg.views import inputs
from kg.views.jobs import start, uploads_in
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role

PAGE_ROWS = 50
RECENT_IMPORTS = 10
FORMATS = {
    Source.Kind.CORPUS.value: list(corpora.FORMATS),
    Source.Kind.VOCABULARY.value: list(vocabularies.FORMATS),
    Source.Kind.TRIPLES.value: list(triples.FORMATS),
}
SAMPLERS: dict[str, previews.Sampler] = {
    Source.Kind.CORPUS: sample_corpus,
    Source.Kind.VOCABULARY: sample_vocabulary,
    Source.Kind.TRIPLES: sample_triples,
}


def with_sizes() -> QuerySet[Source]:
    return Source.objects.imported().annotate(
        size=Sum(F("imports__added") - F("imports__removed"), filter=Q(imports__finished=True))
    )


def sources(request: Request) -> HttpResponse:
    context = {
        "sources": with_sizes(),
        "jobs": Job.objects.filter(kind__in=["import", Job.PREVIEW]).order_by("-pk")[
            :RECENT_IMPORTS
        ],
        "formats": FORMATS,
        "types": SemanticType.objects.all(),
        "relations": RelationType.objects.visible(),
    }
    return render(request, "kg/sources.html", context)


def source(request: Request, pk: int) -> HttpResponse:
    found, after = get_object_or_404(with_sizes(), pk=pk), inputs.number(request.GET, "after")
    listed: QuerySet[Any]
    if found.kind == Source.Kind.CORPUS:
        listed = CorpusDocument.objects.current().filter(corpus=found).select_related("document")
    elif found.kind == Source.Kind.TRIPLES:
        own = ImportedTriple.objects.all()
        listed = with_matches(store.live_version_id() or 0, own)
    else:
        listed = VocabularyEntry.objects.all()
    rows = list(
        listed.filter(added_by__in=found.finished_imports(), pk__gt=after).order_by("pk")[
            : PAGE_ROWS + 1
        ]
    )
    following = rows[PAGE_ROWS - 1].pk if rows[PAGE_ROWS:] else None
    return render(
        request, "kg/source.html", {"source": found, "rows": rows[:PAGE_ROWS], "next": following}
    )


@require_POST
@role_required(Role.ADMIN)
def start_import(request: Request, kind: str) -> HttpResponse:
    options: dict[str, Any] = {"file_format": inputs.text(request.POST, "format")}
    if kind not in FORMATS or options["file_format"] not in ["", *FORMATS[kind]]:
        raise Http404
    if kind == Source.Kind.VOCABULARY:
        options["default_type"] = inputs.text(request.POST, "type")
        options |= {name: inputs.text(request.POST, name) for name in ("sources", "term_types")}
        options["all_types"] = "all_types" in request.POST
    elif kind == Source.Kind.TRIPLES:
        options["relation"] = inputs.text(request.POST, "relation")
    else:
        options |= _columns(request)
    uploads = uploads_in(request)
    job = create_import(kind, inputs.text(request.POST, "name"), [], request.user, **options)
    return start(previewed(job, kind), uploads)


def previewed(job: Job, kind: str) -> Job:
    return previews.previewing(job, SAMPLERS[kind], FORMATS[kind])


def _columns(request: Request) -> dict[str, str]:
    return {name: inputs.text(request.POST, name) for name in ("text_column", "id_column")}


@require_POST
@role_required(Role.CURATOR)
def preview_again(request: Request, pk: int) -> HttpResponse:
    options = {"file_format": inputs.text(request.POST, "format")} | _columns(request)
    return redirect(previews.read_again(request.user, get_object_or_404(Job, pk=pk), **options))


@require_POST
@role_required(Role.CURATOR)
def confirm_import(request: Request, pk: int) -> HttpResponse:
    return redirect(previews.confirm(request.user, get_object_or_404(Job, pk=pk)))


@require_POST
@role_required(Role.ADMIN)
def import_pubmed(request: Request) -> HttpResponse:
    given = {name: inputs.text(request.POST, name) for name in ("name", "query", "pmids")}
    return start(create_fetch(author=request.user, **given))
