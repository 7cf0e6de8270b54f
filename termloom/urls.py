from django.urls import include, path, register_converter
from django.urls.converters import IntConverter, StringConverter

from termloom.api import schema
from termloom.views import home
from termloom.views.backups import backups


class IdConverter(IntConverter):
    regex = "[0-9]{1,15}"  # A longer number would overflow the database's integers.


class CurieConverter(StringConverter):
    regex = "[^/]+:[^/]+"


register_converter(IdConverter, "id")
register_converter(CurieConverter, "curie")

API_PACKAGES = (
    "kg.views.api",
    "curation.views.api",
    "mlpipeline.views.api",
    "patents.views.api",
    "termloom.api",
)

urlpatterns = [
    path("", home.home, name="home"),
    path("health", home.health, name="health"),
    path("people/backups/", backups, name="backups"),
    path("", include("termloom.accounts.urls")),
    path("", include("kg.urls")),
    path("", include("curation.urls")),
    path("", include("mlpipeline.urls")),
    path("", include("patents.urls")),
    path("api/v1/schema/", schema.openapi, name="api_schema"),
    path("api/v1/docs/", schema.docs, name="api_docs"),
    path("api/v1/", include(([path("", include(f"{each}.urls")) for each in API_PACKAGES], "api"))),
]

handler400 = "termloom.api.errors.bad_request"
handler404 = "termloom.api.errors.not_found"
handler500 = "termloom.failures.server_error"
