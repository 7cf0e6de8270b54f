from django.urls import path

from mlpipeline.views import gold, marking, runs, tools

urlpatterns = [
    path("runs/", runs.runs, name="runs"),
    path("runs/start/", runs.start_run, name="start_run"),
    path("runs/<id:pk>/", runs.run, name="run"),
    path("runs/<id:pk>/cleaning/", runs.cleaning, name="cleaning"),
    path("concepts/mark/", marking.mark, name="mark"),
    path("tools/", tools.tools, name="tools"),
    path("tools/graph/", tools.start_graph_export, name="export_graph"),
    path("tools/feedback/", tools.start_feedback_export, name="export_feedback"),
    path("tools/tag/", tools.start_tagging, name="tag"),
    path("tools/cluster/", tools.start_clustering, name="cluster"),
    path("gold/<id:pk>/train/", gold.start_training, name="gold_train"),
    path("gold/<id:pk>/predict/", gold.start_prediction, name="gold_predict"),
]
