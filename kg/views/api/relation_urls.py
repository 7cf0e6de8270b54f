from kg.views.api import relations
from termloom.api.operations import route

urlpatterns = [
    route("relation-types/", get=relations.list_relation_types, post=relations.save_relation_type),
    route("relation-cycles/", get=relations.list_cycles),
    route("imports/triples/", post=relations.import_triples),
    route("sources/<id:pk>/triples/", get=relations.list_imported_triples),
    route("concepts/<curie:curie>/relations/", get=relations.list_relations, post=relations.relate),
    route("concepts/<curie:head>/relations/<id:pk>/<curie:tail>/", get=relations.get_triple),
]
