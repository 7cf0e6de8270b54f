from django.urls import path

from mlpipeline.views import evaluation, gold, marking, runs, tools, trained_models, versions

urlpatterns = [
    path("runs/", runs.runs, name="runs"),
    path("runs/start/", runs.start_run, name="start_run"),
    path("runs/plan/", runs.plan, name="plan_run"),
    path("runs/retrain/", runs.retrain, name="retrain"),
    path("runs/versions/", versions.versions, name="versions"),
    path("runs/versions/compare/", versions.compare, name="compare_versions"),
    path("runs/comparisons/<id:pk>/", versions.comparison, name="comparison"),
    path("runs/models/", trained_models.models, name="models"),
    path("runs/models/<id:pk>/", trained_models.model, name="model"),
    path("runs/models/<id:pk>/data/", trained_models.training_data, name="training_data"),
    path("runs/models/<id:pk>/decisions/", trained_models.decisions_used, name="decisions_used"),
    path("runs/<id:pk>/resume/", runs.resume, name="resume_run"),
    path("runs/<id:run>/publish/", versions.approve, name="publish_version"),
    path("runs/<id:run>/discard/", versions.discard, name="discard_version"),
    path("runs/<id:run>/restore/", versions.roll_back, name="roll_back"),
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
    path("gold/<id:pk>/evaluate/", evaluation.evaluation, name="evaluation"),
    path("gold/<id:pk>/validate/", evaluation.start_validation, name="start_validation"),
    path("gold/<id:pk>/silver/", evaluation.score_silver, name="score_silver"),
    path("gold/validations/<id:pk>/", evaluation.validation, name="validation"),
    path(
        "gold/validations/<id:pk>/errors/", evaluation.validation_errors, name="validation_errors"
    ),
    path(
        "gold/validations/<id:pk>/resume/", evaluation.resume_validation, name="resume_validation"
    ),
]
