from django.urls import path

from kg.views import browse, documents, jobs, sources

urlpatterns = [
    path("concepts/", browse.concepts, name="concepts"),
    path("concepts/<curie>/", browse.concept, name="concept"),
    path("terms/<int:pk>/", browse.term, name="term"),
    path("documents/<int:pk>/", documents.document, name="document"),
    path("sources/", sources.sources, name="sources"),
    path("sources/import/<kind>/", sources.start_import, name="import"),
    path("sources/<int:pk>/", sources.source, name="source"),
    path("jobs/<int:pk>/", jobs.job, name="job"),
    path("jobs/<int:pk>/cancel/", jobs.cancel, name="cancel_job"),
    path("jobs/<int:pk>/download/", jobs.download, name="download"),
]
