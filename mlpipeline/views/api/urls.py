from mlpipeline.views.api import runs, status, tools, versions
from termloom.api.operations import route

urlpatterns = [
    route("status/", get=status.get_status),
    route("runs/", get=runs.list_runs, post=runs.start_run),
    route("runs/settings/", get=runs.get_settings),
    route("runs/plan/", post=runs.plan_run),
    route("runs/<id:pk>/", get=runs.get_run),
    route("runs/<id:pk>/resume/", post=runs.resume),
    route("versions/", get=versions.get_versions),
    route("versions/events/", get=versions.list_version_events),
    route("versions/<id:run>/publish/", post=versions.publish_version),
    route("versions/<id:run>/discard/", post=versions.discard_version),
    route("versions/<id:run>/restore/", post=versions.roll_back),
    route("comparisons/", get=versions.list_comparisons, post=versions.compare_versions),
    route("comparisons/<id:pk>/", get=versions.get_comparison),
    route("comparisons/<id:pk>/changes/", get=versions.list_changes),
    route("mark/", post=tools.mark),
    route("tag/", post=tools.tag),
    route("cluster/", post=tools.cluster),
    route("gold-sets/<id:pk>/train/", post=tools.train_tagger),
    route("gold-sets/<id:pk>/predict/", post=tools.predict),
]
