from patents.views.api import analysis, importing, network, string_tables, technologies
from termloom.api.operations import route

CORPUS = "analyses/<id:pk>/"

urlpatterns = [
    route("imports/patents/", post=importing.import_patents),
    route("imports/patents/presets/", get=importing.list_code_presets),
    route("imports/patents/<id:pk>/filter/", post=importing.filter_patents),
    route("analyses/", get=analysis.list_analyses),
    route(CORPUS, get=analysis.get_analysis, post=analysis.analyse_corpus),
    route(f"{CORPUS}entities/", get=analysis.list_analysis_entities),
    route(f"{CORPUS}groups/", get=analysis.list_analysis_groups),
    route(f"{CORPUS}technologies/", get=technologies.list_technology_use),
    route(f"{CORPUS}documents/", get=analysis.list_analysis_documents),
    route(f"{CORPUS}table/", get=analysis.download_analysis_table),
    route(f"{CORPUS}network/", get=network.get_network),
    route(f"{CORPUS}network/links/", get=network.list_network_links),
    route(f"{CORPUS}network/export/", post=network.export_network),
    route(f"{CORPUS}string/<id:table>/", get=string_tables.compare_with_string),
    route("technologies/", get=technologies.list_technologies, post=technologies.add_technology),
    route(
        "technologies/<id:pk>/",
        put=technologies.change_technology,
        delete=technologies.delete_technology,
    ),
    route(
        "string-tables/",
        get=string_tables.list_string_tables,
        post=string_tables.upload_string_table,
    ),
    route("string-tables/<id:pk>/", delete=string_tables.delete_string_table),
]
