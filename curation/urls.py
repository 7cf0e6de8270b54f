from django.urls import path

from curation.views import concepts, disputes, neighbourhood, reports, review
from curation.views.gold import agreement, editor, files, rulings, sets

urlpatterns = [
    path("review/", review.review, name="review"),
    path("review/answer/", review.answer, name="answer"),
    path("review/undo/", review.undo_last, name="undo_last"),
    path("review/around/<int:term>/", neighbourhood.neighbourhood, name="neighbourhood"),
    path("disputes/", disputes.disputes, name="disputes"),
    path("disputes/<int:pk>/rule/", disputes.rule, name="rule"),
    path("edit/<int:concept>/", concepts.edit, name="edit_concept"),
    path("history/", reports.log_page, name="history"),
    path("history/<int:pk>/undo/", concepts.undo, name="undo"),
    path("quality/", reports.quality, name="quality"),
    path("quality/raters/", reports.set_raters, name="set_raters"),
    path("gold/", sets.gold_sets, name="gold_sets"),
    path("gold/new/", sets.settings, name="new_gold_set"),
    path("gold/import/", files.start_import, name="import_gold"),
    path("gold/<int:pk>/", sets.gold_set, name="gold_set"),
    path("gold/<int:pk>/settings/", sets.settings, name="gold_settings"),
    path("gold/<int:pk>/sample/", sets.sample, name="gold_sample"),
    path("gold/<int:pk>/freeze/", sets.freeze, name="gold_freeze"),
    path("gold/<int:pk>/versions/<int:number>/", sets.version, name="gold_version"),
    path("gold/<int:pk>/export/", files.start_export, name="export_gold"),
    path("gold/<int:pk>/next/", editor.next_passage, name="gold_next"),
    path("gold/<int:pk>/agreement/", agreement.report, name="gold_agreement"),
    path("gold/<int:pk>/disagreements/", agreement.disagreements, name="gold_disagreements"),
    path("gold/<int:pk>/adjudicate/", rulings.adjudicate, name="gold_adjudicate"),
    path("gold/<int:pk>/adjudicate/undo/", rulings.undo, name="gold_undo_ruling"),
    path("gold/<int:pk>/adjudicate/<int:dispute>/", rulings.rule, name="gold_rule"),
    path("gold/work/<uuid:key>/", editor.editor, name="gold_editor"),
    path("gold/work/<uuid:key>/edit/", editor.edit, name="gold_edit"),
    path("gold/work/<uuid:key>/finish/", editor.finish, name="gold_finish"),
    path("gold/work/<uuid:key>/reopen/", editor.reopen, name="gold_reopen"),
    path("gold/concepts/", editor.concepts, name="gold_concepts"),
]
