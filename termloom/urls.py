from django.urls import include, path

from termloom import views

urlpatterns = [
    path("", views.home, name="home"),
    path("health", views.health),
    path("", include("termloom.accounts.urls")),
    path("", include("kg.urls")),
    path("", include("curation.urls")),
    path("", include("mlpipeline.urls")),
]
