from django.urls import path

from curation.views import concepts, disputes, neighbourhood, reports, review
from curation.views.gold import agreement, editor, files, rulings, sets

urlpatterns = [
    path("review/", review.review, name="review"),
    path("review/answer/", review.answer, name="answer"),
    path("review/undo/", review.undo_last, name="undo_last"),
    path("review/around/<id:term>/", neighbourhood.neighbourhood, name="neighbourhood"),
    path("disputes/", disputes.disputes, name="disputes"),
    path("disputes/<id:pk>/rule/", disputes.rule, name="rule"),
    path("edit/<id:concept>/", concepts.edit, name="edit_concept"),
    path("history/", reports.log_page, name="history"),
    path("history/<id:pk>/undo/", concepts.undo, name="undo"),
    path("quality/", reports.quality, name="quality"),
    path("quality/raters/", reports.set_raters, name="set_raters"),
    path("gold/", sets.gold_sets, name="gold_sets"),
    path("gold/new/", sets.settings, name="new_gold_set"),
    path("gold/import/", files.start_import, name="import_gold"),
    path("gold/<id:pk>/", sets.gold_set, name="gold_set"),
    path("gold/<id:pk>/settings/", sets.settings, name="gold_settings"),
    path("gold/<id:pk>/sample/", sets.sample, name="gold_sample"),
    path("gold/<id:pk>/delete/", sets.delete, name="gold_delete"),
    path("gold/<id:pk>/freeze/", sets.freeze, name="gold_freeze"),
    path("gold/<id:pk>/versions/<id:number>/", sets.version, name="gold_version"),
    path("gold/<id:pk>/export/", files.start_export, name="export_gold"),
    path("gold/<id:pk>/next/", editor.next_passage, name="gold_next"),
    path("gold/<id:pk>/agreement/", agreement.report, name="gold_agreement"),
    path("gold/<id:pk>/disagreements/", agreement.disagreements, name="gold_disagreements"),
    path("gold/<id:pk>/adjudicate/", rulings.adjudicate, name="gold_adjudicate"),
    path("gold/<id:pk>/adjudicate/undo/", rulings.undo, name="gold_undo_ruling"),
    path("gold/<id:pk>/adjudicate/<id:dispute>/", rulings.rule, name="gold_rule"),
    path("gold/ratings/<uuid:key>/", editor.editor, name="gold_editor"),
    path("gold/ratings/<uuid:key>/edit/", editor.edit, name="gold_edit"),
    path("gold/ratings/<uuid:key>/finish/", editor.finish, name="gold_finish"),
    path("gold/ratings/<uuid:key>/reopen/", editor.reopen, name="gold_reopen"),
    path("gold/concepts/", editor.concepts, name="gold_concepts"),
]
