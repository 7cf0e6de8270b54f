from django.urls import include, path, register_converter
from django.urls.converters import IntConverter, StringConverter

from termloom import views


class IdConverter(IntConverter):
    regex = "[0-9]{1,15}"  # A longer number would overflow the database's integers.


class CurieConverter(StringConverter):
    regex = "[^/]+:[^/]+"


register_converter(IdConverter, "id")
register_converter(CurieConverter, "curie")

urlpatterns = [
    path("", views.home, name="home"),
    path("health", views.health),
    path("", include("termloom.accounts.urls")),
    path("", include("kg.urls")),
    path("", include("curation.urls")),
    path("", include("mlpipeline.urls")),
]
