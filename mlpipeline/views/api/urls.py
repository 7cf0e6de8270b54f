from mlpipeline.views.api import status, tools
from termloom.api.operations import route

urlpatterns = [
    route("status/", get=status.get_status),
    route("mark/", post=tools.mark),
    route("tag/", post=tools.tag),
    route("cluster/", post=tools.cluster),
    route("gold-sets/<id:pk>/train/", post=tools.train_tagger),
    route("gold-sets/<id:pk>/predict/", post=tools.predict),
]
