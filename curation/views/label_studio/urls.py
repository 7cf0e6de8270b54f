from django.urls import path

from curation.views.label_studio import bridge

urlpatterns = [
    path("", bridge.page, name="label_studio"),
    path("connect/", bridge.connect, name="label_studio_connect"),
    path("disconnect/", bridge.disconnect, name="label_studio_disconnect"),
    path("push/", bridge.push, name="label_studio_push"),
    path("pull/", bridge.pull, name="label_studio_pull"),
    path("accounts/<int:pk>/", bridge.link, name="label_studio_link"),
]
