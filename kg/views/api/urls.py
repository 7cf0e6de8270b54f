from kg.views.api import finding, jobs, relation_urls, sources
from termloom.api.operations import route

urlpatterns = [
    route("search/", get=finding.search_concepts),
    route("lookup/", post=finding.look_up),
    route("census/", get=finding.get_census),
    route("types/", get=sources.list_types, post=sources.add_or_move_type),
    route("sources/", get=sources.list_sources),
    route("sources/<id:pk>/", get=sources.get_source),
    route("sources/<id:pk>/entries/", get=sources.list_entries),
    route("imports/corpus/", post=sources.import_corpus),
    route("imports/vocabulary/", post=sources.import_vocabulary),
    route("imports/pubmed/", post=sources.import_pubmed),
    route("imports/<id:pk>/preview/", post=sources.preview_again),
    route("imports/<id:pk>/confirm/", post=sources.confirm_import),
    route("jobs/", get=jobs.list_jobs),
    route("jobs/<id:pk>/", get=jobs.get_job),
    route("jobs/<id:pk>/log/", get=jobs.list_log),
    route("jobs/<id:pk>/cancel/", post=jobs.cancel_job),
    route("jobs/<id:pk>/download/", get=jobs.download),
    *relation_urls.urlpatterns,
]
