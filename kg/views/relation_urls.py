from django.urls import path

from kg.views import relations

urlpatterns = [
    path("relations/", relations.relation_types, name="relation_types"),
    path("relations/cycles/", relations.cycles, name="cycles"),
    path("<id:concept>/relate/", relations.relate, name="relate"),
    path("<curie:curie>/relations/", relations.concept_relations, name="concept_relations"),
    path("<curie:curie>/drawing/", relations.drawing, name="drawing"),
    path("<curie:head>/relations/<id:pk>/<curie:tail>/", relations.triple, name="triple"),
]
