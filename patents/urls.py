from django.urls import include, path

from patents.views import analysis, importing, network, string_tables, technologies

of_a_corpus = [
    path("", analysis.entities, name="analysis_entities"),
    path("count/", analysis.analyse, name="analyse_corpus"),
    path("by/<by>/", analysis.groups, name="analysis_groups"),
    path("search/", analysis.search, name="analysis_search"),
    path("tables/<name>/", analysis.table, name="download_analysis_table"),
    path("technologies/", technologies.use, name="analysis_technologies"),
    path("network/", network.network, name="analysis_network"),
    path("network/export/", network.export, name="export_network"),
    path("network/<curie:a>/<curie:b>/", network.link, name="analysis_link"),
    path("string/", string_tables.comparison, name="analysis_string"),
    path("string/upload/", string_tables.upload, name="upload_string_table"),
    path("string/<id:table>/delete/", string_tables.delete, name="delete_string_table"),
]

urlpatterns = [
    path("sources/patents/", importing.start_import, name="import_patents"),
    path("sources/patents/<id:pk>/", importing.preview, name="patent_preview"),
    path("sources/patents/<id:pk>/filter/", importing.filter_again, name="filter_patents"),
    path("analysis/", analysis.corpora, name="analysis"),
    path("analysis/technologies/", technologies.lists, name="technologies"),
    path("analysis/technologies/<id:pk>/", technologies.change, name="change_technology"),
    path("analysis/technologies/<id:pk>/delete/", technologies.delete, name="delete_technology"),
    path("analysis/<id:pk>/", include(of_a_corpus)),
]
