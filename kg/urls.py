from django.urls import include, path

from kg.views import browse, charts, documents, jobs, sources, types

urlpatterns = [
    path("concepts/", browse.concepts, name="concepts"),
    path("concepts/charts/", charts.charts, name="charts"),
    path("concepts/<curie:curie>/", browse.concept, name="concept"),
    path("concepts/", include("kg.views.relation_urls")),
    path("terms/<id:pk>/", browse.term, name="term"),
    path("documents/<id:pk>/", documents.document, name="document"),
    path("sources/", sources.sources, name="sources"),
    path("sources/import/<kind>/", sources.start_import, name="import"),
    path("sources/pubmed/", sources.import_pubmed, name="import_pubmed"),
    path("sources/types/", types.types, name="types"),
    path("sources/<id:pk>/", sources.source, name="source"),
    path("jobs/<id:pk>/", jobs.job, name="job"),
    path("jobs/<id:pk>/preview/", sources.preview_again, name="preview_again"),
    path("jobs/<id:pk>/confirm/", sources.confirm_import, name="confirm_import"),
    path("jobs/<id:pk>/cancel/", jobs.cancel, name="cancel_job"),
    path("jobs/<id:pk>/download/", jobs.download, name="download"),
]
